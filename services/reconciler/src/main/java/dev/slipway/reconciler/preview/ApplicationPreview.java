package dev.slipway.reconciler.preview;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.ObjectDiff;
import dev.slipway.kube.data.DataGuard;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.Threads;
import dev.slipway.reconciler.context.NeighbourRegistry;
import dev.slipway.reconciler.plan.GeneratedValueMerge;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SecretMasker;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.prune.NamespacesAndCrdsInUse;
import dev.slipway.reconciler.prune.PruneGuard;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.render.ChartInstallState;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.SourceRenderer;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.HookRun;
import dev.slipway.reconciler.state.Inventory;
import dev.slipway.reconciler.sync.NamespaceLabels;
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
import org.jspecify.annotations.Nullable;

/**
 * Tells what a full sync, or the deletion, of an Application would do. It only reads and dry-runs.
 */
public final class ApplicationPreview {
  private static final Duration RENDER_LIMIT = Duration.ofMinutes(1);

  private final PreviewContext context;
  private final Inventory inventory;
  private final SourceRenderer sources;
  private final ClusterViews views;
  private final NeighbourRegistry neighbours;

  public ApplicationPreview(
      PreviewContext context,
      SourceRenderer sources,
      ClusterViews views,
      NeighbourRegistry neighbours) {
    this.context = context;
    this.inventory = new Inventory(context.progress().orElse(ApplicationProgress.NONE));
    this.sources = sources;
    this.views = views;
    this.neighbours = neighbours;
  }

  public List<Change> run() {
    if (context.access() instanceof ClusterAccess.Denied denied) {
      return withoutCluster(denied);
    }
    ClusterView view = ((ClusterAccess.Granted) context.access()).viewIn(views);
    ObjectPreview objects = new ObjectPreview(context, inventory, view);
    if (context.metadata().deleting()) {
      List<Change> changes =
          new ArrayList<>(removals(objects, Pruner.undeclared(inventory, Set.of()), null));
      for (Hook.Phase phase : inventory.revisions.deleteHooks()) {
        String detail = "the source's " + phase + " hooks run";
        changes.add(
            new Change(ApplyRef.of("Hooks", phase.toString()), Impact.CREATE, detail, null));
      }
      return changes;
    }
    Rendering rendering = render();
    SyncPlan plan = plan(rendering, objects);
    CanaryPreview canary = new CanaryPreview(context, inventory, rendering, plan);
    List<Change> changes = new ArrayList<>();
    NamespaceLabels labels = new NamespaceLabels(context.spec(), context.owner());
    if (labels.matter(inventory.tracker) && !plan.ids().contains(labels.id())) {
      labels.preview(objects.client.api).ifPresent(changes::add);
    }
    changes.addAll(hooks(objects, plan, rendering, Hook.Phase.PRE_SYNC));
    changes.addAll(hooks(objects, plan, rendering, Hook.Phase.SYNC));
    changes.addAll(each(plan.items(), item -> objects.ofDeclared(item, plan)).values());
    changes.addAll(hooks(objects, plan, rendering, Hook.Phase.POST_SYNC));
    List<OwnedObject> undeclared =
        Pruner.undeclared(inventory, plan.ids()).stream()
            .filter(owned -> !canary.isCanary(owned))
            .toList();
    changes.addAll(removals(objects, undeclared, plan));
    return canary.amend(
        changes, view, stable -> plan(render(stable.in(context.spec()), stable.id()), objects));
  }

  private SyncPlan plan(Rendering rendering, ObjectPreview objects) {
    SyncPlan plan =
        SyncPlan.of(
            rendering,
            manifest ->
                objects
                    .typeOf(manifest.apiVersion(), manifest.kind())
                    .map(ResourceType::namespaced));
    GeneratedValueMerge kept =
        GeneratedValueMerge.of(
            plan,
            rendering.chart(),
            inventory::find,
            inventory.revisions.renewed(),
            objects.client::read,
            inventory.inherits(rendering));
    return objects.client.secrets.add(rendering, kept.plan());
  }

  /** An Application may be in the same request as its cluster, which then does not exist yet. */
  private List<Change> withoutCluster(ClusterAccess.Denied denied) {
    if (!inventory.all().isEmpty()) {
      throw new IllegalStateException(denied.message());
    }
    if (context.metadata().deleting()) {
      return List.of();
    }
    Rendering rendering = render();
    SecretMasker secrets = new SecretMasker();
    return secrets.add(rendering, SyncPlan.withoutCluster(rendering)).items().stream()
        .map(item -> creation(item, secrets))
        .toList();
  }

  private static Change creation(Item item, SecretMasker secrets) {
    String diff = secrets.diff(item.manifest(), null, item.manifest().tree());
    return new Change(item.id().ref(), Impact.CREATE, "once the cluster can be reached", diff);
  }

  private Rendering render() {
    Rendering head = render(context.spec(), null);
    ApplicationProgress.Rollback rollback = inventory.tracker.rollback();
    return rollback != null && rollback.appliesTo(head)
        ? render(context.spec(), rollback.to())
        : head;
  }

  private Rendering render(ApplicationSpec spec, @Nullable String revision) {
    return Threads.resultOf(
        sources.render(
            context.key(),
            spec,
            context.access(),
            inventory.revisions.installation(),
            revision,
            context.askedAt()),
        RENDER_LIMIT,
        "the source");
  }

  private List<Change> hooks(
      ObjectPreview objects, SyncPlan plan, Rendering rendering, Hook.Phase phase) {
    boolean sameRevision = inventory.revisions.isOf(rendering);
    boolean installed =
        !inventory.revisions.installation().installedAs().equals(ChartInstallState.NOT_YET)
            || (rendering.chart() != null && rendering.chart().upgrade());
    Hook.Occasion occasion =
        sameRevision
            ? inventory.revisions.occasion()
            : installed ? Hook.Occasion.UPGRADE : Hook.Occasion.INSTALL;
    return plan.hooks().stream()
        .filter(item -> item.isDue(phase, occasion))
        .filter(item -> !sameRevision || !hasRun(item, phase))
        .flatMap(item -> objects.ofHook(item, phase).stream())
        .toList();
  }

  private boolean hasRun(Item hook, Hook.Phase phase) {
    Optional<HookRun> run = inventory.tracker.hook(hook.id(), phase);
    return run.isPresent() && run.get().state() != HookRun.State.FAILED;
  }

  /** {@code plan} is null for a deletion. */
  private List<Change> removals(
      ObjectPreview objects, List<OwnedObject> undeclared, @Nullable SyncPlan plan) {
    List<Change> changes = new ArrayList<>();
    Map<NeighbourRegistry.Registration, Set<ObjectId>> claims = claimsOn(undeclared);
    NamespacesAndCrdsInUse inUse =
        new NamespacesAndCrdsInUse(plan, context.spec().targetNamespace(), claims.values());
    Map<OwnedObject, ObjectNode> leaving = new LinkedHashMap<>();
    each(undeclared, objects::ifStillOurs)
        .forEach(
            (owned, live) -> {
              ObjectId id = owned.id();
              Optional<NeighbourRegistry.Registration> newOwner =
                  claims.entrySet().stream()
                      .filter(claim -> claim.getValue().contains(id))
                      .map(Map.Entry::getKey)
                      .findFirst();
              if (newOwner.isPresent()) {
                String detail = "it moves to the Application " + newOwner.get().owner.name();
                changes.add(new Change(id.ref(), Impact.UPDATE, detail, null));
              } else if (SyncOption.KEEP.isIn(live)) {
                objects.typeOf(owned).ifPresent(type -> inUse.keep(id, type));
              } else {
                leaving.put(owned, live);
              }
            });
    leaving.keySet().removeIf(owned -> inUse.mustStay(owned.id()));
    Map<ObjectId, String> dataAtRisk = new HashMap<>();
    DataGuard data = objects.client.data;
    leaving.forEach(
        (owned, live) ->
            data.lostWith(live, owned.generated())
                .ifPresent(lost -> dataAtRisk.put(owned.id(), lost)));
    String hold = hold(List.copyOf(leaving.keySet()), dataAtRisk, plan).orElse(null);
    Impact impact = hold == null ? Impact.DELETE : Impact.HELD;
    leaving.forEach(
        (owned, live) -> {
          // A diff masks a Secret's values, but not generated or substituted ones in other kinds.
          boolean hidden =
              (owned.generated() || Manifest.isSalted(owned.digest())) && !owned.id().isSecret();
          String diff = hidden ? null : ObjectDiff.between(live, null, List.of());
          changes.add(new Change(owned.id().ref(), impact, hold, diff));
        });
    return changes;
  }

  /**
   * Listing thousands of siblings for each Application of a request would take most of its time.
   */
  private Map<NeighbourRegistry.Registration, Set<ObjectId>> claimsOn(
      List<OwnedObject> undeclared) {
    List<ObjectId> ids = undeclared.stream().map(OwnedObject::id).toList();
    boolean concernsOthers =
        !ids.isEmpty()
            && (ids.stream().anyMatch(ObjectId::isNamespace)
                || neighbours.anyDeclares(ids, context.owner()));
    return concernsOthers ? neighbours.claims(context.related().siblings()) : Map.of();
  }

  private Optional<String> hold(
      List<OwnedObject> leaving, Map<ObjectId, String> dataAtRisk, @Nullable SyncPlan plan) {
    ApplicationSpec.Sync policy = context.spec().sync();
    if (plan != null && !policy.prune()) {
      return Optional.of("it is no longer declared, and sync.prune is false");
    }
    Optional<HeldPlan> held =
        plan == null
            ? PruneGuard.onDeletion(leaving, dataAtRisk)
            : PruneGuard.onPrune(
                leaving,
                plan.items().stream().map(this::afterTheSync).toList(),
                policy.pruneLimit(),
                dataAtRisk);
    return held.map(guard -> "its deletion waits for approval. " + guard.summary());
  }

  private OwnedObject afterTheSync(Item item) {
    return requireNonNullElse(
        inventory.find(item.id()), OwnedObject.intended(item, inventory.round().number() + 1));
  }

  /** Applies a function to the subjects in parallel, and keeps their order. */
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
