package dev.slipway.chaos.fault;

import dev.slipway.chaos.site.ReplicaGroup;
import java.time.Duration;

/**
 * One thing that goes wrong. Each kind uses the fields that it needs.
 *
 * @param side the replica group whose instance or proxy is hit
 * @param lasts how long it goes on, or how long the next fault waits
 * @param seed for the fault's own random choices, such as the records to replay
 */
public record ChaosFault(Kind kind, String service, ReplicaGroup side, Duration lasts, long seed) {

  /** Each kind has a range of durations, in seconds. A "cable" is a {@link Cable}. */
  public enum Kind {
    KILL_INSTANCE(3, 8),
    KILL_BOTH_INSTANCES(4, 9),
    PAUSE_BRIEFLY(2, 6),
    /** The session timeout is 10 s. */
    PAUSE_PAST_SESSION(14, 20),
    RESTART_KAFKA(6, 12),
    PAUSE_KAFKA(4, 14),
    RESTART_POSTGRES(2, 6),
    RESTART_MANAGEMENT_API(3, 7),
    RESTART_WORKLOAD_API(3, 7),
    RESTART_PROMETHEUS(1, 3),
    CUT_POSTGRES_CABLE(2, 12),
    STALL_POSTGRES_CABLE(4, 16),
    CUT_MANAGEMENT_CABLE(2, 8),
    STALL_MANAGEMENT_CABLE(4, 16),
    /** Old records of every topic come again, in any order. */
    REPLAY_RECORDS(1, 4),
    EMPTY_TOPICS(2, 8),
    DELETE_TOPICS(4, 10),
    /**
     * A service starts on topics that hold only old records, as when late ones have landed last and
     * compaction has dropped the rest. The gateways cannot republish until the fault is over.
     */
    START_ON_STALE_TOPICS(15, 20),
    /** PostgreSQL loses this many seconds of commits, under services that keep running. */
    OLDER_DATABASE(5, 9),
    /** A boot takes this long, which is more than the pool's {@code initialDelaySec}. */
    SLOW_BOOTS(35, 42);

    final int minSeconds;
    final int maxSeconds;

    Kind(int minSeconds, int maxSeconds) {
      this.minSeconds = minSeconds;
      this.maxSeconds = maxSeconds;
    }
  }
}
