package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The free hosts, and which of them this plan has reserved. The inventory service picks each
 * member's host within its zone; it takes the smallest first, as this does.
 */
final class FreeHosts {
  private final DesiredPool desired;
  private final List<PoolHost> hosts;
  private final HostPolicy poolsDisks;
  private final Set<ObjectRef> reserved = new HashSet<>();
  private final Map<String, Map<String, Deque<PoolHost>>> byRevisionAndZone = new HashMap<>();
  private final Map<String, PoolHost> byDisk = new HashMap<>();
  private final Map<List<Object>, String> missing = new HashMap<>();

  FreeHosts(DesiredPool desired, List<PoolHost> hosts) {
    this.desired = desired;
    this.hosts = hosts;
    this.poolsDisks =
        new HostPolicy(List.copyOf(desired.spec().statefulDisks().keySet()), false, null);
    if (!desired.spec().statefulConfig().isEmpty()) {
      hosts.forEach(this::indexDisks);
    }
  }

  Set<String> zonesFor(TemplateRevision revision) {
    return byZone(revision).keySet();
  }

  /** May include hosts that were reserved for another revision, but is 0 if all of them were. */
  int count(TemplateRevision revision, String zone) {
    Deque<PoolHost> queue = byZone(revision).get(zone);
    if (queue == null) {
      return 0;
    }
    while (!queue.isEmpty() && reserved.contains(queue.getFirst().ref())) {
      queue.removeFirst();
    }
    return queue.size();
  }

  boolean take(TemplateRevision revision, String zone) {
    return count(revision, zone) > 0
        && reserved.add(requireNonNull(byZone(revision).get(zone)).removeFirst().ref());
  }

  boolean take(ObjectRef host) {
    return reserved.add(host);
  }

  /** The host that has the disk with this WWN or serial number. */
  Optional<PoolHost> withDisk(String source) {
    return Optional.ofNullable(byDisk.get(source.toLowerCase(Locale.ROOT)));
  }

  /** What a host must be, and how those of a zone, or of all, fall short. */
  String whatIsMissing(TemplateRevision revision, List<String> zones) {
    return missing.computeIfAbsent(
        List.of(revision.id(), zones), unused -> describe(revision, zones));
  }

  private String describe(TemplateRevision revision, List<String> zones) {
    Map<String, Integer> misfits = new TreeMap<>();
    for (PoolHost host : hosts) {
      if (zones.isEmpty() || zones.contains(host.zone())) {
        misfits.merge(misfit(host, revision).orElse("in use"), 1, Integer::sum);
      }
    }
    List<String> named = zones.stream().filter(zone -> !zone.isEmpty()).toList();
    return "no free host"
        + (named.isEmpty() ? "" : " in zone " + String.join(" or ", named))
        + " fits MachineTemplate "
        + revision.template()
        + (misfits.isEmpty()
            ? " (there are no hosts" + (named.isEmpty() ? ")" : " there)")
            : misfits.entrySet().stream()
                .map(count -> count.getValue() + " " + count.getKey())
                .collect(joining(", ", " (", ")")));
  }

  private Map<String, Deque<PoolHost>> byZone(TemplateRevision revision) {
    return byRevisionAndZone.computeIfAbsent(
        revision.id(),
        unused -> {
          Map<String, Deque<PoolHost>> byZone = new TreeMap<>();
          hosts.stream()
              .filter(host -> host.free() && misfit(host, revision).isEmpty())
              .sorted(
                  Comparator.comparingInt((PoolHost host) -> host.status().cpus())
                      .thenComparingLong(host -> host.status().memoryMebibytes()))
              .forEach(
                  host ->
                      byZone.computeIfAbsent(host.zone(), zone -> new ArrayDeque<>()).add(host));
          return byZone;
        });
  }

  private Optional<String> misfit(PoolHost host, TemplateRevision revision) {
    if (!host.isIn(desired.spec().location())) {
      return Optional.of("outside " + desired.spec().location());
    }
    if (!host.suits(revision, desired.namespace())) {
      return Optional.of("not matching its hostSelector");
    }
    if (host.diskRisk(revision, poolsDisks).isPresent()) {
      return Optional.of(
          "without " + String.join(" and ", poolsDisks.disks()) + " beside the system disk");
    }
    Optional<String> limit = host.misfitFor(revision);
    if (limit.isPresent()) {
      return limit;
    }
    if (!host.free()) {
      return Optional.of(host.faulty() ? "in error" : "in use");
    }
    return host.setAsideFor(revision.pins().talosImage())
        ? Optional.of("set aside")
        : Optional.empty();
  }

  private void indexDisks(PoolHost host) {
    host.status().disks().stream()
        .flatMap(
            disk ->
                Stream.concat(
                    Stream.ofNullable(disk.wwn()), Stream.ofNullable(disk.serialNumber())))
        .forEach(source -> byDisk.put(source.toLowerCase(Locale.ROOT), host));
  }
}
