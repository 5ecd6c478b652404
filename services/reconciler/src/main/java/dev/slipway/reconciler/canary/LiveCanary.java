package dev.slipway.reconciler.canary;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.reconciler.canary.model.AttemptProgress;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.canary.model.CanaryManifests;
import dev.slipway.reconciler.canary.model.CanaryRoute;
import dev.slipway.reconciler.canary.model.ReplicaSplit;
import dev.slipway.reconciler.canary.model.StableDeployment;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.sync.DegradedObjects;
import dev.slipway.reconciler.sync.ObjectStatus;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads an attempt's live Deployments and route, and works out what they should be in this run. */
final class LiveCanary {
  private static final String RESTARTED_FOR = "slipway.dev/restarted-for";

  private final SyncContext context;
  private final CanaryAttempt attempt;
  private final Map<ObjectId, JsonNode> deployments = new HashMap<>();

  LiveCanary(SyncContext context, CanaryAttempt attempt) {
    this.context = context;
    this.attempt = attempt;
  }

  static boolean scaledByOthers(SyncContext context, ObjectId deployment) {
    return context.ignored(deployment).contains(IgnoredFields.REPLICAS);
  }

  /** The attempt's next state, given the step that the Rollout asks for. */
  AttemptProgress advance(Wanted step, SyncPlan stable, Instant now) {
    CanaryRoute route = attempt.route();
    String routeLag =
        route == null
            ? null
            : split(stable, step)
                .flatMap(wanted -> route.lag(read(route.type(), route.id()), wanted))
                .orElse(null);
    List<ReplicaSplit> replicas =
        attempt.workloads().stream().map(this::replicas).map(this::withPodTrouble).toList();
    return attempt
        .progress()
        .advance(step, replicas, routeLag, context.run.spec().sync().timeout(), now);
  }

  /** The route, with this step's traffic. */
  Optional<Item> split(SyncPlan plan, @Nullable Wanted step) {
    return Optional.ofNullable(attempt.route())
        .flatMap(
            route ->
                plan.object(route.id())
                    .map(declared -> route.split(declared, attempt.names(), step)));
  }

  /** The stable route and Deployments, changed to split the traffic. */
  List<Item> trafficObjects(SyncPlan stable, AttemptProgress progress) {
    List<Item> items = new ArrayList<>(split(stable, progress.carried()).stream().toList());
    for (StableDeployment workload : attempt.workloads()) {
      if (workload.shrinks() && ReplicaSplit.shrinksStable(progress.wanted())) {
        OptionalInt fewer = replicas(workload).stableReplicas(progress.carried());
        stable
            .object(workload.id())
            .ifPresent(
                item ->
                    items.add(
                        fewer.isPresent() ? CanaryManifests.scaled(item, fewer.getAsInt()) : item));
      }
    }
    return items;
  }

  /** The canary's objects. There are none until the Rollout has named a step. */
  List<Item> canary(CanaryManifests manifests, AttemptProgress progress) {
    Wanted step = progress.wanted();
    if (step == null) {
      return List.of();
    }
    List<Item> items = new ArrayList<>(manifests.supportingObjects());
    for (StableDeployment workload : attempt.workloads()) {
      ObjectId id = workload.id();
      items.add(
          manifests.deployment(
              id,
              replicas(workload).canaryReplicas(step, progress.carried()),
              deployment(id),
              context.ignored(id)));
    }
    return items;
  }

  /**
   * Restarts the Deployments of which only the config has changed, once that is applied. Returns
   * what the promotion still waits for.
   */
  Optional<String> promote(
      List<ObjectStatus> statuses, ResultRecorder result, boolean awaitHealth) {
    Map<ObjectId, ObjectStatus> undelivered = undelivered(statuses);
    List<String> waits = new ArrayList<>();
    for (StableDeployment workload : attempt.workloads()) {
      Stream.concat(Stream.of(workload.id()), workload.restartsFor().stream())
          .flatMap(id -> Stream.ofNullable(undelivered.get(id)))
          .findFirst()
          .map(ObjectStatus::describe)
          .or(() -> restart(workload, result))
          .or(
              () ->
                  Optional.of(Health.of(deployment(workload.id())))
                      .filter(health -> awaitHealth && !health.healthy())
                      .map(health -> workload.id() + ": " + health.message()))
          .ifPresent(waits::add);
    }
    return waits.stream().findFirst();
  }

  /** Whether each stable Deployment has a Pod available that runs what was just applied. */
  boolean stableServes(List<ObjectStatus> statuses) {
    Map<ObjectId, ObjectStatus> undelivered = undelivered(statuses);
    return attempt.workloads().stream()
        .allMatch(
            workload ->
                !undelivered.containsKey(workload.id())
                    && !needsRestart(workload)
                    && hasNewPod(deployment(workload.id())));
  }

  boolean canaryServes(StableDeployment workload) {
    return replicas(workload).canary().available() > 0;
  }

  /**
   * Whether the route would lead to a stable Deployment with no Pod, while the canaries have some.
   */
  boolean onlyCanaryServesRoute() {
    List<StableDeployment> routed =
        attempt.workloads().stream().filter(StableDeployment::routed).toList();
    return routed.stream().anyMatch(workload -> replicas(workload).stable().available() == 0)
        && routed.stream().allMatch(this::canaryServes);
  }

  private static boolean hasNewPod(JsonNode deployment) {
    JsonNode status = deployment.path("status");
    int old = status.path("replicas").asInt() - status.path("updatedReplicas").asInt();
    return status.path("observedGeneration").asLong()
            >= deployment.at("/metadata/generation").asLong()
        && status.path("availableReplicas").asInt() > old;
  }

  private static Map<ObjectId, ObjectStatus> undelivered(List<ObjectStatus> statuses) {
    return statuses.stream()
        .filter(status -> !status.delivered())
        .collect(toMap(ObjectStatus::id, status -> status));
  }

  /** A revert needs no restart: a failing Pod finds the old config when it next starts. */
  private boolean needsRestart(StableDeployment workload) {
    return !workload.restartsFor().isEmpty()
        && attempt.progress().ended() == null
        && !restarted(workload.id());
  }

  /** Whether a Deployment of which only the config has changed still has Pods with the old. */
  boolean restartPending() {
    return attempt.workloads().stream()
        .filter(workload -> !workload.restartsFor().isEmpty())
        .map(StableDeployment::id)
        .anyMatch(id -> !restarted(id) || !Health.of(deployment(id)).healthy());
  }

  private boolean restarted(ObjectId id) {
    return deployment(id)
        .at("/spec/template/metadata/annotations")
        .path(RESTARTED_FOR)
        .asText()
        .equals(attempt.names().rollout());
  }

  private Optional<String> restart(StableDeployment workload, ResultRecorder result) {
    ObjectId id = workload.id();
    String rollout = attempt.names().rollout();
    if (!needsRestart(workload)) {
      return Optional.empty();
    }
    // Patched and not applied, or a later sync would remove it and restart the Pods again.
    ObjectNode patch = Json.object();
    patch.withObject("/spec/template/metadata/annotations").put(RESTARTED_FOR, rollout);
    try {
      context.api.mergePatch(StableDeployment.TYPE, id, patch);
      result.applied(id.ref(), Outcome.Change.UPDATED, deployment(id).at("/metadata/uid").asText());
      return Optional.of(id + ": it restarts with its new config");
    } catch (ApiFailure failure) {
      result.failed(id.ref(), failure.message(), failure.retryable());
      return Optional.of(id + ": " + failure.message());
    }
  }

  private ReplicaSplit replicas(StableDeployment workload) {
    ObjectId id = workload.id();
    return new ReplicaSplit(
        workload, scaledByOthers(context, id), pods(id), pods(attempt.names().copyOf(id)));
  }

  /** Adds why a canary Pod is not ready, which its Deployment does not say. */
  private ReplicaSplit withPodTrouble(ReplicaSplit replicas) {
    ReplicaSplit.Pods canary = replicas.canary();
    ObjectId id = attempt.names().copyOf(replicas.workload().id());
    if (canary.available() >= canary.wanted() || !(deployment(id) instanceof ObjectNode live)) {
      return replicas;
    }
    return DegradedObjects.causeOf(context, id, LiveObject.of(StableDeployment.TYPE, live))
        .map(cause -> replicas.withCanary(canary.withCause(cause)))
        .orElse(replicas);
  }

  private ReplicaSplit.Pods pods(ObjectId id) {
    return deployment(id).isObject()
        ? ReplicaSplit.Pods.of(deployment(id))
        : ReplicaSplit.Pods.missing(id.name());
  }

  private JsonNode deployment(ObjectId id) {
    return deployments.computeIfAbsent(id, unused -> read(StableDeployment.TYPE, id));
  }

  private JsonNode read(ResourceType type, ObjectId id) {
    return context.read(type, id).map(JsonNode.class::cast).orElseGet(Json.mapper()::missingNode);
  }
}
