package dev.slipway.talos.change;

import dev.slipway.common.controller.Report;

/** Why something is not done, and what a person can do about it. */
public record Hold(String reason, String message, String advice) {
  public Report report(String phase) {
    return Report.waiting(phase, reason, message, advice);
  }
}
