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
 * The free hosts, and which of them this plan has counted on. The inventory service picks each
 * member's host within its zone; it takes the smallest first, as this does.
 */
final class Stock {
  private final Goal goal;
  private final List<Host> hosts;
  private final HostPolicy poolsDisks;
  private final Set<ObjectRef> spokenFor = new HashSet<>();
  private final Map<String, Map<String, Deque<Host>>> byRevisionAndZone = new HashMap<>();
  private final Map<String, Host> byDisk = new HashMap<>();
  private final Map<List<Object>, String> missing = new HashMap<>();

  Stock(Goal goal, List<Host> hosts) {
    this.goal = goal;
    this.hosts = hosts;
    this.poolsDisks =
        new HostPolicy(List.copyOf(goal.spec().statefulDisks().keySet()), false, null);
    if (!goal.spec().statefulConfig().isEmpty()) {
      hosts.forEach(this::indexDisks);
    }
  }

  Set<String> zonesFor(Revision revision) {
    return shelves(revision).keySet();
  }

  /** It may count hosts that another revision has taken since, but never only those. */
  int count(Revision revision, String zone) {
    Deque<Host> shelf = shelves(revision).get(zone);
    if (shelf == null) {
      return 0;
    }
    while (!shelf.isEmpty() && spokenFor.contains(shelf.getFirst().ref())) {
      shelf.removeFirst();
    }
    return shelf.size();
  }

  boolean take(Revision revision, String zone) {
    return count(revision, zone) > 0
        && spokenFor.add(requireNonNull(shelves(revision).get(zone)).removeFirst().ref());
  }

  boolean take(ObjectRef host) {
    return spokenFor.add(host);
  }

  /** The host that has the disk with this WWN or serial number. */
  Optional<Host> withDisk(String source) {
    return Optional.ofNullable(byDisk.get(source.toLowerCase(Locale.ROOT)));
  }

  /** What a host must be, and how those of a zone, or of all, fall short. */
  String whatIsMissing(Revision revision, List<String> zones) {
    return missing.computeIfAbsent(
        List.of(revision.id(), zones), unused -> describe(revision, zones));
  }

  private String describe(Revision revision, List<String> zones) {
    Map<String, Integer> misfits = new TreeMap<>();
    for (Host host : hosts) {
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

  private Map<String, Deque<Host>> shelves(Revision revision) {
    return byRevisionAndZone.computeIfAbsent(
        revision.id(),
        unused -> {
          Map<String, Deque<Host>> shelves = new TreeMap<>();
          hosts.stream()
              .filter(host -> host.free() && misfit(host, revision).isEmpty())
              .sorted(
                  Comparator.comparingInt((Host host) -> host.status().cpus())
                      .thenComparingLong(host -> host.status().memoryMebibytes()))
              .forEach(
                  host ->
                      shelves.computeIfAbsent(host.zone(), zone -> new ArrayDeque<>()).add(host));
          return shelves;
        });
  }

  private Optional<String> misfit(Host host, Revision revision) {
    if (!host.isIn(goal.spec().location())) {
      return Optional.of("outside " + goal.spec().location());
    }
    if (!host.suits(revision, goal.namespace())) {
      return Optional.of("not matching its hostSelector");
    }
    if (poolsDisks.risk(host.status().disks()).isPresent()) {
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

  private void indexDisks(Host host) {
    host.status().disks().stream()
        .flatMap(
            disk ->
                Stream.concat(
                    Stream.ofNullable(disk.wwn()), Stream.ofNullable(disk.serialNumber())))
        .forEach(source -> byDisk.put(source.toLowerCase(Locale.ROOT), host));
  }
}
