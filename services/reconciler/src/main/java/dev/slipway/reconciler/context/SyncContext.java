package dev.slipway.reconciler.context;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.Health;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.health.VolumeClaims;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.kube.watch.KindWatch;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.canary.model.CanaryAttempt;
import dev.slipway.reconciler.plan.GeneratedValueMerge;
import dev.slipway.reconciler.plan.PlanCache;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.state.ApplicationProgress;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the steps of one run share: the inventory, and the cluster's clients and watches. */
public final class SyncContext {
  public final Run<ApplicationSpec, ?, ApplicationProgress> run;
  public final ClusterAccess.Granted access;
  public final RelatedApplications related;
  public final OwnerMark owner;
  public final Inventory inventory;
  public final ClusterView view;
  public final Subscriptions kinds;
  public final NeighbourRegistry.Registration neighbour;
  public final ObjectWriter writer;

  /** For writes: it acts as {@code spec.serviceAccountName}, if there is one. */
  public final KubeApi api;

  public final ApplicationClient client;

  private final ClusterViews views;
  private boolean valuesLost;
  private Set<ObjectId> trafficObjects = Set.of();
  private Set<ObjectId> canary = Set.of();

  public SyncContext(
      Run<ApplicationSpec, ?, ApplicationProgress> run,
      NeighbourRegistry.Registration neighbour,
      Inventory inventory,
      ClusterViews views,
      ClusterAccess.Granted access) {
    this.run = run;
    this.access = access;
    this.related = new RelatedApplications(run, run.spec());
    this.neighbour = neighbour;
    this.owner = neighbour.owner;
    this.inventory = inventory;
    this.views = views;
    this.view = access.viewIn(views);
    this.kinds = new Subscriptions(view, owner.uid(), neighbour::wake);
    this.client = new ApplicationClient(view, run.spec());
    this.api = client.api;
    this.writer = client.writer;
  }

  /** The plan of a rendering, with the generated values that the cluster has. */
  public SyncPlan plan(PlanCache plans, Rendering rendering) {
    boolean inherited = inventory.inherits(rendering);
    SyncPlan made =
        plans.of(
            rendering,
            manifest -> watchOf(manifest).map(watch -> watch.type().namespaced()),
            known -> !GeneratedValueMerge.mayBeRestored(known, client::read),
            plan -> {
              GeneratedValueMerge kept =
                  GeneratedValueMerge.of(
                      plan,
                      rendering.chart(),
                      inventory::find,
                      inventory.revisions.renewed(),
                      item -> canaryOf(item, rendering).orElseGet(() -> client.read(item)),
                      inherited);
              inventory.revisions.notice(kept.notices());
              return kept.plan();
            });
    return client.secrets.add(rendering, made);
  }

  /** The canary's copy, which alone has a revision's new checksums and keys until promotion. */
  private Optional<JsonNode> canaryOf(SyncPlan.Item item, Rendering rendering) {

    CanaryAttempt attempt = inventory.tracker.canaries().attempt();
    if (attempt == null || !attempt.revision().is(rendering)) {
      return Optional.empty();
    }
    JsonNode live =
        client.read(new SyncPlan.Item(attempt.names().copyOf(item.id()), item.manifest()));
    boolean current =
        item.id().isSecretOrConfigMap()
            || Manifest.sameRendering(item.manifest().digest(), OwnerMark.manifestDigest(live));
    return Optional.of(live).filter(copy -> current && copy.isObject());
  }

  /** For the rest of the run, blocks writes that would replace a lost generated value. */
  public void holdLostValues() {
    valuesLost = true;
  }

  /** A canary's copy of a Secret waits too, or its promotion would bring in the new value. */
  public boolean waitsForLostValue(SyncPlan.Item item) {
    return valuesLost
        && (!item.issues().lost().isEmpty()
            || (canary.contains(item.id()) && item.manifest().holdsGenerated()));
  }

  /** The data that a write would destroy, unless that is approved. This uses up the approval. */
  public Optional<WriteLoss> unapprovedLoss(DesiredObject wanted) {
    return client
        .lostBy(wanted, inventory.find(wanted.id()))
        .filter(loss -> !inventory.tracker.spendApproval(loss.lineFor(wanted.id().ref().key())));
  }

  /** Empty if the cluster does not serve the object's kind, or Slipway may not list it. */
  public Optional<KindWatch> watchOf(Manifest manifest) {
    String namespace =
        manifest.namespace().isEmpty() ? run.spec().targetNamespace() : manifest.namespace();
    return kinds.of(manifest.apiVersion(), manifest.kind(), namespace)
            instanceof Subscriptions.Watched kind
        ? Optional.of(kind.watch())
        : Optional.empty();
  }

  /** Reads an object from the API server, with the permissions of the watches. */
  public Optional<ObjectNode> read(ResourceType type, ObjectId id) {
    return view.api().find(type.path(id));
  }

  /** Stores the inventory before a write that a restarted process must know of. */
  public void recordIntent() {
    inventory.recordIntent(run);
  }

  /** An object's health, counting as healthy what a sync should not wait for. */
  public Health healthOf(ObjectId id, LiveObject live) {
    if (live.task() == TaskState.SUCCEEDED || live.options().contains(SyncOption.NO_HEALTH)) {
      return Health.HEALTHY;
    }
    return id.isVolumeClaim()
            && !live.health().healthy()
            && VolumeClaims.awaitsConsumer(view.api(), id)
        ? new Health(Health.State.HEALTHY, "it is bound when a Pod first uses it")
        : client.secrets.masked(live.health());
  }

  /** The data that deleting an object would destroy, if any. */
  public Optional<String> lostWith(ObjectId id, LiveObject live, boolean generated) {
    return client.data.lostWith(id, live.uid(), live.holds(), generated);
  }

  /**
   * Marks the canary's objects, and the stable ones that split its traffic. Neither waits for a
   * wave.
   */
  public void markTrafficObjects(List<SyncPlan.Item> stableItems, List<SyncPlan.Item> canaryItems) {
    trafficObjects = stableItems.stream().map(SyncPlan.Item::id).collect(toSet());
    canary = canaryItems.stream().map(SyncPlan.Item::id).collect(toSet());
  }

  public boolean movesTraffic(ObjectId id) {
    return trafficObjects.contains(id) || canary.contains(id);
  }

  /** Pointers to the fields of an object that keep their live value. */
  public List<String> ignored(ObjectId id) {
    return ignored(id, false);
  }

  /** {@code autoscaled} says that the plan has an autoscaler for it, maybe not applied yet. */
  public List<String> ignored(ObjectId id, boolean autoscaled) {
    if (canary.contains(id)) {
      return List.of();
    }
    return IgnoredFields.of(
        id,
        run.spec().ignoreDifferences(),
        IgnoredFields.mayBeScaled(id) && (autoscaled || autoscaled(id)));
  }

  // If autoscalers cannot be listed, the last known answer is used.
  private boolean autoscaled(ObjectId id) {
    return kinds.of(
                ResourceType.AUTOSCALER.apiVersion(),
                ResourceType.AUTOSCALER.kind(),
                id.namespace())
            instanceof Subscriptions.Watched autoscalers
        ? autoscalers.watch().scales(id)
        : inventory.tracker.ignored(id).contains(IgnoredFields.REPLICAS);
  }

  /**
   * Makes a call for each item, side by side. A call that fails is that item's failure; once the
   * cluster is lost or the run is superseded, no further call starts.
   *
   * @throws ApiFailure if the cluster was lost
   * @throws Superseded if calls were left out for a newer generation
   */
  public <T> void callEach(List<T> items, Consumer<T> call, BiConsumer<T, ApiFailure> onFailure) {
    AtomicReference<RuntimeException> stop = new AtomicReference<>();
    views.sideBySide(
        items,
        item -> {
          if (run.superseded()) {
            stop.compareAndSet(null, new Superseded());
          }
          if (stop.get() != null) {
            return;
          }
          try {
            call.accept(item);
          } catch (ApiFailure failure) {
            onFailure.accept(item, failure);
            if (failure.concernsWholeCluster()) {
              stop.compareAndSet(null, failure);
            }
          }
        });
    RuntimeException cause = stop.get();
    if (cause != null) {
      throw cause;
    }
  }

  /** The spec has changed, or another instance has taken the Application over. */
  public static final class Superseded extends RuntimeException {}
}
