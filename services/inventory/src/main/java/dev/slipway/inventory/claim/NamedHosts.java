package dev.slipway.inventory.claim;

import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The hosts that a selector passes over: those that Machines ask for by name, and those with a disk
 * that a pool names for a member. That member may not exist yet, and a claim would erase the disk.
 */
final class NamedHosts implements Predicate<BareMetalHost> {
  private final Reservations<ObjectRef> hosts = new Reservations<>();
  private final Reservations<String> disks = new Reservations<>();

  /** Keeps in step with the Machines and pools from now on. */
  void follow(ResourceCache tables) {
    var unused = tables.subscribe(change -> refresh(tables, change.key()));
    tables.desired().keys().forEach(key -> refresh(tables, key));
  }

  /** Nothing can reserve a host that is closed to it. */
  @Override
  public synchronized boolean test(BareMetalHost host) {
    Stream<ResourceKey> pools =
        host.hardware().disks().stream()
            .flatMap(
                disk ->
                    Stream.concat(
                        Stream.ofNullable(disk.wwn()), Stream.ofNullable(disk.serialNumber())))
            .flatMap(source -> disks.holdersOf(source.toLowerCase(Locale.ROOT)));
    return Stream.concat(hosts.holdersOf(host.ref()), pools)
        .anyMatch(holder -> host.isOpenTo(holder.namespace()));
  }

  /** Takes in a resource's spec, or null for one that is gone. */
  synchronized void note(ResourceKey key, @Nullable Spec spec) {
    hosts.set(
        key,
        spec instanceof MachineSpec machine
            ? Stream.ofNullable(machine.bareMetalHostRef()).toList()
            : List.of());
    disks.set(key, spec instanceof MachinePoolSpec pool ? sourcesIn(pool) : List.of());
  }

  private synchronized void refresh(ResourceCache tables, ResourceKey key) {
    if (key.kind().equals(Kinds.MACHINE.name()) || key.kind().equals(Kinds.MACHINE_POOL.name())) {
      note(key, tables.desired().get(key).map(ParsedDesired::spec).orElse(null));
    }
  }

  private static List<String> sourcesIn(MachinePoolSpec pool) {
    return pool.statefulConfig().values().stream()
        .flatMap(config -> config.preservedState().disks().values().stream())
        .map(disk -> disk.source().toLowerCase(Locale.ROOT))
        .toList();
  }

  private static final class Reservations<T> {
    private final Map<ResourceKey, List<T>> byHolder = new HashMap<>();
    private final Map<T, Set<ResourceKey>> holders = new HashMap<>();

    void set(ResourceKey holder, List<T> things) {
      List<T> before = things.isEmpty() ? byHolder.remove(holder) : byHolder.put(holder, things);
      for (T thing : before == null ? List.<T>of() : before) {
        holders.computeIfPresent(
            thing,
            (unused, keys) -> {
              keys.remove(holder);
              return keys.isEmpty() ? null : keys;
            });
      }
      things.forEach(
          thing -> holders.computeIfAbsent(thing, unused -> new HashSet<>()).add(holder));
    }

    Stream<ResourceKey> holdersOf(T thing) {
      return holders.getOrDefault(thing, Set.of()).stream();
    }
  }
}
