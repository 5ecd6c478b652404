package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.MachinePoolSpec;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/** Counts the members in each zone, and says where the next one goes. */
final class ZonePlacement {
  private final MachinePoolSpec.TargetShape shape;
  private final FreeHosts freeHosts;
  private final List<String> zones;
  private final Map<String, Integer> counts = new HashMap<>();

  ZonePlacement(
      DesiredPool desired,
      FreeHosts freeHosts,
      Collection<PoolMember> members,
      List<String> vacated) {
    this.shape = desired.spec().distributionPolicy().targetShape();
    this.freeHosts = freeHosts;
    Set<String> known = new TreeSet<>(desired.spec().distributionPolicy().zones());
    if (known.isEmpty()) {
      known.addAll(vacated);
      members.stream()
          .filter(member -> member.stage != PoolMember.Stage.ABANDONED)
          .forEach(member -> known.add(member.zone));
      desired.versions().forEach(version -> known.addAll(freeHosts.zonesFor(version.revision())));
    }
    this.zones = List.copyOf(known);
  }

  List<String> zones() {
    return zones;
  }

  int count(String zone) {
    return counts.getOrDefault(zone, 0);
  }

  void entered(String zone) {
    counts.merge(zone, 1, Integer::sum);
  }

  void left(String zone) {
    counts.merge(zone, -1, Integer::sum);
  }

  /** The zones that the shape lets the next member go to. */
  List<String> allowed() {
    IntSummaryStatistics sizes = zones.stream().mapToInt(this::count).summaryStatistics();
    return switch (shape) {
      case EVEN -> zones.stream().filter(zone -> count(zone) == sizes.getMin()).toList();
      case ANY_SINGLE_ZONE -> zones.stream().filter(zone -> count(zone) == sizes.getMax()).toList();
      case BALANCED, ANY -> zones;
    };
  }

  /** Reserves a host for one more member, and gives its zone. */
  Optional<String> take(TemplateRevision revision) {
    Comparator<String> roomiest = Comparator.comparingInt(zone -> -freeHosts.count(revision, zone));
    Comparator<String> best =
        shape == MachinePoolSpec.TargetShape.BALANCED
            ? Comparator.comparingInt(this::count).thenComparing(roomiest)
            : roomiest;
    return allowed().stream()
        .filter(zone -> freeHosts.count(revision, zone) > 0)
        .min(best)
        .filter(zone -> freeHosts.take(revision, zone));
  }

  /** The same for a member that takes the place of one in this zone. */
  Optional<String> takeInPlaceOf(String zone, TemplateRevision revision) {
    if (freeHosts.take(revision, zone)) {
      return Optional.of(zone);
    }
    return keepsZones() ? Optional.empty() : take(revision);
  }

  boolean hasHostInPlaceOf(String zone, TemplateRevision revision) {
    return zonesInPlaceOf(zone).stream().anyMatch(each -> freeHosts.count(revision, each) > 0);
  }

  String whatIsMissingInPlaceOf(String zone, TemplateRevision revision) {
    return freeHosts.whatIsMissing(revision, zonesInPlaceOf(zone));
  }

  private List<String> zonesInPlaceOf(String zone) {
    return keepsZones() ? List.of(zone) : zones;
  }

  private boolean keepsZones() {
    return shape == MachinePoolSpec.TargetShape.EVEN
        || shape == MachinePoolSpec.TargetShape.ANY_SINGLE_ZONE;
  }
}
