package dev.slipway.reconciler.status;

import dev.slipway.common.controller.Report;

/**
 * Why an Application cannot go on.
 *
 * @param reason one CamelCase word, for programs
 */
public record Obstacle(String reason, String message, String advice) {
  public Report report(String phase) {
    return Report.waiting(phase, reason, message, advice);
  }
}
