package dev.slipway.pools.scale;

import dev.slipway.pools.scale.ScaledPool.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The time for which a Node was a member. Prometheus does not know which Nodes made up a pool on an
 * earlier day, and the load of that day was also on those that have gone since.
 *
 * @param from null if it was there when the record began
 * @param until null while it is a member
 */
public record MembershipPeriod(
    String node, @Nullable String address, @Nullable Instant from, @Nullable Instant until) {
  private static final Duration KEPT = Duration.ofDays(CpuForecast.DAYS + 1);

  /** Ends the memberships of those that have gone, and begins those of newcomers. */
  static List<MembershipPeriod> updated(
      List<MembershipPeriod> known, List<Member> members, Instant now) {
    Map<String, Member> unseen = new LinkedHashMap<>();
    members.forEach(member -> unseen.put(member.node(), member));
    List<MembershipPeriod> all = new ArrayList<>();
    for (MembershipPeriod period : known) {
      Member member = unseen.get(period.node);
      if (period.until != null) {
        if (period.until.plus(KEPT).isAfter(now)) {
          all.add(period);
        }
      } else if (member != null && Objects.equals(member.address(), period.address)) {
        unseen.remove(period.node);
        all.add(period);
      } else {
        all.add(new MembershipPeriod(period.node, period.address, period.from, now));
      }
    }
    for (Member member : unseen.values()) {
      all.add(
          new MembershipPeriod(
              member.node(), member.address(), known.isEmpty() ? null : now, null));
    }
    return List.copyOf(all);
  }

  /** Those that were members at any time between the two. */
  static List<Member> between(List<MembershipPeriod> memberships, Instant start, Instant end) {
    return memberships.stream()
        .filter(period -> period.from == null || !period.from.isAfter(end))
        .filter(period -> period.until == null || !period.until.isBefore(start))
        .map(period -> new Member(period.node, period.address, null))
        .toList();
  }
}
