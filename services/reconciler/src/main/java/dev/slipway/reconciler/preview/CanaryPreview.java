package dev.slipway.reconciler.preview;

import static java.util.stream.Collectors.toSet;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.reconciler.canary.Candidate;
import dev.slipway.reconciler.canary.StableRevision;
import dev.slipway.reconciler.canary.model.Attempt;
import dev.slipway.reconciler.canary.model.CanaryNotes;
import dev.slipway.reconciler.canary.model.Course;
import dev.slipway.reconciler.canary.model.Names;
import dev.slipway.reconciler.canary.model.Revision;
import dev.slipway.reconciler.canary.model.Track;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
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
  private final PreviewContext context;
  private final Inventory inventory;
  private final CanaryNotes notes;
  private final Rendering head;
  private final Plan plan;

  CanaryPreview(PreviewContext context, Inventory inventory, Rendering head, Plan plan) {
    this.context = context;
    this.inventory = inventory;
    this.notes = inventory.journal.canaries();
    this.head = head;
    this.plan = plan;
  }

  /** No prune rule counts or holds such an object. */
  boolean isCanary(Owned owned) {
    return notes.attempt() != null && notes.attempt().names().made(owned.id());
  }

  /**
   * Amends the changes that a sync with no canary would make.
   *
   * @param planOf renders an earlier revision
   */
  List<Change> amend(List<Change> changes, ClusterView view, Function<Revision, Plan> planOf) {
    List<Change> amended = new ArrayList<>();
    Progress.Rollback rollback = inventory.journal.rollback();
    boolean gated =
        context.spec().promotion() != null
            && (rollback == null || !rollback.to().equals(head.revision()));
    Optional<Revision> stable =
        gated
            ? StableRevision.of(inventory, context.spec(), head).filter(base -> !base.is(head))
            : Optional.empty();
    Names next = Names.of(context.key().name(), context.uid(), notes.attempts() + 1);
    Candidate candidate =
        stable
            .map(
                base ->
                    Candidate.of(
                        Candidate.Inputs.of(planOf.apply(base), plan, next, context.spec()),
                        inventory,
                        view))
            .filter(found -> found.comparison().needsCanary())
            .orElse(null);
    boolean rejected = notes.rejected() != null && notes.rejected().is(head);
    if (candidate == null) {
      amended.addAll(changes);
    } else if (rejected) {
      amended.addAll(
          held(
              changes,
              candidate,
              Set.of(),
              "its revision was rolled back; slipway retry tries it again"));
    } else if (candidate.fault().isPresent()) {
      amended.addAll(held(changes, candidate, Set.of(), candidate.fault().get().message()));
    } else if (!running() && changes.stream().anyMatch(change -> change.impact() == Impact.FAIL)) {
      amended.addAll(held(changes, candidate, Set.of(), "the cluster would refuse its revision"));
    } else {
      amended.addAll(running() ? List.of() : creations(candidate, next));
      amended.addAll(held(changes, candidate, ahead(candidate), "it waits for the canary to pass"));
    }
    String when =
        running()
            ? "it is the canary's, and goes when its Rollout ends"
            : "its canary is withdrawn";
    inventory.all().stream()
        .filter(this::isCanary)
        .forEach(owned -> amended.add(new Change(owned.id().ref(), Impact.DELETE, when, null)));
    return amended;
  }

  /** Whether this very revision has a canary that goes on. */
  private boolean running() {
    Attempt attempt = notes.attempt();
    return attempt != null
        && attempt.course().phase() == Course.Phase.RUNNING
        && attempt.revision().is(head)
        && attempt.settings().equals(context.spec().promotion());
  }

  private Set<ApplyRef> ahead(Candidate candidate) {
    Stream<Item> hooks =
        plan.hooks().stream()
            .filter(item -> item.isDue(Hook.Phase.PRE_SYNC, Hook.Occasion.UPGRADE));
    return Stream.concat(candidate.brought().stream(), hooks)
        .map(item -> item.id().ref())
        .collect(toSet());
  }

  private List<Change> held(
      List<Change> changes, Candidate candidate, Set<ApplyRef> ahead, String why) {
    Plan stable = candidate.comparison().stable();
    // A difference in an object that both revisions declare alike is drift, which is healed now.
    Set<ApplyRef> waiting =
        Stream.concat(plan.ids().stream(), stable.ids().stream())
            .filter(
                id ->
                    plan.object(id).isEmpty()
                        || steered(id)
                        || !declared(plan, id).equals(declared(stable, id)))
            .map(ObjectId::ref)
            .filter(ref -> !ahead.contains(ref))
            .collect(toSet());
    return changes.stream()
        .map(
            change ->
                waiting.contains(change.ref())
                        && change.impact() != Impact.FAIL
                        && change.impact() != Impact.HELD
                    ? new Change(
                        change.ref(),
                        Impact.HELD,
                        why + " (" + change.impact().wireName() + ")",
                        change.diff())
                    : change)
        .toList();
  }

  private boolean steered(ObjectId id) {
    Attempt attempt = notes.attempt();
    return attempt != null
        && running()
        && ((attempt.route() != null && attempt.route().id().equals(id))
            || (Track.shrinksStable(attempt.course().carried())
                && attempt.workloads().stream().anyMatch(workload -> workload.id().equals(id))));
  }

  private static Optional<String> declared(Plan plan, ObjectId id) {
    return plan.object(id).map(item -> item.manifest().json());
  }

  private static List<Change> creations(Candidate candidate, Names names) {
    Stream<Change> made =
        Stream.concat(
                candidate.blueprint().surroundings().stream().map(Item::id),
                candidate.comparison().changed().stream().map(change -> names.twin(change.id())))
            .map(
                id ->
                    new Change(
                        id.ref(),
                        Impact.CREATE,
                        "it is the canary's, and goes when its Rollout ends",
                        null));
    Stream<Change> route =
        candidate.blueprint().route().stream()
            .filter(
                found ->
                    declared(candidate.comparison().stable(), found.id())
                        .equals(declared(candidate.comparison().candidate(), found.id())))
            .map(
                found ->
                    new Change(
                        found.id().ref(),
                        Impact.UPDATE,
                        "it sends traffic to the canary until its Rollout ends",
                        null));
    return Stream.concat(made, route).toList();
  }
}
