package dev.slipway.reconciler.sync;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.diagnosis.PodFault;
import dev.slipway.kube.diagnosis.WorkloadPods;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.hooks.HookRunner;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.ApplicationReason;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects that have failed, each with its likely cause. This changes only what is reported:
 * waves, hooks and canaries go by their objects' own health and their timeouts, since a Pod may
 * recover.
 *
 * @param nextLook when a cause may change although no watch reports anything
 */
public record DegradedObjects(Map<ObjectId, String> causes, @Nullable Instant nextLook) {
  private static final int LONGEST_CAUSE = 500;

  /** The reasons that say no more than that it waits for health, or does not. */
  private static final Set<String> REPLACED =
      Set.of(
          CommonReason.READY.wireName(),
          ApplicationReason.WAITING_FOR_HEALTH.wireName(),
          ApplicationReason.WAITING_FOR_HOOK.wireName());

  /** The reasons that a cause explains. */
  private static final Set<String> EXPLAINED =
      Set.of(
          ApplicationReason.WAVE_TIMED_OUT.wireName(),
          ApplicationReason.HOOK_TIMED_OUT.wireName(),
          ApplicationReason.HOOK_FAILED.wireName());

  /** Looks at the plan's objects, the hook that is waited for, and a canary's objects. */
  public static DegradedObjects find(
      SyncContext context,
      SyncPlan plan,
      List<ObjectStatus> statuses,
      HookRunner.@Nullable Pending hook,
      List<SyncPlan.Item> canary) {
    Map<ObjectId, ObjectStatus> declared =
        statuses.stream().collect(toMap(ObjectStatus::id, status -> status));
    Map<ObjectId, String> causes = new LinkedHashMap<>();
    for (ObjectStatus status : statuses) {
      Health health = status.health();
      if (health != null && status.state() != ObjectStatus.State.CONFLICT) {
        plan.object(status.id())
            .flatMap(item -> causeOf(context, item, health.healthy(), declared))
            .or(
                () ->
                    Optional.of(health)
                        .filter(own -> own.state() == Health.State.DEGRADED)
                        .map(own -> context.client.secrets.masked(own).message()))
            .ifPresent(cause -> causes.put(status.id(), cause));
      }
    }
    boolean started =
        hook != null
            && (hook.why() == HookRunner.Why.RUNNING || hook.why() == HookRunner.Why.FAILED);
    Stream<SyncPlan.Item> running =
        hook != null && started
            ? plan.hooks().stream().filter(item -> item.id().equals(hook.id()))
            : Stream.empty();
    Stream.concat(running, canary.stream())
        .forEach(
            item ->
                causeOf(context, item, false, declared)
                    .ifPresent(cause -> causes.put(item.id(), cause)));
    return new DegradedObjects(causes, context.inventory.diagnoses.endRun().orElse(null));
  }

  /** Why a workload's Pods do not run, fit for a status. */
  public static Optional<String> causeOf(SyncContext context, ObjectId id, LiveObject live) {
    return faultOf(context, id, live).map(fault -> shown(context, fault));
  }

  /** Makes the first cause the report's reason, unless something else is more pressing. */
  public Report amend(Report report, String application) {
    Report amended = causes.isEmpty() ? report : withCause(report, application);
    if (nextLook == null) {
      return amended;
    }
    Duration pause = Duration.between(Instant.now(), nextLook);
    return amended.pollAfter(pause.isNegative() ? Duration.ofMillis(1) : pause.plusMillis(1));
  }

  private Report withCause(Report report, String application) {
    String first =
        SyncSummary.firstOf(
            causes.entrySet().stream()
                .map(each -> each.getKey() + ": " + each.getValue())
                .toList());
    Obstacle degraded = ApplicationReason.DEGRADED.because(first, application);
    Report.Fact ready = report.readiness();
    if (REPLACED.contains(ready.reason())) {
      return withReadiness(report, ApplicationPhases.DEGRADED, degraded);
    }
    if (!EXPLAINED.contains(ready.reason())) {
      return report.withCondition("Healthy", false, degraded);
    }
    String cause = causes.values().iterator().next();
    String advice = Objects.requireNonNullElse(ready.advice(), "");
    return ready.message().contains(cause)
        ? report
        : withReadiness(
            report,
            report.phase(),
            new Obstacle(ready.reason(), ready.message() + ". Likely cause: " + cause, advice));
  }

  private static Report withReadiness(Report report, String phase, Obstacle why) {
    List<Report.Fact> facts = new ArrayList<>(report.facts());
    facts.set(0, Report.Fact.of(Condition.READY, false, why));
    return new Report(phase, facts, report.details(), report.held(), report.next());
  }

  /** {@code accepted} says that the sync takes it for healthy, maybe by the user's own check. */
  private static Optional<String> causeOf(
      SyncContext context,
      SyncPlan.Item item,
      boolean accepted,
      Map<ObjectId, ObjectStatus> declared) {
    if (!WorkloadPods.isWorkload(item.id())) {
      return Optional.empty();
    }
    return context
        .watchOf(item.manifest())
        .flatMap(watch -> watch.find(item.id()))
        .filter(live -> live.owner().is(context.owner))
        .filter(live -> !live.options().contains(SyncOption.NO_HEALTH))
        .filter(live -> !accepted || live.health().healthy())
        .flatMap(live -> faultOf(context, item.id(), live))
        .flatMap(fault -> inLightOf(declared, fault))
        .map(fault -> shown(context, fault));
  }

  /** A kubelet takes a while to notice that what its Pod lacked has come. */
  private static Optional<PodFault> inLightOf(
      Map<ObjectId, ObjectStatus> declared, PodFault fault) {
    ObjectStatus source = fault.missing() == null ? null : declared.get(fault.missing());
    if (source != null && source.health() != null) {
      return Optional.empty();
    }
    return Optional.of(
        source != null && source.state() == ObjectStatus.State.WITHHELD
            ? fault.noting(
                "the source declares that, but applies it later: give it an earlier wave")
            : fault);
  }

  private static Optional<PodFault> faultOf(SyncContext context, ObjectId id, LiveObject live) {
    boolean wasDegraded =
        context.run.resource().status().details().path("health").asText().equals("Degraded");
    return context.inventory.diagnoses.faultOf(
        id, live, wasDegraded, context.kinds, context.client.api);
  }

  private static String shown(SyncContext context, PodFault fault) {
    return Excerpts.text(
        context.client.secrets.maskedOr(fault.message(), fault.summary()), LONGEST_CAUSE);
  }
}
