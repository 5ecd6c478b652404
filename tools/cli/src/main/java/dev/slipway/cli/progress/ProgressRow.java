package dev.slipway.cli.progress;

import java.time.Duration;

/**
 * What is shown of one resource.
 *
 * @param phase empty until the watch has delivered the resource
 * @param changedAfter the time from the start of the wait to its last change
 */
public record ProgressRow(String name, String phase, WaitState state, Duration changedAfter) {
  boolean reached() {
    return state instanceof WaitState.Reached;
  }

  boolean failed() {
    return state instanceof WaitState.Failed;
  }
}
