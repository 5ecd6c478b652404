package dev.slipway.inventory.claim;

import dev.slipway.common.table.Tables;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.ObjectRef;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The hosts that Machines ask for by name, which a selector leaves to them. */
final class NamedHosts implements Predicate<BareMetalHost> {
  private final Map<ResourceKey, ObjectRef> byMachine = new HashMap<>();
  private final Map<ObjectRef, Set<ResourceKey>> byHost = new HashMap<>();

  /** Keeps in step with the Machines from now on. */
  void follow(Tables tables) {
    var unused = tables.subscribe(change -> refresh(tables, change.key()));
    tables.desired().keys().forEach(key -> refresh(tables, key));
  }

  /** A Machine cannot reserve a host that is closed to it. */
  @Override
  public synchronized boolean test(BareMetalHost host) {
    return byHost.getOrDefault(host.ref(), Set.of()).stream()
        .anyMatch(machine -> host.isOpenTo(machine.namespace()));
  }

  private synchronized void refresh(Tables tables, ResourceKey key) {
    if (!key.kind().equals(Kinds.MACHINE.name())) {
      return;
    }
    ObjectRef before = byMachine.remove(key);
    if (before != null) {
      byHost.computeIfPresent(
          before,
          (unused, machines) -> {
            machines.remove(key);
            return machines.isEmpty() ? null : machines;
          });
    }
    tables
        .desired()
        .get(key)
        .map(wanted -> ((MachineSpec) wanted.spec()).bareMetalHostRef())
        .ifPresent(
            host -> {
              byMachine.put(key, host);
              byHost.computeIfAbsent(host, unused -> new HashSet<>()).add(key);
            });
  }
}
