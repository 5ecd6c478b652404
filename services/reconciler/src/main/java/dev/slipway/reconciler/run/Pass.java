package dev.slipway.reconciler.run;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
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
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.plan.KeptValues;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plans;
import dev.slipway.reconciler.source.Rendering;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** What the steps of one run share. */
public final class Pass {
  public final RunContext context;
  public final OwnerMark owner;
  public final Inventory inventory;
  public final ClusterView view;
  public final Subscriptions kinds;
  public final Neighbours.Member neighbour;
  public final ObjectWriter writer;

  /** For writes: it acts as {@code spec.serviceAccountName}, if there is one. */
  public final KubeApi api;

  public final ApplicationClient client;

  private final ClusterViews views;
  private boolean valuesLost;
  private Set<ObjectId> steering = Set.of();
  private Set<ObjectId> canary = Set.of();

  public Pass(
      RunContext context,
      Neighbours.Member neighbour,
      Inventory inventory,
      ClusterViews views,
      ClusterAccess.Granted access) {
    this.context = context;
    this.neighbour = neighbour;
    this.owner = neighbour.owner;
    this.inventory = inventory;
    this.views = views;
    this.view = views.of(access.cluster().toString(), access.client());
    this.kinds = new Subscriptions(view, owner.uid(), neighbour::wake);
    this.client = new ApplicationClient(view, context.spec());
    this.api = client.api;
    this.writer = client.writer;
  }

  /** The plan of a rendering, with the generated values that the cluster has. */
  public Plan plan(Plans plans, Rendering rendering) {
    boolean inherited = inventory.inherits(rendering);
    Plan made =
        plans.of(
            rendering,
            manifest ->
                kinds.of(manifest.apiVersion(), manifest.kind())
                        instanceof Subscriptions.Watched kind
                    ? Optional.of(kind.watch().type().namespaced())
                    : Optional.empty(),
            known -> !KeptValues.mayBeBack(known, client::read),
            plan -> {
              KeptValues kept =
                  KeptValues.of(
                      plan,
                      rendering.chart(),
                      inventory::find,
                      inventory.journal.renderings.renewed(),
                      item -> canaryOf(item, rendering).orElseGet(() -> client.read(item)),
                      inherited);
              inventory.journal.renderings.notice(kept.notices());
              return kept.plan();
            });
    return client.secrets.add(rendering, made);
  }

  /** Until its promotion, only a revision's canary has its checksums and its new keys. */
  private Optional<JsonNode> canaryOf(Plan.Item item, Rendering rendering) {
    String stamp = Manifest.renderingIn(item.manifest().digest());
    return Optional.ofNullable(inventory.journal.canaries().attempt())
        .filter(attempt -> attempt.revision().is(rendering))
        .map(
            attempt -> client.read(new Plan.Item(attempt.names().twin(item.id()), item.manifest())))
        .filter(JsonNode::isObject)
        .filter(
            live ->
                item.id().isSecretOrConfigMap()
                    || Manifest.renderingIn(OwnerMark.manifestDigest(live)).equals(stamp));
  }

  /** From now on, this run writes nothing that stands in for a lost value. */
  public void holdLostValues() {
    valuesLost = true;
  }

  /** A canary's copy of a Secret counts too, or its promotion would bring the new value. */
  public boolean waitsForLostValue(Plan.Item item) {
    return valuesLost
        && (!item.caveats().lost().isEmpty()
            || (canary.contains(item.id()) && item.manifest().holdsGenerated()));
  }

  /** What a write would lose, unless that is approved. The approval is then spent. */
  public Optional<WriteLoss> unapprovedLoss(DesiredObject wanted) {
    return client
        .lostBy(wanted, inventory.find(wanted.id()))
        .filter(loss -> !inventory.journal.spendApproval(loss.lineFor(wanted.id().ref().key())));
  }

  /** Empty if it is not there, or its kind is not watched. */
  public Optional<LiveObject> find(Plan.Item item) {
    return kinds.of(item.manifest().apiVersion(), item.id().kind())
            instanceof Subscriptions.Watched kind
        ? kind.watch().find(item.id())
        : Optional.empty();
  }

  /** An object's health, as far as anything should wait for it. */
  public Health healthOf(ObjectId id, LiveObject live) {
    if (live.task() == TaskState.SUCCEEDED || live.options().contains(SyncOption.NO_HEALTH)) {
      return Health.HEALTHY;
    }
    return id.isVolumeClaim()
            && !live.health().healthy()
            && VolumeClaims.awaitsConsumer(view.api(), id)
        ? new Health(Health.State.HEALTHY, "it is bound when a Pod first uses it")
        : live.health();
  }

  /** What would go with an object; empty if nothing. */
  public Optional<String> lostWith(ObjectId id, LiveObject live, boolean generated) {
    return client.data.lostWith(id, live.uid(), live.holds(), generated);
  }

  /** Names the stable objects that share out a canary's traffic, and the canary's own. */
  public void steer(List<Plan.Item> stableItems, List<Plan.Item> canaryItems) {
    steering = stableItems.stream().map(Plan.Item::id).collect(toSet());
    canary = canaryItems.stream().map(Plan.Item::id).collect(toSet());
  }

  public boolean steers(ObjectId id) {
    return steering.contains(id) || canary.contains(id);
  }

  /** Pointers to the fields of an object that keep their live value. */
  public List<String> ignored(ObjectId id) {
    return ignored(id, false);
  }

  /** With {@code autoscaled}, an autoscaler is on its way. */
  public List<String> ignored(ObjectId id, boolean autoscaled) {
    if (canary.contains(id)) {
      return List.of();
    }
    return IgnoredFields.of(
        id,
        context.spec().ignoreDifferences(),
        IgnoredFields.mayBeScaled(id) && (autoscaled || autoscaled(id)));
  }

  // While autoscalers cannot be listed, what was last known stands.
  private boolean autoscaled(ObjectId id) {
    return kinds.of(ResourceType.AUTOSCALER.apiVersion(), ResourceType.AUTOSCALER.kind())
            instanceof Subscriptions.Watched autoscalers
        ? autoscalers.watch().scales(id)
        : inventory.journal.ignored(id).contains(IgnoredFields.REPLICAS);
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
          if (context.superseded()) {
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

  /** The Application has changed, or is in other hands. */
  public static final class Superseded extends RuntimeException {}
}
