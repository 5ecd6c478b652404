package dev.slipway.cli.progress;

import dev.slipway.cli.show.Obstacle;

/** How a resource stands against its goal. */
public sealed interface Standing {
  /** Not there yet. */
  record Waiting(Obstacle obstacle) implements Standing {}

  /** The goal is met. The note is what there is to add, or empty. */
  record Reached(String note) implements Standing {}

  /** The goal can no longer be met. */
  record Failed(String why) implements Standing {}

  /** The words that go with it. */
  default String text() {
    if (this instanceof Waiting waiting) {
      return waiting.obstacle().what();
    }
    return this instanceof Reached reached ? reached.note() : ((Failed) this).why();
  }
}
