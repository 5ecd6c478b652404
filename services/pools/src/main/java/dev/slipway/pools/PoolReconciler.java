package dev.slipway.pools;

import static java.util.Objects.requireNonNull;
import static java.util.function.Predicate.not;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.pools.canary.TemplatePromotion;
import dev.slipway.pools.canary.TemplateRollout;
import dev.slipway.pools.plan.DesiredPool;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.PlanInputs;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.PoolPlan;
import dev.slipway.pools.plan.PoolPlanner;
import dev.slipway.pools.plan.PoolReason;
import dev.slipway.pools.plan.TemplateRevision;
import dev.slipway.pools.probe.ProbeTarget;
import dev.slipway.pools.probe.ProbeVerdict;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingDecision;
import dev.slipway.pools.scale.ScalingState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One run of a pool: it reads, plans, asks the gateway for Machines and Rollouts, and reports. */
final class PoolReconciler {
  static final Set<Action.Verb> VERBS =
      Set.of(Action.Verb.RESTART, Action.Verb.REPLACE, Action.Verb.RETRY);

  private final Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run;

  private final Snapshot<MachinePoolSpec, MachinePoolStatus> pool;
  private final MachinePoolSpec spec;
  private final PoolProgress saved;
  private final PoolResources resources;
  private final PoolBaseline baseline;
  private final Instant now;

  PoolReconciler(Run<MachinePoolSpec, MachinePoolStatus, PoolProgress> run, Instant now) {
    this.run = run;
    this.pool = run.resource();
    this.spec = pool.spec();
    this.saved = takeActions(run);
    this.resources = new PoolResources(run, pool);
    this.baseline = new PoolBaseline(pool, saved, resources, now);
    this.now = now;
  }

  private static PoolProgress takeActions(Run<?, ?, PoolProgress> run) {
    PoolProgress progress = run.progress().orElse(PoolProgress.NONE);
    for (Action action : run.actions()) {
      Optional<String> objection =
          run.metadata().deleting() && VERBS.contains(action.verb())
              ? Optional.of("the pool is being deleted")
              : progress.objectionTo(action);
      if (objection.isPresent()) {
        run.refuse(action, objection.get());
      } else {
        progress = progress.after(action);
        run.noteProgress(progress);
      }
    }
    return progress;
  }

  Report reconcile(PoolSignals signals) {
    ResolvedReferences resolution = PoolReferences.resolve(run, spec, saved.templates());
    if (!(resolution instanceof PoolReferences references)) {
      return waitFor((ResolvedReferences.Missing) resolution);
    }
    TemplateRevision.Base asked = TemplateRevision.Base.of(references.cluster().spec());
    // No kubelet may be ahead of a control plane, and an upgrade that fails there spares the pool.
    TemplateRevision.Base base =
        saved.base() != null && resources.controlPlanesLag(references.cluster())
            ? saved.base()
            : asked;
    Map<String, MachineTemplateSpec> templates = new TreeMap<>(references.templates());
    DesiredPoolFactory desiredPools =
        new DesiredPoolFactory(pool, templates, base, baseline.revisions());
    MemberList memberList = baseline.memberList(desiredPools);

    Function<String, Optional<RolloutStatus>> statusOf =
        name -> run.find(Kinds.ROLLOUT, name).flatMap(Snapshot::details);
    TemplatePromotion promotion =
        saved.promotion().following(pool.metadata(), spec, memberList, statusOf, now);
    String stable = requireNonNull(promotion.stable());
    if (!templates.containsKey(stable)) {
      run.find(Kinds.MACHINE_TEMPLATE, stable)
          .ifPresent(found -> templates.put(stable, found.spec()));
    }
    if (!templates.containsKey(stable)) {
      return waitFor(ResolvedReferences.Missing.template(stable));
    }
    templates.keySet().removeIf(name -> !name.equals(stable) && !spec.templates().contains(name));
    memberList =
        promotion
            .withdrawnSince(saved.promotion())
            .map(memberList::withRejectedTemplate)
            .orElse(memberList);

    Optional<ScalingDecision> scaling = scale(signals, memberList);
    int wanted =
        scaling.map(ScalingDecision::size).orElse(baseline.sizeWithoutAutoscaler(memberList));
    int present = baseline.presentSize(memberList);
    Optional<HeldPlan> held = ShrinkGuard.plan(spec, present, wanted).filter(not(run::approved));
    int size = held.isPresent() ? present : wanted;
    DesiredPool desired = desiredPools.of(size, stable, promotion.running());
    PlanInputs inputs =
        resources
            .inputs(memberList, probe(signals, references, memberList), references.cluster(), now)
            .withClosure(
                references
                    .cluster()
                    .spec()
                    .closure(references.cluster().metadata(), now)
                    .orElse(null))
            .withWithdrawn(promotion.withdrawnSince(saved.promotion()).orElse(null));
    PoolPlan plan = PoolPlanner.plan(desired, memberList, inputs);
    // Members that this plan has seen to start are probed afresh.
    var unused = probe(signals, references, plan.memberList());

    MachineRequests requests = new MachineRequests(run, plan, resources);
    MemberStates states = new MemberStates(desired, plan, inputs, resources, requests);
    List<Instant> recheckTimes = new ArrayList<>(plan.wakeAt().stream().toList());
    scaling.ifPresent(decision -> recheckTimes.add(now.plus(decision.recheckAfter())));
    TemplateRollout rollout = promotion.running();
    if (rollout != null) {
      Duration timeout = canaryTimeoutOf(rollout);
      promotion = promotion.observing(states.canaryMembers(), timeout, now);
      TemplateRollout seen = promotion.running();
      (seen == null ? Optional.of(now) : seen.givesUpAt(timeout)).ifPresent(recheckTimes::add);
    }

    if (states.defaultVersionHasArrived()) {
      promotion = promotion.arrived();
    }
    long clusterGeneration =
        base.digest().equals(asked.digest()) && states.doneWith(base)
            ? references.cluster().metadata().generation()
            : pool.details().map(MachinePoolStatus::clusterGeneration).orElse(0L);
    List<TemplateRollout> rollouts = promotion.rollouts();
    var autoscaling = scaling.map(ScalingDecision::status).orElse(null);
    MachinePoolStatus status = states.status(clusterGeneration, autoscaling, rollouts);
    Report report = PoolConditions.of(states, promotion, held, run).withDetails(status);
    for (Instant time : recheckTimes) {
      report = report.recheckAfter(time.isAfter(now) ? Duration.between(now, time) : Duration.ZERO);
    }
    if (report.phase().equals("Ready")) {
      resources.wakeOnlyForHostsOf(
          run, desired.versions().stream().map(DesiredPool.Version::revision).toList());
    }
    ReportedMachines reported = requests.record(startResult(stable), saved.reported());
    ScalingState scalingState = scaling.map(ScalingDecision::state).orElse(null);
    run.noteProgress(
        new PoolProgress(
            plan.memberList(), size, base, templates, promotion, scalingState, reported));
    // Last, so that a run that throws requests nothing that its progress does not have.
    requests.send(run);
    requestRollouts(rollouts);
    return report;
  }

  /** Deletes the Machines, each of which drains its Node and frees its host. */
  Report cleanUp() {
    Map<String, String> leaving = new TreeMap<>();
    resources.machines().keySet().forEach(name -> leaving.put(name, MachineRequests.LEAVING));
    leaving.keySet().forEach(name -> run.requestDeletion(Kinds.MACHINE, name));
    String namespace = pool.key().namespace();
    ResultRecorder result = startResult(saved.promotion().stable());
    run.noteProgress(
        saved.withReported(
            saved.reported().settle(result, namespace, Map.of(), leaving, leaving.keySet())));
    if (leaving.isEmpty()) {
      return Report.deleted();
    }
    Snapshot<?, ?> first = resources.machines().values().iterator().next();
    String message =
        "Members still to go: %s. %s: %s"
            .formatted(leaving.size(), first.name(), first.readyCondition().message());
    return Report.waiting(
        Status.DELETING, PoolReason.WAITING_FOR_MACHINES.because(message, first.name()));
  }

  private Optional<ScalingDecision> scale(PoolSignals signals, MemberList memberList) {
    if (spec.autoscaler() == null) {
      signals.stopScaling();
      return Optional.empty();
    }
    List<ScaledPool.Member> members = new ArrayList<>();
    for (PoolMember member : memberList.members()) {
      String node = resources.statusOf(member).nodeName();
      if (node != null && !member.leaving()) {
        String address = resources.addressOf(member).orElse(null);
        members.add(new ScaledPool.Member(node, address, member.startedAt().orElse(null)));
      }
    }
    ScaledPool scaled =
        new ScaledPool(
            pool.key().namespace(),
            pool.name(),
            spec.clusterRef(),
            spec.autoscaler(),
            baseline.sizeWithoutAutoscaler(memberList),
            members);
    return Optional.of(signals.scale(scaled, saved.scaling(), now));
  }

  private @Nullable Map<String, ProbeVerdict> probe(
      PoolSignals signals, PoolReferences references, MemberList memberList) {
    if (references.check() == null) {
      signals.stopProbing();
      return null;
    }
    Map<String, ProbeTarget> targets = new HashMap<>();
    for (PoolMember member : memberList.members()) {
      String address = resources.addressOf(member).orElse(null);
      if (address != null && !member.leaving()) {
        targets.put(member.name(), new ProbeTarget(address, member.startedAt().orElse(null)));
      }
    }
    return signals.probe(references.check(), references.namedPorts(), targets);
  }

  /** How long canaries may take to become available: the policy's deadline, if it still exists. */
  private Duration canaryTimeoutOf(TemplateRollout rollout) {
    return run.find(Kinds.PROMOTION_POLICY, rollout.spec().policyRef())
        .map(policy -> policy.spec().deadline())
        .orElse(Duration.ofMinutes(30));
  }

  /** Asks for these Rollouts, and deletes the pool's others. */
  private void requestRollouts(List<TemplateRollout> rollouts) {
    Map<String, RolloutSpec> stored = new TreeMap<>();
    run.inCluster(Kinds.ROLLOUT, spec.clusterRef()).stream()
        .filter(resources::owns)
        .forEach(rollout -> stored.put(rollout.name(), rollout.spec()));
    Map<String, String> labels = Map.of(RolloutSpec.SUBJECT_LABEL, pool.name());
    for (TemplateRollout wanted : rollouts) {
      // Compares records, since release 0.1.0 stored more fields, and an upgrade rewrites nothing.
      if (!wanted.spec().equals(stored.remove(wanted.name()))) {
        run.request(ChildResource.owned(Kinds.ROLLOUT, wanted.name(), labels, wanted.spec()));
      }
    }
    stored.keySet().forEach(name -> run.requestDeletion(Kinds.ROLLOUT, name));
  }

  private ResultRecorder startResult(@Nullable String template) {
    ResultRecorder result = run.plan(List.of()).atRevision(template);
    if (run.syncRequested() || !pool.observed()) {
      // Or a pool with no members would have no result.
      result.publishAnyway();
    }
    return result;
  }

  private Report waitFor(ResolvedReferences.Missing missing) {
    ResultRecorder result = startResult(saved.promotion().stable());
    result.publishOnlyWrites();
    for (PoolMember member : saved.memberList().members()) {
      result.notAttempted(
          ReportedMachines.item(pool.key().namespace(), member.name()),
          Outcome.Reason.DEPENDENCY_FAILED,
          missing.obstacle().message());
    }
    Report report = Report.waiting(Status.PENDING, missing.obstacle());
    // This run has not looked at the canaries, so no Rollout may advance on what the last one saw.
    return pool.details()
        .map(last -> report.withDetails(last.withRollouts(List.of())))
        .orElse(report);
  }
}
