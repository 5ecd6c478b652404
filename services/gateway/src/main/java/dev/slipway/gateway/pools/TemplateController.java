package dev.slipway.gateway.pools;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Says who uses a MachineTemplate, and keeps a deleted one until nobody does. */
@Singleton
class TemplateController implements Controller<MachineTemplateSpec, MachineTemplateStatus, Void> {
  private static final Set<String> USERS = Set.of(Kinds.MACHINE_POOL.name(), Kinds.MACHINE.name());

  private final ResourceCache tables;
  private final Set<ResourceKey> known = ConcurrentHashMap.newKeySet();

  TemplateController(ResourceCache tables) {
    this.tables = tables;
  }

  @Override
  public String service() {
    return "gateway";
  }

  @Override
  public Kind<MachineTemplateSpec, MachineTemplateStatus> kind() {
    return Kinds.MACHINE_TEMPLATE;
  }

  @Override
  public Class<Void> progressType() {
    return Void.class;
  }

  /** A template belongs to no cluster, so its users are not among what a run can depend on. */
  @Override
  public void start(Consumer<ResourceKey> wake) {
    tables.subscribe(
        change -> {
          if (change.what() == ResourceCache.What.DESIRED && USERS.contains(change.key().kind())) {
            known.stream()
                .filter(key -> key.namespace().equals(change.key().namespace()))
                .forEach(wake);
          }
        });
  }

  @Override
  public Report reconcile(Run<MachineTemplateSpec, MachineTemplateStatus, Void> run) {
    MachineTemplateStatus use = useOf(run.key());
    return (use.pools().isEmpty()
            ? Report.ready("Unused", "No MachinePool uses it")
            : Report.ready("InUse", "It is used by " + inWords(use)))
        .withDetails(use);
  }

  @Override
  public Report cleanUp(Run<MachineTemplateSpec, MachineTemplateStatus, Void> run) {
    MachineTemplateStatus use = useOf(run.key());
    return use.pools().isEmpty()
        ? Report.deleted()
        : Report.waiting(
                Status.DELETING,
                "InUse",
                "It is still used by " + inWords(use),
                "It goes with the last member that is made of it. See: slipway describe machinepool "
                    + use.pools().get(0))
            .withDetails(use);
  }

  @Override
  public void forget(ResourceKey key) {
    known.remove(key);
  }

  private MachineTemplateStatus useOf(ResourceKey template) {
    known.add(template);
    Set<String> pools = new TreeSet<>();
    int machines = 0;
    List<ParsedDesired> neighbours =
        tables
            .desired()
            .values()
            .filter(each -> each.desired().metadata().namespace().equals(template.namespace()))
            .toList();
    for (ParsedDesired each : neighbours) {
      if (each.spec() instanceof MachinePoolSpec pool
          && pool.templates().contains(template.name())) {
        pools.add(each.desired().metadata().name());
      }
      PoolMembership membership =
          each.spec() instanceof MachineSpec machine ? machine.membership() : null;
      if (membership != null && membership.template().equals(template.name())) {
        each.desired().metadata().ownerReferences().forEach(owner -> pools.add(owner.name()));
        machines++;
      }
    }
    return new MachineTemplateStatus(List.copyOf(pools), machines);
  }

  private static String inWords(MachineTemplateStatus use) {
    return "MachinePool " + String.join(", ", use.pools()) + "; Machines: " + use.machines();
  }
}
