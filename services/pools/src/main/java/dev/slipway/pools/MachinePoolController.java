package dev.slipway.pools;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.preview.Preview;
import dev.slipway.pools.probe.PoolProbes;
import dev.slipway.pools.probe.ProbeTarget;
import dev.slipway.pools.probe.ProbeVerdict;
import dev.slipway.pools.scale.Autoscaler;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingDecision;
import dev.slipway.pools.scale.ScalingState;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a pool's Machines as its planner decides. */
@Singleton
public class MachinePoolController
    implements Controller<MachinePoolSpec, MachinePoolStatus, PoolProgress> {
  private final PoolProbes probes;
  private final Autoscaler autoscaler;

  MachinePoolController(PoolProbes probes, Autoscaler autoscaler) {
    this.probes = probes;
    this.autoscaler = autoscaler;
  }

  @Override
  public String service() {
    return "pools";
  }

  @Override
  public Kind<MachinePoolSpec, MachinePoolStatus> kind() {
    return Kinds.MACHINE_POOL;
  }

  @Override
  public Class<PoolProgress> progressType() {
    return PoolProgress.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(
        Kinds.CLUSTER,
        Kinds.MACHINE,
        Kinds.MACHINE_TEMPLATE,
        Kinds.HOST,
        Kinds.ROLLOUT,
        Kinds.PROMOTION_POLICY);
  }

  @Override
  public Set<Action.Verb> verbs() {
    return PoolReconciler.VERBS;
  }

  /** A restored member list would bring back old members, and a restored size remove new ones. */
  @Override
  public boolean rebuildsProgress() {
    return true;
  }

  @Override
  public Report reconcile(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run) {
    return new PoolReconciler(run, Instant.now())
        .reconcile(new LiveSignals(probes, autoscaler, run.key(), run.waker()));
  }

  @Override
  public Report cleanUp(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run) {
    forget(run.key());
    return new PoolReconciler(run, Instant.now()).cleanUp();
  }

  /** A deleted pool has no preview of its own: each of its Machines shows what it loses. */
  @Override
  public List<Preview.Change> preview(
      Proposal<MachinePoolSpec, MachinePoolStatus, PoolProgress> proposal) {
    PoolProgress progress = proposal.progress().orElse(PoolProgress.NONE);
    return proposal.metadata().deleting()
        ? List.of()
        : PoolPreview.of(proposal, proposal.resource(), progress, Instant.now());
  }

  @Override
  public void forget(ResourceKey key) {
    PoolSignals signals = new LiveSignals(probes, autoscaler, key, () -> {});
    signals.stopProbing();
    signals.stopScaling();
  }

  private record LiveSignals(
      PoolProbes probes, Autoscaler autoscaler, ResourceKey pool, Runnable waker)
      implements PoolSignals {
    @Override
    public Map<String, ProbeVerdict> probe(
        PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, ProbeTarget> members) {
      return probes.watch(pool.toString(), check, namedPorts, members, waker);
    }

    @Override
    public void stopProbing() {
      probes.forget(pool.toString());
    }

    @Override
    public ScalingDecision scale(ScaledPool scaled, @Nullable ScalingState saved, Instant now) {
      return autoscaler.decide(scaled, saved, now, waker);
    }

    @Override
    public void stopScaling() {
      autoscaler.forget(pool.namespace(), pool.name());
    }
  }
}
