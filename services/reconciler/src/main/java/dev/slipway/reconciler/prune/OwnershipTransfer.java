package dev.slipway.reconciler.prune;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.context.NeighbourRegistry;
import dev.slipway.reconciler.context.RelatedApplications;
import dev.slipway.reconciler.context.SyncContext;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.state.RevisionHistory;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Gives up the objects that another Application now declares, by removing this one's label. The
 * other then adopts them in place.
 */
public record OwnershipTransfer(SyncContext context, ResultRecorder result) {
  /**
   * What is left for the prune.
   *
   * @param awaited an Application that may yet claim some of it
   * @param failures objects that are claimed, and whose label could not be removed
   */
  public record Remainder(
      List<OwnedObject> unclaimed,
      NeighbourRegistry.@Nullable Awaited awaited,
      List<String> failures) {}

  /** For a deletion. It comes from no commit, so neighbours need not fetch first. */
  public Remainder ofEverything(List<OwnedObject> everything) {
    return run(everything, false);
  }

  public Remainder ofUndeclared(List<OwnedObject> undeclared) {
    return run(undeclared, true);
  }

  private Remainder run(List<OwnedObject> undeclared, boolean byCommit) {
    context.neighbour.listen(!undeclared.isEmpty());
    if (undeclared.isEmpty()) {
      return new Remainder(undeclared, null, List.of());
    }
    List<RelatedApplications.Sibling> siblings = context.related.siblings();
    // Ask before reading the claims, so that an answer that comes in between is not missed.
    NeighbourRegistry.Awaited awaited =
        context.neighbour.awaited(siblings, context.inventory.round(), byCommit).orElse(null);
    Set<OwnedObject> unclaimed = new LinkedHashSet<>(undeclared);
    List<String> failures = new CopyOnWriteArrayList<>();
    context
        .neighbour
        .claims(siblings)
        .forEach(
            (newOwner, declared) -> {
              Map<OwnedObject, KindWatch> moving = new LinkedHashMap<>();
              for (OwnedObject owned : unclaimed) {
                if (declared.contains(owned.id())
                    && context.kinds.ofAnyVersion(owned.apiVersion(), owned.id())
                        instanceof Subscriptions.Watched kind) {
                  moving.put(owned, kind.watch());
                }
              }
              if (!moving.isEmpty()) {
                unclaimed.removeAll(moving.keySet());
                context.callEach(
                    List.copyOf(moving.entrySet()),
                    move -> removeLabel(move.getKey().id(), move.getValue(), newOwner.owner),
                    (move, failure) -> {
                      result.failed(
                          move.getKey().id().ref(), failure.message(), failure.retryable());
                      failures.add(move.getKey().id() + ": " + failure.message());
                    });
                // A chart's uninstall hooks would tear down what the new owner now uses.
                if (!byCommit) {
                  RevisionHistory revisions = context.inventory.revisions;
                  revisions.deleteHooks().forEach(revisions::dropDeleteHooks);
                }
                newOwner.wake();
              }
            });
    return new Remainder(List.copyOf(unclaimed), awaited, failures);
  }

  private void removeLabel(ObjectId id, KindWatch watch, OwnerMark newOwner) {
    ObjectNode live = context.read(watch.type(), id).orElse(null);
    if (live != null && OwnerMark.of(live).is(context.owner)) {
      ObjectNode patch = Json.object();
      ObjectNode metadata = patch.putObject("metadata");
      metadata.set("resourceVersion", live.at("/metadata/resourceVersion"));
      metadata.putObject("labels").putNull(OwnerMark.LABEL);
      context.view.exclusively(
          id,
          () -> {
            context.api.mergePatch(watch.type(), id, patch);
            watch.forget(id);
          });
    }
    Pruner.release(
        context, result, id, Reason.FILTERED, "it has moved to the Application " + newOwner.name());
  }
}
