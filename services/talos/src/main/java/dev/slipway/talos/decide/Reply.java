package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.talos.api.TalosFailure;

/** What came of an {@link Action}. A call to Kubernetes that fails has none: it ends the run. */
public sealed interface Reply {
  record Ok() implements Reply {}

  /** A dry run found the config valid, and that it takes a reboot. */
  record NeedsReboot() implements Reply {}

  /** The action is to be repeated in a later run. */
  record Unfinished(Report report) implements Reply {}

  /** The message holds no config text. */
  record Failed(TalosFailure failure, String message) implements Reply {
    /** The node may or may not have acted. */
    boolean unanswered() {
      return failure == TalosFailure.UNREACHABLE || failure == TalosFailure.TIMED_OUT;
    }
  }
}
