package dev.slipway.talos.decide;

import dev.slipway.common.controller.Report;
import dev.slipway.talos.api.TalosFailure;

/** What came of a {@link NodeAction}. A call to Kubernetes that fails has none: it ends the run. */
public sealed interface ActionReply {
  record Ok() implements ActionReply {}

  /** A dry run found that a valid config takes a reboot, or an installed upgrade awaits one. */
  record NeedsReboot() implements ActionReply {}

  /** The action is to be repeated in a later run. */
  record Unfinished(Report report) implements ActionReply {}

  /** The message holds no config text. */
  record Failed(TalosFailure failure, String message) implements ActionReply {
    /** The node may or may not have acted. */
    boolean unanswered() {
      return failure == TalosFailure.UNREACHABLE || failure == TalosFailure.TIMED_OUT;
    }
  }
}
