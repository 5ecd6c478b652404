package dev.slipway.pools;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.pools.plan.Hold;
import dev.slipway.pools.plan.Machines;
import dev.slipway.pools.plan.Member;
import dev.slipway.pools.plan.Plan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The Machines that a plan asks for, beside those that are stored. */
final class Orders {
  static final String LEAVING = "it is deleted once it is drained and its host is freed";

  private final String namespace;
  private final Set<String> stored;
  private final List<ChildResource> requests = new ArrayList<>();
  private final List<ResourceKey> deletions = new ArrayList<>();
  private final Map<String, Metadata> asAsked = new LinkedHashMap<>();
  private final Map<String, String> undone = new LinkedHashMap<>();

  Orders(Snapshot<MachinePoolSpec, MachinePoolStatus> pool, Plan plan, Survey survey) {
    this.namespace = pool.key().namespace();
    this.stored = survey.machines().keySet();
    for (Member member : plan.roster().members()) {
      String name = member.name();
      Snapshot<MachineSpec, MachineStatus> machine = survey.machines().get(name);
      if (member.leaving()
          && (machine == null
              || machine.metadata().deleting()
              || plan.deletable().contains(name))) {
        if (machine != null) {
          deletions.add(machine.key());
          undone.put(name, LEAVING);
        }
        continue;
      }
      ChildResource child =
          ChildResource.owned(
              Kinds.MACHINE,
              name,
              Machines.labels(pool.name(), member),
              Machines.spec(pool.name(), pool.spec(), member, plan.roster().revisionOf(member)));
      Hold hold = plan.held().get(name);
      if (machine == null || !isStoredAs(machine, child)) {
        requests.add(child);
        undone.put(name, "the gateway has yet to store it");
        continue;
      }
      asAsked.put(name, machine.metadata());
      if (hold != null) {
        undone.put(name, hold.message());
      } else if (plan.waiting().contains(name)) {
        undone.put(name, "it waits for room within maxSurge and maxUnavailable");
      } else if (member.leaving()) {
        undone.put(name, LEAVING);
      }
    }
  }

  List<ChildResource> requests() {
    return requests;
  }

  List<ResourceKey> deletions() {
    return deletions;
  }

  boolean stored(Member member) {
    return asAsked.containsKey(member.name());
  }

  Accounts.Statement account(Accounts accounts) {
    return accounts.settle(namespace, asAsked, undone, stored);
  }

  private static boolean isStoredAs(
      Snapshot<MachineSpec, MachineStatus> machine, ChildResource child) {
    // Records are quick to compare, but a number in a patch may have been read with another width.
    return machine.metadata().labels().equals(child.labels())
        && (machine.spec().equals(child.spec())
            || Json.same(machine.resource().spec(), child.spec()));
  }
}
