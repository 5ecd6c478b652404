package dev.slipway.reconciler.canary;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.Blueprint;
import dev.slipway.reconciler.canary.model.Course;
import dev.slipway.reconciler.canary.model.Route;
import dev.slipway.reconciler.canary.model.Track;
import dev.slipway.reconciler.canary.model.Workload;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.sync.Standing;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one run reads of an attempt's Deployments and route, and what it wants of them. */
final class CanaryPass {
  private static final String RESTARTED_FOR = "slipway.dev/restarted-for";

  private final Pass pass;
  private final Attempt attempt;
  private final Map<ObjectId, JsonNode> deployments = new HashMap<>();

  CanaryPass(Pass pass, Attempt attempt) {
    this.pass = pass;
    this.attempt = attempt;
  }

  static boolean scaledByOthers(Pass pass, ObjectId deployment) {
    return pass.ignored(deployment).contains(IgnoredFields.REPLICAS);
  }

  /** The course, now that the Rollout asks for this step. */
  Course toward(Wanted step, Plan stable, Instant now) {
    Route route = attempt.route();
    String routeLag =
        route == null
            ? null
            : split(stable, step)
                .flatMap(wanted -> route.lag(read(route.type(), route.id()), wanted))
                .orElse(null);
    List<Track> tracks =
        attempt.workloads().stream().map(this::track).map(this::withPodTrouble).toList();
    return attempt
        .course()
        .toward(step, tracks, routeLag, pass.context.spec().sync().timeout(), now);
  }

  /** The route, with this step's traffic. */
  Optional<Item> split(Plan plan, @Nullable Wanted step) {
    return Optional.ofNullable(attempt.route())
        .flatMap(
            route ->
                plan.object(route.id())
                    .map(declared -> route.split(declared, attempt.names(), step)));
  }

  /** The stable objects that share out the traffic, as they are to be. */
  List<Item> steering(Plan stable, Course course) {
    List<Item> items = new ArrayList<>(split(stable, course.carried()).stream().toList());
    for (Workload workload : attempt.workloads()) {
      if (workload.shrinks() && Track.shrinksStable(course.wanted())) {
        OptionalInt fewer = track(workload).stableReplicas(course.carried());
        stable
            .object(workload.id())
            .ifPresent(
                item ->
                    items.add(fewer.isPresent() ? Blueprint.scaled(item, fewer.getAsInt()) : item));
      }
    }
    return items;
  }

  /** None until the Rollout has named a step. */
  List<Item> canary(Blueprint blueprint, Course course) {
    Wanted step = course.wanted();
    if (step == null) {
      return List.of();
    }
    List<Item> items = new ArrayList<>(blueprint.surroundings());
    for (Workload workload : attempt.workloads()) {
      ObjectId id = workload.id();
      items.add(
          blueprint.deployment(
              id,
              track(workload).canaryReplicas(step, course.carried()),
              deployment(id),
              pass.ignored(id)));
    }
    return items;
  }

  /**
   * Restarts the Deployments of which only the config has changed, once that is applied. Returns
   * what the promotion still waits for.
   */
  Optional<String> promote(List<Standing> standings, Account account, boolean awaitHealth) {
    Map<ObjectId, Standing> undelivered = undelivered(standings);
    List<String> waits = new ArrayList<>();
    for (Workload workload : attempt.workloads()) {
      Stream.concat(Stream.of(workload.id()), workload.restartsFor().stream())
          .flatMap(id -> Stream.ofNullable(undelivered.get(id)))
          .findFirst()
          .map(Standing::describe)
          .or(() -> restart(workload, account))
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
  boolean stableServes(List<Standing> standings) {
    Map<ObjectId, Standing> undelivered = undelivered(standings);
    return attempt.workloads().stream()
        .allMatch(
            workload ->
                !undelivered.containsKey(workload.id())
                    && !needsRestart(workload)
                    && hasNewPod(deployment(workload.id())));
  }

  boolean canaryServes(Workload workload) {
    return track(workload).canary().available() > 0;
  }

  /**
   * Whether the route would lead to a stable Deployment with no Pod, while the canaries have some.
   */
  boolean onlyCanaryServesRoute() {
    List<Workload> routed = attempt.workloads().stream().filter(Workload::routed).toList();
    return routed.stream().anyMatch(workload -> track(workload).stable().available() == 0)
        && routed.stream().allMatch(this::canaryServes);
  }

  private static boolean hasNewPod(JsonNode deployment) {
    JsonNode status = deployment.path("status");
    int old = status.path("replicas").asInt() - status.path("updatedReplicas").asInt();
    return status.path("observedGeneration").asLong()
            >= deployment.at("/metadata/generation").asLong()
        && status.path("availableReplicas").asInt() > old;
  }

  private static Map<ObjectId, Standing> undelivered(List<Standing> standings) {
    return standings.stream()
        .filter(standing -> !standing.delivered())
        .collect(toMap(Standing::id, standing -> standing));
  }

  /** After a revert, a Pod that cannot start finds the old config at its next try. */
  private boolean needsRestart(Workload workload) {
    return !workload.restartsFor().isEmpty()
        && attempt.course().ended() == null
        && !restarted(workload.id());
  }

  /** Whether a Deployment of which only the config has changed still has Pods with the old. */
  boolean restartPending() {
    return attempt.workloads().stream()
        .filter(workload -> !workload.restartsFor().isEmpty())
        .map(Workload::id)
        .anyMatch(id -> !restarted(id) || !Health.of(deployment(id)).healthy());
  }

  private boolean restarted(ObjectId id) {
    return deployment(id)
        .at("/spec/template/metadata/annotations")
        .path(RESTARTED_FOR)
        .asText()
        .equals(attempt.names().rollout());
  }

  private Optional<String> restart(Workload workload, Account account) {
    ObjectId id = workload.id();
    String rollout = attempt.names().rollout();
    if (!needsRestart(workload)) {
      return Optional.empty();
    }
    // Not part of the apply, so that no later sync takes it off and restarts the Pods once more.
    ObjectNode patch = Json.object();
    patch.withObject("/spec/template/metadata/annotations").put(RESTARTED_FOR, rollout);
    account.open();
    try {
      pass.api.mergePatch(Workload.TYPE, id, patch);
      account.applied(id, Outcome.Change.UPDATED, deployment(id).at("/metadata/uid").asText());
      return Optional.of(id + ": it restarts with its new config");
    } catch (ApiFailure failure) {
      account.failed(id, failure.message(), failure.retryable());
      return Optional.of(id + ": " + failure.message());
    }
  }

  private Track track(Workload workload) {
    ObjectId id = workload.id();
    return new Track(workload, scaledByOthers(pass, id), pods(id), pods(attempt.names().twin(id)));
  }

  /** A Deployment does not say why its Pods are not ready. */
  private Track withPodTrouble(Track track) {
    Track.Pods canary = track.canary();
    if (canary.available() >= canary.wanted()) {
      return track;
    }
    return pass
        .view
        .pods(track.workload().id().namespace(), Blueprint.CANARY_LABEL, canary.deployment())
        .stream()
        .map(Health::of)
        .filter(health -> health.state() == Health.State.DEGRADED)
        .findFirst()
        .map(
            health ->
                new Track(
                    track.workload(),
                    track.scaledByOthers(),
                    track.stable(),
                    canary.because(health.message())))
        .orElse(track);
  }

  private Track.Pods pods(ObjectId id) {
    return deployment(id).isObject()
        ? Track.Pods.of(deployment(id))
        : Track.Pods.missing(id.name());
  }

  private JsonNode deployment(ObjectId id) {
    return deployments.computeIfAbsent(id, unused -> read(Workload.TYPE, id));
  }

  private JsonNode read(ResourceType type, ObjectId id) {
    return pass.view
        .api()
        .find(type.path(id))
        .map(JsonNode.class::cast)
        .orElseGet(Json.mapper()::missingNode);
  }
}
