package dev.slipway.reconciler.prune;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome.Reason;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.run.Account;
import dev.slipway.reconciler.run.Neighbours;
import dev.slipway.reconciler.run.Pass;
import dev.slipway.reconciler.run.RunContext;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Lets go of the objects that another Application now declares, by taking this one's label off. The
 * other then adopts them in place.
 */
public final class Handover {
  /**
   * What is left for the prune.
   *
   * @param awaited an Application that may yet claim some of it
   * @param failures objects that are claimed and could not be let go
   */
  public record Rest(
      List<Owned> unclaimed, Neighbours.@Nullable Awaited awaited, List<String> failures) {}

  private final Pass pass;
  private final Account account;

  public Handover(Pass pass, Account account) {
    this.pass = pass;
    this.account = account;
  }

  /** For a deletion, which comes from no commit that a neighbour would have to read as well. */
  public Rest ofEverything(List<Owned> everything) {
    return run(everything, false);
  }

  public Rest ofUndeclared(List<Owned> undeclared) {
    return run(undeclared, true);
  }

  private Rest run(List<Owned> undeclared, boolean byCommit) {
    pass.neighbour.listen(!undeclared.isEmpty());
    if (undeclared.isEmpty()) {
      return new Rest(undeclared, null, List.of());
    }
    List<RunContext.Sibling> siblings = pass.context.siblings();
    // Asked first, so that an answer that comes meanwhile is among the claims.
    Neighbours.Awaited awaited =
        pass.neighbour.awaited(siblings, pass.inventory.round(), byCommit).orElse(null);
    Set<Owned> unclaimed = new LinkedHashSet<>(undeclared);
    List<String> failures = new CopyOnWriteArrayList<>();
    pass.neighbour
        .claims(siblings)
        .forEach(
            (heir, declared) -> {
              Map<Owned, KindWatch> moving = new LinkedHashMap<>();
              for (Owned owned : unclaimed) {
                if (declared.contains(owned.id())
                    && pass.kinds.ofAnyVersion(owned.apiVersion(), owned.id().kind())
                        instanceof Subscriptions.Watched kind) {
                  moving.put(owned, kind.watch());
                }
              }
              if (!moving.isEmpty()) {
                account.open();
                unclaimed.removeAll(moving.keySet());
                pass.callEach(
                    List.copyOf(moving.entrySet()),
                    move -> letGo(move.getKey().id(), move.getValue(), heir.owner),
                    (move, failure) -> {
                      account.failed(move.getKey().id(), failure.message(), failure.retryable());
                      failures.add(move.getKey().id() + ": " + failure.message());
                    });
                // What a chart's uninstall hook tears down now belongs to the heir.
                if (!byCommit) {
                  pass.inventory.journal.renderings.dropDeleteHooks(Hook.Phase.PRE_DELETE);
                  pass.inventory.journal.renderings.dropDeleteHooks(Hook.Phase.POST_DELETE);
                }
                heir.wake();
              }
            });
    return new Rest(List.copyOf(unclaimed), awaited, failures);
  }

  private void letGo(ObjectId id, KindWatch watch, OwnerMark heir) {
    ObjectNode live = pass.view.api().find(watch.type().path(id)).orElse(null);
    if (live != null && OwnerMark.of(live).is(pass.owner)) {
      ObjectNode patch = Json.object();
      ObjectNode metadata = patch.putObject("metadata");
      metadata.set("resourceVersion", live.at("/metadata/resourceVersion"));
      metadata.putObject("labels").putNull(OwnerMark.LABEL);
      pass.view.exclusively(
          id,
          () -> {
            pass.api.mergePatch(watch.type(), id, patch);
            watch.forget(id);
          });
    }
    account.released(id, Reason.FILTERED, "it has moved to the Application " + heir.name());
    pass.inventory.release(id);
  }
}
