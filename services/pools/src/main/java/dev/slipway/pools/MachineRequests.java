package dev.slipway.pools;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.pools.plan.HeldChange;
import dev.slipway.pools.plan.MemberMachines;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.PoolPlan;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The Machines that must be created, updated or deleted to match a plan. */
final class MachineRequests {
  static final String LEAVING = "it is deleted once it is drained and its host is freed";

  private final String namespace;
  private final Set<String> stored;
  private final List<ChildResource> requests = new ArrayList<>();
  private final List<String> deletions = new ArrayList<>();

  private final Map<String, Metadata> asAsked = new LinkedHashMap<>();
  private final Map<String, String> undone = new LinkedHashMap<>();

  MachineRequests(Run<MachinePoolSpec, ?, ?> run, PoolPlan plan, PoolResources resources) {
    this.namespace = run.key().namespace();
    String pool = run.key().name();
    this.stored = resources.machines().keySet();
    for (PoolMember member : plan.memberList().members()) {
      String name = member.name();
      Snapshot<MachineSpec, MachineStatus> machine = resources.machines().get(name);
      if (member.leaving()
          && (machine == null
              || machine.metadata().deleting()
              || plan.deletable().contains(name))) {
        if (machine != null) {
          deletions.add(name);
          undone.put(name, LEAVING);
        }
        continue;
      }
      ChildResource child =
          ChildResource.owned(
              Kinds.MACHINE,
              name,
              MemberMachines.labels(pool, member),
              MemberMachines.spec(pool, run.spec(), member, plan.memberList().revisionOf(member)));
      HeldChange hold = plan.held().get(name);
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

  void send(Run<?, ?, ?> run) {
    requests.forEach(run::request);
    deletions.forEach(name -> run.requestDeletion(Kinds.MACHINE, name));
  }

  boolean stored(PoolMember member) {
    return asAsked.containsKey(member.name());
  }

  ReportedMachines record(ResultRecorder result, ReportedMachines reported) {
    return reported.settle(result, namespace, asAsked, undone, stored);
  }

  private static boolean isStoredAs(
      Snapshot<MachineSpec, MachineStatus> machine, ChildResource child) {
    // Records are quick to compare, but a number in a patch may have been read with another width.
    return machine.metadata().labels().equals(child.labels())
        && (machine.spec().equals(child.spec())
            || Json.same(machine.resource().spec(), child.spec()));
  }
}
