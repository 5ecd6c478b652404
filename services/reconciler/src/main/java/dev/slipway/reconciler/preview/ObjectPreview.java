package dev.slipway.reconciler.preview;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.model.Excerpts;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.reconciler.context.ApplicationClient;
import dev.slipway.reconciler.plan.GeneratedValueIssues;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.plan.SyncAction;
import dev.slipway.reconciler.plan.SyncPlan;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.render.manifest.Hook;
import dev.slipway.reconciler.state.Inventory;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a sync would do to single objects, as the API server tells it by dry runs. */
final class ObjectPreview {
  private static final int FIELDS_NAMED = 10;

  final ApplicationClient client;

  private final PreviewContext context;
  private final OwnerMark owner;
  private final Inventory inventory;
  private final ClusterView view;
  private final ObjectWriter writer;
  private final Map<String, Optional<ResourceType>> types = new ConcurrentHashMap<>();
  private final Map<String, Set<ObjectId>> autoscaled = new ConcurrentHashMap<>();

  ObjectPreview(PreviewContext context, Inventory inventory, ClusterView view) {
    this.context = context;
    this.owner = context.owner();
    this.inventory = inventory;
    this.view = view;
    this.client = new ApplicationClient(view, context.spec());
    this.writer = client.writer;
  }

  /** Shows the manifest itself, for an object that cannot be dry-run yet. */
  private Change asDeclared(Item item, @Nullable String detail) {
    return new Change(
        item.id().ref(), Impact.CREATE, detail, diff(item, null, item.manifest().tree()));
  }

  private String diff(Item item, @Nullable ObjectNode live, ObjectNode wanted) {
    return client.secrets.diff(item.manifest(), live, wanted);
  }

  Optional<ResourceType> typeOf(String apiVersion, String kind) {
    return types.computeIfAbsent(apiVersion + "/" + kind, unused -> view.typeOf(apiVersion, kind));
  }

  Optional<ResourceType> typeOf(OwnedObject owned) {
    return typeOf(owned.apiVersion(), owned.id().kind())
        .or(() -> view.typeInAnyVersion(owned.id()));
  }

  Optional<Change> ofDeclared(Item item, SyncPlan plan) {
    return withIssues(item, () -> change(item, plan));
  }

  /** For a hook that is due. */
  Optional<Change> ofHook(Item item, Hook.Phase phase) {
    Change run =
        new Change(item.id().ref(), Impact.CREATE, "it runs as a " + phase + " hook", null);
    return withIssues(
        item,
        () ->
            typeOf(item.manifest().apiVersion(), item.id().kind())
                .flatMap(type -> heldWrite(item.wanted(type, owner, List.of(), false, true)))
                .or(() -> Optional.of(run)));
  }

  private static Optional<Change> withIssues(Item item, Supplier<Optional<Change>> change) {
    GeneratedValueIssues issues = item.issues();
    if (!issues.lost().isEmpty()) {
      String lost = GeneratedValues.makeAnew(Excerpts.list(issues.lost(), FIELDS_NAMED));
      return Optional.of(held(item.id(), new WriteLoss(lost).asHold()));
    }
    return issues.leftOut().isEmpty()
        ? change.get()
        : Optional.of(GeneratedValues.withLeftOut(item.id().ref(), change.get(), issues.leftOut()));
  }

  private Optional<Change> heldWrite(DesiredObject wanted) {
    return client
        .lostBy(wanted, inventory.find(wanted.id()))
        .map(loss -> held(wanted.id(), loss.asHold()));
  }

  private static Change held(ObjectId id, String why) {
    return new Change(id.ref(), Impact.HELD, why, null);
  }

  private Optional<Change> change(Item item, SyncPlan plan) {
    ResourceType type = typeOf(item.manifest().apiVersion(), item.id().kind()).orElse(null);
    if (type == null) {
      return Optional.of(
          plan.definitionOf(item).isPresent()
              ? asDeclared(item, "once its CRD is served")
              : failing(item, item.unknownKind()));
    }
    OwnedObject owned = inventory.find(item.id());
    try {
      List<String> ignored = ignored(item.id(), plan);
      SyncAction action = actionByWatch(item, type, owned);
      if (action == SyncAction.LEAVE
          || action == SyncAction.ENDED
          || (action == SyncAction.NOTHING
              && ignored.containsAll(inventory.tracker.ignored(item.id())))) {
        return Optional.empty();
      }
      DesiredObject wanted =
          item.wanted(type, owner, ignored, owned == null || !owned.wasApplied(), true);
      ObjectNode live = writer.read(wanted).orElse(null);
      if (live != null
          && ObjectWriter.leavesAlone(item.manifest().options(), SyncOption.of(live))) {
        return Optional.empty();
      }
      return live == null ? Optional.of(creation(item, wanted)) : update(item, wanted, live);
    } catch (ApiFailure failure) {
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      return Optional.of(failing(item, failure.message()));
    }
  }

  Optional<ObjectNode> ifStillOurs(OwnedObject owned) {
    return typeOf(owned)
        .flatMap(type -> view.api().find(type.path(owned.id())))
        .filter(live -> OwnerMark.of(live).is(owner));
  }

  private SyncAction actionByWatch(Item item, ResourceType type, @Nullable OwnedObject owned) {
    LiveObject live = view.peek(type, item.id()).orElse(null);
    SyncAction.Situation situation =
        new SyncAction.Situation(
            owner, inventory.round().number(), true, true, false, context.related()::stillExists);
    return SyncAction.of(
        item.manifest(), owned, live, inventory.valuesMatch(item, live), situation);
  }

  private Change creation(Item item, DesiredObject wanted) {
    return ApiFailure.tolerating(ApiFailure::notFound, () -> writer.dryRun(wanted, null))
        .map(made -> new Change(wanted.id().ref(), Impact.CREATE, null, diff(item, null, made)))
        .orElseGet(() -> asDeclared(item, "once its namespace exists"));
  }

  private Optional<Change> update(Item item, DesiredObject wanted, ObjectNode live) {
    OwnerMark holder = OwnerMark.of(live);
    if (!holder.uid().isEmpty() && !holder.is(owner) && context.related().stillExists(holder)) {
      return Optional.of(held(item.id(), "it belongs to the Application " + holder.name()));
    }
    Optional<Change> held = heldWrite(wanted);
    if (held.isPresent()) {
      return held;
    }
    ObjectNode result;
    try {
      result = writer.dryRun(wanted, live);
    } catch (ApiFailure failure) {
      if (failure.immutableFields().isEmpty()) {
        ObjectNode room = writer.roomFor(wanted, live).orElseThrow(() -> failure);
        return Optional.of(
            new Change(
                item.id().ref(),
                Impact.UPDATE,
                "live fields that do not fit the manifest are reset first",
                diff(item, live, room)));
      }
      writer.requireReplaceable(wanted, live, failure);
      Optional<String> lost = client.data.lostWith(live, false);
      String detail =
          String.join(", ", failure.immutableFields())
              + " cannot be changed"
              + lost.map(
                      what ->
                          ", and making it anew waits for approval, since that would remove "
                              + what)
                  .orElse("");
      return Optional.of(
          new Change(
              item.id().ref(),
              lost.isPresent() ? Impact.HELD : Impact.REPLACE,
              detail,
              asDeclared(item, null).diff()));
    }
    String diff = diff(item, live, writer.withoutLeftovers(wanted, result));
    boolean adopted = !holder.is(owner);
    if (diff.isEmpty()) {
      return Optional.of(new Change(item.id().ref(), Impact.NOTE, "it is adopted as it is", null))
          .filter(note -> adopted);
    }
    return Optional.of(
        new Change(item.id().ref(), Impact.UPDATE, adopted ? "it is adopted" : null, diff));
  }

  private List<String> ignored(ObjectId id, SyncPlan plan) {
    boolean scaled =
        IgnoredFields.mayBeScaled(id)
            && !id.namespace().isEmpty()
            && (plan.autoscales(id)
                || autoscaled.computeIfAbsent(id.namespace(), view::autoscaledIn).contains(id));
    return IgnoredFields.of(id, context.spec().ignoreDifferences(), scaled);
  }

  private static Change failing(Item item, String why) {
    return new Change(item.id().ref(), Impact.FAIL, why, null);
  }
}
