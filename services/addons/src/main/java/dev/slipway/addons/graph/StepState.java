package dev.slipway.addons.graph;

import dev.slipway.model.apply.Outcome;

/** Where a step stands. */
public sealed interface StepState {
  /** One CamelCase word, for programs. */
  String reason();

  /** What is so, without the step's name. */
  String message();

  /** What a person can do. */
  String advice();

  /** There is nothing left to do. */
  record Done(Outcome outcome, String reason, String message) implements StepState {
    @Override
    public String advice() {
      return "";
    }
  }

  /** It is under way, or next in line, so it has no outcome yet. */
  record Working(String reason, String message, String advice) implements StepState {}

  /** It is not attempted until something else changes. */
  record Held(Outcome.Reason cause, String reason, String message, String advice)
      implements StepState {}

  /** It was attempted, and failed. */
  record Failed(String reason, String message, String advice, boolean retryable)
      implements StepState {}
}
