package dev.slipway.reconciler.canary;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.canary.model.CanaryRoute;
import dev.slipway.reconciler.canary.model.ReplicaSplit;
import dev.slipway.reconciler.canary.model.StableDeployment;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.prune.OwnershipTransfer;
import dev.slipway.reconciler.prune.Pruner;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Removes a canary: first its traffic, then its objects. It works from the live objects, so no
 * source, dependency, wave or prune rule can block it. It publishes its own result.
 */
final class CanaryWithdrawal {
  private final SyncContext context;
  private final CanaryAttempt attempt;
  private final List<OwnedObject> made;
  private final List<StableDeployment> shrunk;
  private final ResultRecorder result;
  private final boolean withinTimeout;
  private final boolean unwanted;

  /** With {@code unwanted}, the canary is removed even if stable has no Pod to serve. */
  CanaryWithdrawal(SyncContext context, CanaryAttempt attempt, boolean unwanted, Instant now) {
    this.unwanted = unwanted;
    this.context = context;
    this.attempt = attempt;
    this.made =
        Pruner.undeclared(context.inventory, Set.of()).stream()
            .filter(owned -> attempt.names().made(owned.id()))
            .toList();
    this.shrunk =
        ReplicaSplit.shrinksStable(attempt.progress().wanted())
            ? attempt.workloads().stream().filter(StableDeployment::shrinks).toList()
            : List.of();
    this.withinTimeout = !attempt.progress().overdue(context.run.spec().sync().timeout(), now);
    List<ObjectId> objects =
        Stream.of(
                Stream.ofNullable(attempt.route()).map(CanaryRoute::id),
                shrunk.stream().map(StableDeployment::id),
                made.stream().map(OwnedObject::id))
            .flatMap(ids -> ids)
            .toList();
    this.result =
        context
            .run
            .plan(objects.stream().map(ObjectId::ref).toList())
            .atRevision(attempt.revision().id());
    result.publishOnlyWrites();
    result.triggeredBy("withdrawal");
  }

  /**
   * Returns what it still waits for.
   *
   * @param afterTrafficRequest is run when the cluster has been asked to return the traffic
   */
  Optional<String> run(Runnable afterTrafficRequest) {
    String why = "the run was cut short";
    try {
      Optional<String> traffic = returnTraffic();
      afterTrafficRequest.run();
      Optional<String> wait = traffic.or(this::delete);
      why = wait.orElse(why);
      return wait;
    } catch (ApiFailure failure) {
      why = failure.message();
      return Optional.of(why);
    } catch (SyncContext.Superseded e) {
      return Optional.of(why);
    } finally {
      result.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, why);
    }
  }

  private Optional<String> returnTraffic() {
    List<String> waits = new ArrayList<>();
    CanaryRoute route = attempt.route();
    if (route != null) {
      patchIfNeeded(route.type(), route.id(), live -> route.withoutCanary(live, attempt.names()))
          .flatMap(route::unseen)
          .filter(wait -> withinTimeout)
          .ifPresent(waits::add);
    }
    for (StableDeployment workload : shrunk) {
      // If an autoscaler has taken over, give it one replica: it does not scale up from zero.
      int size = LiveCanary.scaledByOthers(context, workload.id()) ? 1 : workload.size();
      patchIfNeeded(StableDeployment.TYPE, workload.id(), live -> atLeast(size, live))
          .map(ReplicaSplit.Pods::of)
          .filter(pods -> pods.available() < size)
          .filter(
              pods ->
                  withinTimeout || (pods.available() == 0 && !unwanted && canaryServes(workload)))
          .ifPresent(
              pods ->
                  waits.add(
                      "%s: %s of %s replicas are back"
                          .formatted(workload.id(), pods.available(), size)));
    }
    return waits.stream().findFirst();
  }

  private boolean canaryServes(StableDeployment workload) {
    return new LiveCanary(context, attempt).canaryServes(workload);
  }

  /** Returns the object as it is afterwards, if it is still this Application's. */
  private Optional<ObjectNode> patchIfNeeded(
      ResourceType type, ObjectId id, Function<JsonNode, Optional<ObjectNode>> patchFor) {
    try {
      ObjectNode live =
          context
              .read(type, id)
              .filter(found -> OwnerMark.of(found).is(context.owner))
              .orElse(null);
      if (live == null) {
        result.notAttempted(
            id.ref(), Outcome.Reason.FILTERED, "it is gone, or no longer this Application's");
        return Optional.empty();
      }
      Optional<ObjectNode> patch = patchFor.apply(live);
      if (patch.isPresent()) {
        result.publishAnyway();
        context.api.mergePatch(type, id, patch.get());
      }
      result.applied(
          id.ref(),
          patch.isPresent() ? Outcome.Change.UPDATED : Outcome.Change.UNCHANGED,
          live.at("/metadata/uid").asText());
      return patch.isPresent() ? context.read(type, id) : Optional.of(live);
    } catch (ApiFailure failure) {
      result.failed(id.ref(), failure.message(), failure.retryable());
      throw failure.reworded(id + ": " + failure.message());
    }
  }

  private Optional<String> delete() {
    // They are Slipway's own copies, so deleting them needs no approval.
    context.inventory.tracker.approve(made.stream().map(owned -> owned.id().ref().key()).toList());
    Pruner.Findings left =
        new Pruner(context, result)
            .deleteAll(
                new OwnershipTransfer.Remainder(made, null, List.of()),
                context.run.spec().targetNamespace(),
                () -> true);
    if (!left.failures().isEmpty()) {
      result.publishAnyway();
    }
    return left.failures().stream()
        .findFirst()
        .or(
            () ->
                Optional.ofNullable(left.terminating()).map(id -> id + " is still being deleted"));
  }

  private static Optional<ObjectNode> atLeast(int size, JsonNode live) {
    ObjectNode patch = Json.object();
    patch.putObject("spec").put("replicas", size);
    return ReplicaSplit.Pods.of(live).wanted() < size ? Optional.of(patch) : Optional.empty();
  }
}
