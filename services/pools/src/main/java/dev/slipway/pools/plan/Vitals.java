package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Keeps a member's clocks, and reads its fitness from them. */
final class Vitals {
  /** A member that fails again sooner than this was not cured, and gets the next remedy. */
  private static final Duration CURED_AFTER = Duration.ofMinutes(10);

  private Vitals() {}

  static void note(Member member, Sight sight, Duration minReady, Instant now) {
    member.stored = true;
    if (member.startedAt == null && sight.standing().done().equals(member.orders)) {
      member.startedAt = now;
    }
    // A node answers for a moment after it is told to reboot, so silence starts this clock again.
    boolean mayBoot = member.ordered.takesDown() && !member.proven && !member.adoptedUp;
    if (sight.obstacle() == Sight.Obstacle.SILENT && mayBoot) {
      member.bootedAt = null;
    } else if (member.bootedAt == null && member.startedAt != null) {
      member.bootedAt = member.proven ? member.startedAt : now;
    }
    member.failingSince = sight.failing() ? requireNonNullElse(member.failingSince, now) : null;
    // A verdict that is not in yet, as after a restart of this service, changes nothing.
    if (sight.unhealthy()) {
      member.healthySince = null;
      member.servesAfterDrains = null;
    } else if (sight.healthy() && member.startedAt != null) {
      Instant since = requireNonNullElse(member.healthySince, now);
      member.healthySince = since;
      member.servesAfterDrains = sight.standing().drains();
      if (!now.isBefore(since.plus(minReady))) {
        member.proven = true;
        member.hostsGivenUp = 0;
      }
      if (!now.isBefore(since.plus(CURED_AFTER))) {
        member.remedy = Member.Remedy.NONE;
      }
    }
  }

  static Fitness fitness(Member member, @Nullable Sight sight, Duration minReady, Instant now) {
    if (sight == null || (member.startedAt == null && member.ordered.takesDown())) {
      return Fitness.TAKEN;
    }
    if (sight.unhealthy()) {
      return Fitness.DOWN;
    }
    Instant since = member.healthySince;
    return sight.healthy() && since != null && !now.isBefore(since.plus(minReady))
        ? Fitness.AVAILABLE
        : Fitness.UNSURE;
  }
}
