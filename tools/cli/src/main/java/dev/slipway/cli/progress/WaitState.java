package dev.slipway.cli.progress;

import dev.slipway.cli.printer.NotReadyCause;

/** Whether a resource has met the condition that is waited for. */
public sealed interface WaitState {
  /** Not there yet. */
  record Waiting(NotReadyCause cause) implements WaitState {}

  /** The condition is met. The note may be empty. */
  record Reached(String note) implements WaitState {}

  /** The condition cannot be met any more. */
  record Failed(String why) implements WaitState {}

  /** The message for the user. */
  default String text() {
    if (this instanceof Waiting waiting) {
      return waiting.cause().what();
    }
    return this instanceof Reached reached ? reached.note() : ((Failed) this).why();
  }
}
