package dev.slipway.pools;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.preview.Preview;
import dev.slipway.pools.probe.Probes;
import dev.slipway.pools.probe.Target;
import dev.slipway.pools.probe.Verdict;
import dev.slipway.pools.scale.Autoscaler;
import dev.slipway.pools.scale.Decision;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingState;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Keeps a pool's Machines as its planner decides. */
@Singleton
public class MachinePoolController
    implements Controller<MachinePoolSpec, MachinePoolStatus, PoolProgress> {
  private final Probes probes;
  private final Autoscaler autoscaler;

  MachinePoolController(Probes probes, Autoscaler autoscaler) {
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
    return Set.of(Action.Verb.RESTART, Action.Verb.REPLACE, Action.Verb.RETRY);
  }

  /** An old roster would bring back members that have left, and an old size remove new ones. */
  @Override
  public boolean rebuildsProgress() {
    return true;
  }

  @Override
  public Report reconcile(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run) {
    PoolProgress progress = progressOf(run);
    for (Action action : run.actions()) {
      Optional<String> objection = progress.objectionTo(action);
      if (objection.isPresent()) {
        run.refuse(action, objection.get());
      } else {
        progress = progress.after(action);
        run.noteProgress(progress);
      }
    }
    Steering steering =
        new Steering(run, run.resource(), Survey.hostsFor(run), progress, Instant.now());
    return take(run, steering.steer(new OwnSenses(run.key(), run.waker()), run::approved));
  }

  @Override
  public Report cleanUp(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run) {
    forget(run.key());
    run.actions().stream()
        .filter(action -> verbs().contains(action.verb()))
        .forEach(action -> run.refuse(action, "the pool is being deleted"));
    return take(
        run,
        new Steering(run, run.resource(), List.of(), progressOf(run), Instant.now()).cleanUp());
  }

  /** The Machines of a pool that is deleted answer for themselves. */
  @Override
  public List<Preview.Change> preview(
      Proposal<MachinePoolSpec, MachinePoolStatus, PoolProgress> proposal) {
    PoolProgress progress = proposal.progress().orElse(PoolProgress.NONE);
    return proposal.metadata().deleting()
        ? List.of()
        : PoolPreview.of(
            proposal, proposal.resource(), Survey.hostsFor(proposal), progress, Instant.now());
  }

  @Override
  public void forget(ResourceKey key) {
    Senses senses = new OwnSenses(key, () -> {});
    senses.stopProbing();
    senses.stopScaling();
  }

  private static PoolProgress progressOf(
      Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run) {
    return run.progress().orElse(PoolProgress.NONE);
  }

  /** The requests commit with the progress, so no order goes out that the roster does not have. */
  private static Report take(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run, Step step) {
    run.noteProgress(step.progress());
    step.requests().forEach(run::request);
    step.deletions()
        .forEach(key -> run.requestDeletion(Kinds.named(key.kind()).orElseThrow(), key.name()));
    boolean asked = run.syncRequested() || !run.resource().observed();
    if (asked || step.news()) {
      ResultRecorder ledger =
          run.plan(step.outcomes().stream().map(Outcome::ref).toList())
              .atRevision(step.progress().promotions().stable());
      step.outcomes().forEach(ledger::add);
    }
    return step.report();
  }

  private final class OwnSenses implements Senses {
    private final ResourceKey pool;
    private final Runnable waker;

    OwnSenses(ResourceKey pool, Runnable waker) {
      this.pool = pool;
      this.waker = waker;
    }

    @Override
    public Map<String, Verdict> probe(
        PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, Target> members) {
      return probes.watch(pool.toString(), check, namedPorts, members, waker);
    }

    @Override
    public void stopProbing() {
      probes.forget(pool.toString());
    }

    @Override
    public Decision scale(ScaledPool scaled, @Nullable ScalingState saved, Instant now) {
      return autoscaler.decide(scaled, saved, now, waker);
    }

    @Override
    public void stopScaling() {
      autoscaler.forget(pool.namespace(), pool.name());
    }
  }
}
