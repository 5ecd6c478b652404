package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** Tracks since when a member is booted, healthy or failing, and derives its availability. */
final class HealthTimers {
  /** A member that fails again sooner than this was not cured, and gets the next remedy. */
  private static final Duration CURED_AFTER = Duration.ofMinutes(10);

  private HealthTimers() {}

  static void note(PoolMember member, MemberObservation observed, Duration minReady, Instant now) {
    member.stored = true;
    if (member.startedAt == null && observed.standing().done().equals(member.orders)) {
      member.startedAt = now;
    }
    // A node answers for a moment after it is told to reboot, so silence starts this clock again.
    boolean mayBoot = member.ordered.takesDown() && !member.proven && !member.adoptedUp;
    if (observed.blocker() == MemberObservation.Blocker.SILENT && mayBoot) {
      member.bootedAt = null;
    } else if (member.bootedAt == null && member.startedAt != null) {
      member.bootedAt = member.proven ? member.startedAt : now;
    }
    member.failingSince = observed.failing() ? requireNonNullElse(member.failingSince, now) : null;
    // A verdict that is not in yet, as after a restart of this service, changes nothing.
    if (observed.unhealthy()) {
      member.healthySince = null;
      member.servesAfterDrains = null;
    } else if (observed.healthy() && member.startedAt != null) {
      Instant since = requireNonNullElse(member.healthySince, now);
      member.healthySince = since;
      member.servesAfterDrains = observed.standing().drains();
      if (!now.isBefore(since.plus(minReady))) {
        member.proven = true;
        member.hostsGivenUp = 0;
      }
      if (!now.isBefore(since.plus(CURED_AFTER))) {
        member.remedy = PoolMember.Remedy.NONE;
      }
    }
  }

  static MemberAvailability availability(
      PoolMember member, @Nullable MemberObservation observed, Duration minReady, Instant now) {
    if (observed == null || (member.startedAt == null && member.ordered.takesDown())) {
      return MemberAvailability.DISRUPTED;
    }
    if (observed.unhealthy()) {
      return MemberAvailability.DOWN;
    }
    Instant since = member.healthySince;
    return observed.healthy() && since != null && !now.isBefore(since.plus(minReady))
        ? MemberAvailability.AVAILABLE
        : MemberAvailability.UNCONFIRMED;
  }
}
