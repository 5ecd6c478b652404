package dev.slipway.reconciler.preview;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.ObjectDiff;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.manifest.Hook;
import dev.slipway.reconciler.plan.KeptValues;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.prune.Containers;
import dev.slipway.reconciler.prune.PruneGuard;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.run.Neighbours;
import dev.slipway.reconciler.source.Installation;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.source.Sources;
import dev.slipway.reconciler.state.HookRun;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.state.Progress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells what a full sync, or the deletion, of an Application would do. It only reads and dry-runs.
 */
public final class Previewer {
  private static final Duration RENDER_LIMIT = Duration.ofMinutes(1);

  private final PreviewContext context;
  private final Inventory inventory;
  private final Sources sources;
  private final ClusterViews views;
  private final Neighbours neighbours;

  public Previewer(
      PreviewContext context, Sources sources, ClusterViews views, Neighbours neighbours) {
    this.context = context;
    this.inventory = new Inventory(context.progress().orElse(Progress.NONE));
    this.sources = sources;
    this.views = views;
    this.neighbours = neighbours;
  }

  public List<Change> run() {
    if (context.access() instanceof ClusterAccess.Denied denied) {
      return withoutCluster(denied);
    }
    ClusterView view = viewOf((ClusterAccess.Granted) context.access());
    ObjectPreview objects = new ObjectPreview(context, inventory, view);
    if (context.deleting()) {
      List<Change> changes =
          new ArrayList<>(removals(objects, Pruner.undeclared(inventory, Set.of()), null));
      Stream.of(Hook.Phase.PRE_DELETE, Hook.Phase.POST_DELETE)
          .filter(inventory.journal.renderings::hasDeleteHooks)
          .forEach(
              phase ->
                  changes.add(
                      new Change(
                          ApplyRef.of("Hooks", phase.toString()),
                          Impact.CREATE,
                          "the source's " + phase + " hooks run",
                          null)));
      return changes;
    }
    Rendering rendering = render();
    Plan plan = plan(rendering, objects);
    CanaryPreview canary = new CanaryPreview(context, inventory, rendering, plan);
    List<Change> changes = new ArrayList<>(hooks(objects, plan, rendering, Hook.Phase.PRE_SYNC));
    changes.addAll(each(plan.items(), item -> objects.ofDeclared(item, plan)).values());
    changes.addAll(hooks(objects, plan, rendering, Hook.Phase.POST_SYNC));
    List<Owned> undeclared =
        Pruner.undeclared(inventory, plan.ids()).stream()
            .filter(owned -> !canary.isCanary(owned))
            .toList();
    changes.addAll(removals(objects, undeclared, plan));
    return canary.amend(
        changes, view, stable -> plan(render(stable.in(context.spec()), stable.id()), objects));
  }

  private ClusterView viewOf(ClusterAccess.Granted access) {
    return views.of(access.cluster().toString(), access.client());
  }

  private Plan plan(Rendering rendering, ObjectPreview objects) {
    Plan plan =
        Plan.of(
            rendering,
            manifest ->
                objects
                    .typeOf(manifest.apiVersion(), manifest.kind())
                    .map(ResourceType::namespaced));
    KeptValues kept =
        KeptValues.of(
            plan,
            rendering.chart(),
            inventory::find,
            inventory.journal.renderings.renewed(),
            objects.client::read,
            inventory.inherits(rendering));
    return objects.client.secrets.add(rendering, kept.plan());
  }

  /** An Application may come in one request with its cluster. */
  private List<Change> withoutCluster(ClusterAccess.Denied denied) {
    if (!inventory.all().isEmpty()) {
      throw new IllegalStateException(denied.message());
    }
    return context.deleting()
        ? List.of()
        : Plan.withoutCluster(render()).items().stream()
            .map(
                item ->
                    new Change(
                        item.id().ref(),
                        Impact.CREATE,
                        "once the cluster can be reached",
                        ObjectDiff.between(null, item.manifest().tree(), List.of())))
            .toList();
  }

  private Rendering render() {
    Rendering head = render(context.spec(), null);
    Progress.Rollback rollback = inventory.journal.rollback();
    return rollback != null && rollback.standsFor(head)
        ? render(context.spec(), rollback.to())
        : head;
  }

  private Rendering render(ApplicationSpec spec, @Nullable String revision) {
    return Threads.resultOf(
        sources.render(
            context.key(),
            spec,
            context.access(),
            inventory.journal.renderings.installation(),
            revision),
        RENDER_LIMIT,
        "the source");
  }

  private List<Change> hooks(
      ObjectPreview objects, Plan plan, Rendering rendering, Hook.Phase phase) {
    boolean sameRevision = inventory.journal.renderings.isOf(rendering);
    boolean installed =
        !inventory.journal.renderings.installation().installedAs().equals(Installation.NOT_YET)
            || (rendering.chart() != null && rendering.chart().upgrade());
    Hook.Occasion occasion =
        sameRevision
            ? inventory.journal.renderings.occasion()
            : installed ? Hook.Occasion.UPGRADE : Hook.Occasion.INSTALL;
    return plan.hooks().stream()
        .filter(item -> item.isDue(phase, occasion))
        .filter(
            item ->
                !sameRevision
                    || inventory
                        .journal
                        .hook(item.id(), phase)
                        .filter(run -> run.state() != HookRun.State.FAILED)
                        .isEmpty())
        .flatMap(item -> objects.ofHook(item, phase).stream())
        .toList();
  }

  /** {@code plan} is null for a deletion. */
  private List<Change> removals(
      ObjectPreview objects, List<Owned> undeclared, @Nullable Plan plan) {
    List<Change> changes = new ArrayList<>();
    Map<Neighbours.Member, Set<ObjectId>> claims = neighbours.claims(context.siblings());
    Containers containers = new Containers(plan, context.spec().targetNamespace(), claims.values());
    Map<Owned, ObjectNode> leaving = new LinkedHashMap<>();
    each(undeclared, objects::ifStillOurs)
        .forEach(
            (owned, live) -> {
              ObjectId id = owned.id();
              Optional<Neighbours.Member> heir =
                  claims.entrySet().stream()
                      .filter(claim -> claim.getValue().contains(id))
                      .map(Map.Entry::getKey)
                      .findFirst();
              if (heir.isPresent()) {
                changes.add(
                    new Change(
                        id.ref(),
                        Impact.UPDATE,
                        "it moves to the Application " + heir.get().owner.name(),
                        null));
              } else if (SyncOption.KEEP.isIn(live)) {
                objects.typeOf(owned).ifPresent(type -> containers.keep(id, type));
              } else {
                leaving.put(owned, live);
              }
            });
    leaving.keySet().removeIf(owned -> containers.mustStay(owned.id()));
    Map<ObjectId, String> stakes = new HashMap<>();
    leaving.forEach(
        (owned, live) ->
            objects
                .client
                .data
                .lostWith(live, owned.generated())
                .ifPresent(lost -> stakes.put(owned.id(), lost)));
    String hold = hold(List.copyOf(leaving.keySet()), stakes, plan).orElse(null);
    leaving.forEach(
        (owned, live) ->
            changes.add(
                new Change(
                    owned.id().ref(),
                    hold == null ? Impact.DELETE : Impact.HELD,
                    hold,
                    owned.generated() && !owned.id().isSecret()
                        ? null
                        : ObjectDiff.between(live, null, List.of()))));
    return changes;
  }

  private Optional<String> hold(
      List<Owned> leaving, Map<ObjectId, String> stakes, @Nullable Plan plan) {
    ApplicationSpec.Sync policy = context.spec().sync();
    if (plan != null && !policy.prune()) {
      return Optional.of("it is no longer declared, and sync.prune is false");
    }
    Optional<HeldPlan> held =
        plan == null
            ? PruneGuard.onDeletion(leaving, stakes)
            : PruneGuard.onPrune(
                leaving,
                plan.items().stream().map(this::afterTheSync).toList(),
                policy.pruneLimit(),
                stakes);
    return held.map(guard -> "its deletion waits for approval. " + guard.summary());
  }

  private Owned afterTheSync(Item item) {
    return requireNonNullElse(
        inventory.find(item.id()), Owned.intended(item, inventory.round().number() + 1));
  }

  /** Asks about the subjects side by side, and keeps their order. */
  private <S, A> Map<S, A> each(List<S> subjects, Function<S, Optional<A>> question) {
    Map<S, A> answers = new ConcurrentHashMap<>();
    try {
      views.sideBySide(
          subjects,
          subject -> question.apply(subject).ifPresent(answer -> answers.put(subject, answer)));
    } catch (CompletionException e) {
      throw e.getCause() instanceof ApiFailure failure ? failure : e;
    }
    Map<S, A> ordered = new LinkedHashMap<>();
    subjects.forEach(
        subject ->
            Optional.ofNullable(answers.get(subject))
                .ifPresent(answer -> ordered.put(subject, answer)));
    return ordered;
  }
}
