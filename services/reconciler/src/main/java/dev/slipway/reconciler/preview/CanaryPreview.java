package dev.slipway.reconciler.preview;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.reconciler.canary.CandidateRevision;
import dev.slipway.reconciler.canary.StableRevision;
import dev.slipway.reconciler.canary.model.AttemptProgress;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.canary.model.CanaryNames;
import dev.slipway.reconciler.canary.model.CanaryProgress;
import dev.slipway.reconciler.canary.model.CanaryRoute;
import dev.slipway.reconciler.canary.model.ReplicaSplit;
import dev.slipway.reconciler.canary.model.RevisionDiff;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Tells which of a revision's changes wait for a canary, and which objects come and go with one.
 */
final class CanaryPreview {
  private static final String TEMPORARY = "it is the canary's, and goes when its Rollout ends";

  private final PreviewContext context;
  private final Inventory inventory;
  private final CanaryProgress state;
  private final Rendering head;
  private final SyncPlan plan;

  CanaryPreview(PreviewContext context, Inventory inventory, Rendering head, SyncPlan plan) {
    this.context = context;
    this.inventory = inventory;
    this.state = inventory.tracker.canaries();
    this.head = head;
    this.plan = plan;
  }

  /** Whether the object is a canary's copy, to which no prune rule applies. */
  boolean isCanary(OwnedObject owned) {
    return state.attempt() != null && state.attempt().names().made(owned.id());
  }

  /**
   * Amends the changes that a sync with no canary would make.
   *
   * @param planOf renders an earlier revision
   */
  List<Change> amend(
      List<Change> changes, ClusterView view, Function<SourceRevision, SyncPlan> planOf) {
    List<Change> amended = new ArrayList<>();
    ApplicationProgress.Rollback rollback = inventory.tracker.rollback();
    boolean gated =
        context.spec().promotion() != null
            && (rollback == null || !rollback.to().equals(head.revision()));
    Optional<SourceRevision> stable =
        gated
            ? StableRevision.of(inventory, context.spec(), head).filter(base -> !base.is(head))
            : Optional.empty();
    CanaryNames next =
        CanaryNames.of(context.key().name(), context.metadata().uid(), state.attempts() + 1);
    CandidateRevision candidate =
        stable
            .map(
                base -> CandidateRevision.Inputs.of(planOf.apply(base), plan, next, context.spec()))
            .map(inputs -> CandidateRevision.of(inputs, inventory, view))
            .filter(found -> found.diff().needsCanary())
            .orElse(null);
    boolean rejected = state.rejected() != null && state.rejected().is(head);
    if (candidate == null) {
      amended.addAll(changes);
    } else if (rejected) {
      String why = "its revision was rolled back; slipway retry tries it again";
      amended.addAll(held(changes, candidate, Set.of(), why));
    } else if (candidate.fault().isPresent()) {
      amended.addAll(held(changes, candidate, Set.of(), candidate.fault().get().message()));
    } else if (!running() && changes.stream().anyMatch(change -> change.impact() == Impact.FAIL)) {
      amended.addAll(held(changes, candidate, Set.of(), "the cluster would refuse its revision"));
    } else {
      amended.addAll(running() ? List.of() : creations(candidate, next));
      amended.addAll(held(changes, candidate, ahead(candidate), "it waits for the canary to pass"));
    }
    String when = running() ? TEMPORARY : "its canary is withdrawn";
    inventory.all().stream()
        .filter(this::isCanary)
        .forEach(owned -> amended.add(new Change(owned.id().ref(), Impact.DELETE, when, null)));
    return amended;
  }

  /** Whether this same revision has a running canary. */
  private boolean running() {
    CanaryAttempt attempt = state.attempt();
    return attempt != null
        && attempt.progress().phase() == AttemptProgress.Phase.RUNNING
        && attempt.revision().is(head)
        && attempt.settings().equals(context.spec().promotion());
  }

  private Set<ApplyRef> ahead(CandidateRevision candidate) {
    Stream<Item> hooks =
        plan.hooks().stream()
            .filter(item -> item.isDue(Hook.Phase.PRE_SYNC, Hook.Occasion.UPGRADE));
    return Stream.concat(candidate.added().stream(), hooks)
        .map(item -> item.id().ref())
        .collect(toSet());
  }

  private List<Change> held(
      List<Change> changes, CandidateRevision candidate, Set<ApplyRef> ahead, String why) {
    SyncPlan stable = candidate.diff().stable();
    // A difference in an object that both revisions declare alike is drift, which is healed now.
    Set<ApplyRef> waiting =
        Stream.concat(plan.ids().stream(), stable.ids().stream())
            .filter(
                id ->
                    plan.object(id).isEmpty()
                        || movesTraffic(id)
                        || !declared(plan, id).equals(declared(stable, id)))
            .map(ObjectId::ref)
            .filter(ref -> !ahead.contains(ref))
            .collect(toSet());
    return changes.stream()
        .map(each -> waiting.contains(each.ref()) ? held(each, why) : each)
        .toList();
  }

  private static Change held(Change change, String why) {
    String detail = why + " (" + change.impact().wireName() + ")";
    return change.impact() == Impact.FAIL || change.impact() == Impact.HELD
        ? change
        : new Change(change.ref(), Impact.HELD, detail, change.diff());
  }

  private boolean movesTraffic(ObjectId id) {
    CanaryAttempt attempt = state.attempt();
    return attempt != null
        && running()
        && ((attempt.route() != null && attempt.route().id().equals(id))
            || (ReplicaSplit.shrinksStable(attempt.progress().carried())
                && attempt.workloads().stream().anyMatch(workload -> workload.id().equals(id))));
  }

  private static Optional<String> declared(SyncPlan plan, ObjectId id) {
    return plan.object(id).map(item -> item.manifest().json());
  }

  private static List<Change> creations(CandidateRevision candidate, CanaryNames names) {
    Stream<Change> made =
        Stream.concat(
                candidate.manifests().supportingObjects().stream().map(Item::id),
                candidate.diff().changed().stream().map(change -> names.copyOf(change.id())))
            .map(id -> new Change(id.ref(), Impact.CREATE, TEMPORARY, null));
    RevisionDiff revisions = candidate.diff();
    String why = "it sends traffic to the canary until its Rollout ends";
    Stream<Change> route =
        candidate.manifests().route().stream()
            .map(CanaryRoute::id)
            .filter(
                id -> declared(revisions.stable(), id).equals(declared(revisions.candidate(), id)))
            .map(id -> new Change(id.ref(), Impact.UPDATE, why, null));
    return Stream.concat(made, route).toList();
  }
}
