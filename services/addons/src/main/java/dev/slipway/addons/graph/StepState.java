package dev.slipway.addons.graph;

import dev.slipway.model.CommonReason;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;

/**
 * How far one step of an AddonSet has come. A step never blocks: it does what it can, and returns
 * one of these.
 */
public sealed interface StepState {
  /** The reason, message and advice to show. The message does not name the step. */
  Obstacle why();

  default String message() {
    return why().message();
  }

  /** There is nothing left to do. */
  record Done(Outcome outcome, Obstacle why) implements StepState {}

  /** It is under way, or next in line, so it has no outcome yet. */
  record Working(Obstacle why) implements StepState {}

  /** It is not attempted until something else changes. */
  record Held(Outcome.Reason cause, Obstacle why) implements StepState {}

  /** It was attempted, and failed. */
  record Failed(Obstacle why, boolean retryable) implements StepState {}

  static StepState ready(Outcome outcome, String message) {
    return new Done(outcome, CommonReason.READY.because(message));
  }

  /** For a check or a wait, which writes nothing. */
  static StepState passed(ApplyRef ref, String message) {
    return ready(Outcome.Applied.of(ref, Outcome.Change.UNCHANGED, null), message);
  }

  /** The item has left the set, whether or not it was deleted from the cluster. */
  static StepState removed(Outcome outcome) {
    return new Done(outcome, CommonReason.DELETED.because("it has left the set"));
  }

  /** The item has left the set, and stays in the cluster. */
  static StepState leftInPlace(ApplyRef ref, String because) {
    return removed(
        Outcome.NotAttempted.of(
            ref, Outcome.Reason.FILTERED, "it is left in place, because " + because));
  }

  /** Something that it needs is missing or wrong. */
  static StepState blocked(Obstacle why) {
    return new Held(Outcome.Reason.DEPENDENCY_FAILED, why);
  }

  /** It is held back on purpose. */
  static StepState withheld(Obstacle why) {
    return new Held(Outcome.Reason.FILTERED, why);
  }
}
