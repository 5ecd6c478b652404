package dev.slipway.chaos.fault;

import dev.slipway.chaos.site.Side;
import java.time.Duration;

/**
 * One thing that goes wrong. Each kind uses the fields that it needs.
 *
 * @param side the instance or the cable that is hit
 * @param lasts how long it goes on, or how long the next fault waits
 * @param dice decides what is left to chance when it strikes, such as the records to repeat
 */
public record Fault(Kind kind, String service, Side side, Duration lasts, long dice) {

  /** The kinds, each with its number of cards in a deck and its least and most seconds. */
  public enum Kind {
    KILL_INSTANCE(1, 3, 8),
    KILL_BOTH_INSTANCES(1, 4, 9),
    PAUSE_BRIEFLY(1, 2, 6),
    /** The session timeout is 10 s. */
    PAUSE_PAST_SESSION(1, 14, 20),
    RESTART_KAFKA(1, 6, 12),
    PAUSE_KAFKA(1, 4, 14),
    RESTART_POSTGRES(1, 2, 6),
    RESTART_MANAGEMENT_API(1, 3, 7),
    RESTART_WORKLOAD_API(1, 3, 7),
    RESTART_PROMETHEUS(1, 1, 3),
    CUT_POSTGRES_CABLE(1, 2, 12),
    STALL_POSTGRES_CABLE(1, 4, 16),
    CUT_MANAGEMENT_CABLE(1, 2, 8),
    STALL_MANAGEMENT_CABLE(1, 4, 16),
    /** Old records of every topic come again, in any order. */
    REPLAY_RECORDS(1, 1, 4),
    EMPTY_TOPICS(1, 2, 8),
    DELETE_TOPICS(1, 4, 10),
    /**
     * A service starts on topics that hold only old records, as when late ones have landed last and
     * compaction has dropped the rest. The gateways cannot mend them until the fault is over.
     */
    START_ON_STALE_TOPICS(1, 15, 20),
    /** PostgreSQL loses this many seconds of commits, under services that keep running. */
    OLDER_DATABASE(1, 5, 9),
    /** A boot takes this long, which is more than the pool's {@code initialDelaySec}. */
    SLOW_BOOTS(1, 35, 42);

    final int cards;
    final int leastSeconds;
    final int mostSeconds;

    Kind(int cards, int leastSeconds, int mostSeconds) {
      this.cards = cards;
      this.leastSeconds = leastSeconds;
      this.mostSeconds = mostSeconds;
    }
  }
}
