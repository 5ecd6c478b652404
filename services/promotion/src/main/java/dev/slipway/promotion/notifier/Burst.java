package dev.slipway.promotion.notifier;

import java.time.Duration;
import java.time.Instant;

/**
 * The changes that wait to become one message.
 *
 * @param first when the first of them was seen
 * @param last when the newest was seen
 */
record Burst(Instant first, Instant last) {
  private static final Duration QUIET = Duration.ofSeconds(3);
  private static final Duration QUIET_PER_CHANGE = Duration.ofMillis(50);
  private static final Duration LONGEST_QUIET = Duration.ofSeconds(8);
  private static final Duration WAIT = Duration.ofSeconds(6);
  private static final Duration WAIT_PER_CHANGE = Duration.ofMillis(500);
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(1);

  /**
   * It ends after a quiet spell, or at a deadline. Both grow with its size, so that a few changes
   * are told within seconds even in a busy namespace, and a flood is not cut into pieces.
   */
  Instant endsAt(int changes) {
    Instant quiet = last.plus(grown(QUIET, QUIET_PER_CHANGE, changes, LONGEST_QUIET));
    Instant deadline = first.plus(grown(WAIT, WAIT_PER_CHANGE, changes, LONGEST_WAIT));
    return quiet.isBefore(deadline) ? quiet : deadline;
  }

  private static Duration grown(Duration least, Duration each, int changes, Duration most) {
    Duration grown = least.plus(each.multipliedBy(changes));
    return grown.compareTo(most) < 0 ? grown : most;
  }
}
