package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ChildResource;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineTemplateSpec;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.pools.canary.Attempt;
import dev.slipway.pools.canary.Promotions;
import dev.slipway.pools.plan.Goal;
import dev.slipway.pools.plan.Member;
import dev.slipway.pools.plan.Plan;
import dev.slipway.pools.plan.Planner;
import dev.slipway.pools.plan.Revision;
import dev.slipway.pools.plan.Roster;
import dev.slipway.pools.plan.World;
import dev.slipway.pools.probe.Target;
import dev.slipway.pools.probe.Verdict;
import dev.slipway.pools.scale.Decision;
import dev.slipway.pools.scale.ScaledPool;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One look at a pool: it reads, plans, and says what is to be asked of the gateway. It writes
 * nothing.
 */
final class Steering {
  private final ResourceReader lookup;
  private final Snapshot<MachinePoolSpec, MachinePoolStatus> pool;
  private final MachinePoolSpec spec;
  private final PoolProgress saved;
  private final Survey survey;
  private final Baseline baseline;
  private final Instant now;

  Steering(
      ResourceReader lookup,
      Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
      List<Snapshot<HostSpec, HostStatus>> hosts,
      PoolProgress saved,
      Instant now) {
    this.lookup = lookup;
    this.pool = pool;
    this.spec = pool.spec();
    this.saved = saved;
    this.survey = new Survey(lookup, pool, hosts);
    this.baseline = new Baseline(pool, saved, survey, now);
    this.now = now;
  }

  Step steer(Senses senses, Predicate<HeldPlan> approved) {
    Resolution resolution = References.resolve(lookup, spec, saved.templates());
    if (!(resolution instanceof References references)) {
      return waitFor((Resolution.Missing) resolution);
    }
    Revision.Base asked = Revision.Base.of(references.cluster().spec());
    // No kubelet may be ahead of a control plane, and an upgrade that fails there spares the pool.
    Revision.Base base =
        saved.base() != null && survey.controlPlanesLag(references.cluster())
            ? saved.base()
            : asked;
    Map<String, MachineTemplateSpec> templates = new TreeMap<>(references.templates());
    Goals goals = new Goals(pool, templates, base);
    Roster roster = baseline.roster(goals);

    Promotions promotions =
        saved
            .promotions()
            .following(
                pool.metadata(),
                spec,
                roster,
                name -> lookup.find(Kinds.ROLLOUT, name).flatMap(Snapshot::details),
                now);
    String stable = requireNonNull(promotions.stable());
    if (!templates.containsKey(stable)) {
      lookup
          .find(Kinds.MACHINE_TEMPLATE, stable)
          .ifPresent(found -> templates.put(stable, found.spec()));
    }
    if (!templates.containsKey(stable)) {
      return waitFor(Resolution.Missing.template(stable));
    }
    templates.keySet().removeIf(name -> !name.equals(stable) && !spec.templates().contains(name));
    roster = promotions.withdrawnSince(saved.promotions()).map(roster::distrusting).orElse(roster);

    Optional<Decision> scaling = scale(senses, roster);
    int wanted = scaling.map(Decision::size).orElse(baseline.sizeWithoutAutoscaler(roster));
    int present = baseline.presentSize(roster);
    Optional<HeldPlan> held = ShrinkGuard.plan(spec, present, wanted).filter(approved.negate());
    int size = held.isPresent() ? present : wanted;
    Goal goal = goals.of(size, stable, promotions.running());
    World world =
        survey.world(roster, probe(senses, references, roster), references.cluster(), now);
    Plan plan = Planner.plan(goal, roster, world);
    // Members that this plan has seen to start are probed afresh.
    var unused = probe(senses, references, plan.roster());

    Orders orders = new Orders(pool, plan, survey);
    Standings standings = new Standings(goal, plan, world, survey, orders);
    List<Instant> alarms = new ArrayList<>(plan.wakeAt().stream().toList());
    scaling.ifPresent(decision -> alarms.add(now.plus(decision.recheckAfter())));
    Attempt attempt = promotions.running();
    if (attempt != null) {
      Duration patience = patienceOf(attempt);
      promotions = promotions.seeing(standings.tracks(), patience, now);
      Attempt seen = promotions.running();
      (seen == null ? Optional.of(now) : seen.givesUpAt(patience)).ifPresent(alarms::add);
    }

    if (standings.defaultVersionHasArrived()) {
      promotions = promotions.arrived();
    }
    long clusterGeneration =
        base.digest().equals(asked.digest()) && standings.doneWith(base)
            ? references.cluster().metadata().generation()
            : pool.details().map(MachinePoolStatus::clusterGeneration).orElse(0L);
    List<Attempt> attempts = promotions.attempts();
    Report report =
        Readiness.of(standings, promotions, held, lookup)
            .withDetails(
                standings.status(
                    clusterGeneration, scaling.map(Decision::status).orElse(null), attempts));
    for (Instant alarm : alarms) {
      report =
          report.recheckAfter(alarm.isAfter(now) ? Duration.between(now, alarm) : Duration.ZERO);
    }
    Accounts.Statement statement = orders.account(saved.accounts());
    return new Step(
        new PoolProgress(
            plan.roster(),
            size,
            base,
            templates,
            promotions,
            scaling.map(Decision::state).orElse(null),
            statement.accounts()),
        report,
        Stream.concat(
                orders.requests().stream(),
                attempts.stream().filter(this::differsFromStored).map(this::child))
            .toList(),
        Stream.concat(orders.deletions().stream(), spentRollouts(attempts)).toList(),
        statement.outcomes(),
        statement.news());
  }

  /**
   * The gateway has marked the Machines with their pool, and each drains and frees its own host.
   */
  Step cleanUp() {
    Map<String, String> leaving = new TreeMap<>();
    survey.machines().keySet().forEach(name -> leaving.put(name, Orders.LEAVING));
    Accounts.Statement statement =
        saved.accounts().settle(pool.key().namespace(), Map.of(), leaving, leaving.keySet());
    Report report =
        survey.machines().values().stream()
            .findFirst()
            .map(
                first ->
                    Report.waiting(
                        Status.DELETING,
                        "WaitingForMachines",
                        "Members still to go: %s. %s: %s"
                            .formatted(
                                leaving.size(), first.name(), first.readyCondition().message()),
                        "See: slipway describe machine " + first.name()))
            .orElseGet(Report::deleted);
    return new Step(
        saved.with(statement.accounts()),
        report,
        List.of(),
        survey.machines().values().stream().map(Snapshot::key).toList(),
        statement.outcomes(),
        statement.news());
  }

  private Optional<Decision> scale(Senses senses, Roster roster) {
    if (spec.autoscaler() == null) {
      senses.stopScaling();
      return Optional.empty();
    }
    List<ScaledPool.Member> members = new ArrayList<>();
    for (Member member : roster.members()) {
      String node = survey.statusOf(member).nodeName();
      if (node != null && !member.leaving()) {
        members.add(
            new ScaledPool.Member(
                node, survey.addressOf(member).orElse(null), member.startedAt().orElse(null)));
      }
    }
    ScaledPool scaled =
        new ScaledPool(
            pool.key().namespace(),
            pool.name(),
            spec.clusterRef(),
            spec.autoscaler(),
            baseline.sizeWithoutAutoscaler(roster),
            members);
    return Optional.of(senses.scale(scaled, saved.scaling(), now));
  }

  private @Nullable Map<String, Verdict> probe(
      Senses senses, References references, Roster roster) {
    if (references.check() == null) {
      senses.stopProbing();
      return null;
    }
    Map<String, Target> targets = new HashMap<>();
    for (Member member : roster.members()) {
      survey
          .addressOf(member)
          .filter(unused -> !member.leaving())
          .ifPresent(
              address ->
                  targets.put(member.name(), new Target(address, member.startedAt().orElse(null))));
    }
    return senses.probe(references.check(), references.namedPorts(), targets);
  }

  /** A policy that has gone since the Rollout began sets no limit of its own. */
  private Duration patienceOf(Attempt attempt) {
    return lookup
        .find(Kinds.PROMOTION_POLICY, attempt.spec().policyRef())
        .map(policy -> policy.spec().deadline())
        .orElse(Duration.ofMinutes(30));
  }

  /** Compares records, since release 0.1.0 stored more fields, and an upgrade rewrites nothing. */
  private boolean differsFromStored(Attempt attempt) {
    return lookup
        .find(Kinds.ROLLOUT, attempt.name())
        .filter(stored -> survey.owns(stored) && stored.spec().equals(attempt.spec()))
        .isEmpty();
  }

  private ChildResource child(Attempt attempt) {
    return ChildResource.owned(
        Kinds.ROLLOUT,
        attempt.name(),
        Map.of(RolloutSpec.SUBJECT_LABEL, pool.name()),
        attempt.spec());
  }

  private Stream<ResourceKey> spentRollouts(List<Attempt> attempts) {
    return lookup.inCluster(Kinds.ROLLOUT, spec.clusterRef()).stream()
        .filter(
            rollout ->
                survey.owns(rollout)
                    && attempts.stream()
                        .noneMatch(attempt -> attempt.name().equals(rollout.name())))
        .map(Snapshot::key);
  }

  private Step waitFor(Resolution.Missing missing) {
    List<Outcome> outcomes =
        saved.roster().members().stream()
            .<Outcome>map(
                member ->
                    Outcome.NotAttempted.of(
                        Accounts.item(pool.key().namespace(), member.name()),
                        Outcome.Reason.DEPENDENCY_FAILED,
                        missing.message()))
            .toList();
    Report report =
        Report.waiting(Status.PENDING, missing.reason(), missing.message(), missing.advice());
    // This run has not looked at the canaries, so no Rollout may advance on what the last one saw.
    return new Step(
        saved,
        pool.details().map(last -> report.withDetails(last.withRollouts(List.of()))).orElse(report),
        List.of(),
        List.of(),
        outcomes,
        false);
  }
}
