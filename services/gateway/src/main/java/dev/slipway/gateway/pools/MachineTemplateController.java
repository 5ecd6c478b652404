package dev.slipway.gateway.pools;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.cluster.MachineTemplateStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Reports which pools use a MachineTemplate, and holds its deletion until none does. */
@Singleton
class MachineTemplateController
    implements Controller<MachineTemplateSpec, MachineTemplateStatus, Void> {
  private static final Index<MachinePoolSpec, MachinePoolStatus> POOLS_BY_TEMPLATE =
      new Index<>(Kinds.MACHINE_POOL, pool -> templateKeys(pool, pool.spec().templates().stream()));
  private static final Index<MachineSpec, MachineStatus> MEMBERS_BY_TEMPLATE =
      new Index<>(
          Kinds.MACHINE,
          machine ->
              templateKeys(
                  machine,
                  Stream.ofNullable(machine.spec().membership()).map(PoolMembership::template)));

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

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE_POOL, Kinds.MACHINE);
  }

  @Override
  public Report reconcile(Run<MachineTemplateSpec, MachineTemplateStatus, Void> run) {
    MachineTemplateStatus use = usageOf(run);
    return (use.pools().isEmpty()
            ? Report.ready("Unused", "No MachinePool uses it")
            : Report.ready("InUse", "It is used by " + inWords(use)))
        .withDetails(use);
  }

  @Override
  public Report cleanUp(Run<MachineTemplateSpec, MachineTemplateStatus, Void> run) {
    MachineTemplateStatus use = usageOf(run);
    if (use.pools().isEmpty()) {
      return Report.deleted();
    }
    Obstacle inUse =
        MachineTemplateReason.IN_USE.because(
            "It is still used by " + inWords(use), use.pools().get(0));
    return Report.waiting(Status.DELETING, inUse).withDetails(use);
  }

  /** A pool uses a template while its spec names it, or one of its members was made from it. */
  private static MachineTemplateStatus usageOf(ResourceReader run) {
    String template = run.key().toString();
    List<Snapshot<MachineSpec, MachineStatus>> members = run.list(MEMBERS_BY_TEMPLATE, template);
    Set<String> pools = new TreeSet<>();
    run.list(POOLS_BY_TEMPLATE, template).forEach(pool -> pools.add(pool.name()));
    members.forEach(
        member -> member.metadata().ownerReferences().forEach(owner -> pools.add(owner.name())));
    return new MachineTemplateStatus(List.copyOf(pools), members.size());
  }

  private static Set<String> templateKeys(Snapshot<?, ?> user, Stream<String> names) {
    return names
        .map(name -> Kinds.MACHINE_TEMPLATE.key(user.key().namespace(), name).toString())
        .collect(toSet());
  }

  private static String inWords(MachineTemplateStatus use) {
    return "MachinePool " + String.join(", ", use.pools()) + "; Machines: " + use.machines();
  }
}
