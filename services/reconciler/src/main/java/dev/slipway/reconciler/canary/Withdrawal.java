package dev.slipway.reconciler.canary;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.Route;
import dev.slipway.reconciler.canary.model.Track;
import dev.slipway.reconciler.canary.model.Workload;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.prune.Handover;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Pass;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Takes a canary away: first its traffic, then its objects. It goes by the live objects and needs
 * no source, and no dependency, wave or prune rule holds it up. It has a result of its own.
 */
final class Withdrawal {
  private final Pass pass;
  private final Attempt attempt;
  private final List<Owned> made;
  private final List<Workload> shrunk;
  private final Account account;
  private final boolean patient;
  private final boolean dismissed;

  /** With {@code dismissed}, a person wants no canary any more, even if nothing else serves. */
  Withdrawal(Pass pass, Attempt attempt, boolean dismissed, Instant now) {
    this.dismissed = dismissed;
    this.pass = pass;
    this.attempt = attempt;
    this.made =
        Pruner.undeclared(pass.inventory, Set.of()).stream()
            .filter(owned -> attempt.names().made(owned.id()))
            .toList();
    this.shrunk =
        Track.shrinksStable(attempt.course().wanted())
            ? attempt.workloads().stream().filter(Workload::shrinks).toList()
            : List.of();
    this.patient = !attempt.course().overdue(pass.context.spec().sync().timeout(), now);
    List<ObjectId> objects =
        Stream.of(
                Stream.ofNullable(attempt.route()).map(Route::id),
                shrunk.stream().map(Workload::id),
                made.stream().map(Owned::id))
            .flatMap(ids -> ids)
            .toList();
    this.account = new Account(pass.context, objects, attempt.revision().id());
    account.because("withdrawal");
  }

  /**
   * Returns what it still waits for.
   *
   * @param onceAsked is run when the cluster has been asked to return the traffic
   */
  Optional<String> run(Runnable onceAsked) {
    String why = "the run was cut short";
    try {
      Optional<String> traffic = returnTraffic();
      onceAsked.run();
      Optional<String> wait = traffic.or(this::delete);
      why = wait.orElse(why);
      return wait;
    } catch (ApiFailure failure) {
      why = failure.message();
      return Optional.of(why);
    } catch (Pass.Superseded e) {
      return Optional.of(why);
    } finally {
      account.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, why);
      account.close();
    }
  }

  private Optional<String> returnTraffic() {
    List<String> waits = new ArrayList<>();
    Route route = attempt.route();
    if (route != null) {
      mend(route.type(), route.id(), live -> route.withoutCanary(live, attempt.names()))
          .flatMap(route::unseen)
          .filter(wait -> patient)
          .ifPresent(waits::add);
    }
    for (Workload workload : shrunk) {
      // An autoscaler that has come meanwhile has the say, but does not scale up from none.
      int size = CanaryPass.scaledByOthers(pass, workload.id()) ? 1 : workload.size();
      mend(Workload.TYPE, workload.id(), live -> atLeast(size, live))
          .map(Track.Pods::of)
          .filter(pods -> pods.available() < size)
          .filter(
              pods -> patient || (pods.available() == 0 && !dismissed && canaryServes(workload)))
          .ifPresent(
              pods ->
                  waits.add(
                      "%s: %s of %s replicas are back"
                          .formatted(workload.id(), pods.available(), size)));
    }
    return waits.stream().findFirst();
  }

  private boolean canaryServes(Workload workload) {
    return new CanaryPass(pass, attempt).canaryServes(workload);
  }

  /** Returns the object as it is afterwards, if it is still this Application's. */
  private Optional<ObjectNode> mend(
      ResourceType type, ObjectId id, Function<JsonNode, Optional<ObjectNode>> patchFor) {
    try {
      ObjectNode live =
          pass.view
              .api()
              .find(type.path(id))
              .filter(found -> OwnerMark.of(found).is(pass.owner))
              .orElse(null);
      if (live == null) {
        account.notAttempted(
            id, Outcome.Reason.FILTERED, "it is gone, or no longer this Application's");
        return Optional.empty();
      }
      Optional<ObjectNode> patch = patchFor.apply(live);
      if (patch.isPresent()) {
        account.open();
        pass.api.mergePatch(type, id, patch.get());
      }
      account.applied(
          id,
          patch.isPresent() ? Outcome.Change.UPDATED : Outcome.Change.UNCHANGED,
          live.at("/metadata/uid").asText());
      return patch.isPresent() ? pass.view.api().find(type.path(id)) : Optional.of(live);
    } catch (ApiFailure failure) {
      account.failed(id, failure.message(), failure.retryable());
      throw failure.reworded(id + ": " + failure.message());
    }
  }

  private Optional<String> delete() {
    // They are copies that Slipway made, whatever their originals ask for.
    pass.inventory.journal.approve(made.stream().map(owned -> owned.id().ref().key()).toList());
    Pruner.Findings left =
        new Pruner(pass, account)
            .deleteAll(
                new Handover.Rest(made, null, List.of()),
                pass.context.spec().targetNamespace(),
                () -> true);
    return left.failures().stream()
        .findFirst()
        .or(() -> Optional.ofNullable(left.lingering()).map(id -> id + " is still being deleted"));
  }

  private static Optional<ObjectNode> atLeast(int size, JsonNode live) {
    ObjectNode patch = Json.object();
    patch.putObject("spec").put("replicas", size);
    return Track.Pods.of(live).wanted() < size ? Optional.of(patch) : Optional.empty();
  }
}
