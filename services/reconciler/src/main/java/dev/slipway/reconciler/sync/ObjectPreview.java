package dev.slipway.reconciler.sync;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Brief;
import dev.slipway.model.Json;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.reconciler.cluster.ApiFailure;
import dev.slipway.reconciler.cluster.ClusterView;
import dev.slipway.reconciler.cluster.KubeApi;
import dev.slipway.reconciler.cluster.Live;
import dev.slipway.reconciler.cluster.ManagedFields;
import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.cluster.Owner;
import dev.slipway.reconciler.cluster.ResourceType;
import dev.slipway.reconciler.plan.IgnoredFields;
import dev.slipway.reconciler.plan.Need;
import dev.slipway.reconciler.plan.Owned;
import dev.slipway.reconciler.plan.Plan;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.preview.ObjectDiff;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a sync would do to single objects, as the API server tells it by dry runs. */
final class ObjectPreview {
  private static final int FIELDS_NAMED = 10;

  private final PreviewContext context;
  private final Owner owner;
  private final Inventory inventory;
  private final ClusterView view;
  private final KubeApi api;
  private final ObjectWriter writer;
  private final Map<String, Optional<ResourceType>> types = new ConcurrentHashMap<>();
  private final Map<String, Set<ObjectId>> autoscaled = new ConcurrentHashMap<>();

  ObjectPreview(PreviewContext context, Inventory inventory, ClusterView view) {
    this.context = context;
    this.owner = context.owner();
    this.inventory = inventory;
    this.view = view;
    this.api = Pass.actingAs(view.api(), context.spec());
    this.writer = new ObjectWriter(api, owner, () -> {});
  }

  /** For an object that the server cannot judge yet. */
  static Change asDeclared(Item item, @Nullable String detail) {
    ObjectNode declared = Json.read(item.manifest().json(), ObjectNode.class);
    return new Change(item.id().ref(), Impact.CREATE, detail, ObjectDiff.between(null, declared));
  }

  Optional<ResourceType> typeOf(String apiVersion, String kind) {
    return types.computeIfAbsent(apiVersion + "/" + kind, unused -> view.typeOf(apiVersion, kind));
  }

  Optional<ResourceType> typeOf(Owned owned) {
    return typeOf(owned.apiVersion(), owned.id().kind())
        .or(() -> view.typeInAnyVersion(owned.id()));
  }

  Optional<Change> ofDeclared(Item item, Plan plan) {
    ResourceType type = typeOf(item.manifest().apiVersion(), item.id().kind()).orElse(null);
    if (type == null) {
      return Optional.of(
          plan.definitionOf(item).isPresent()
              ? asDeclared(item, "once its CRD is served")
              : failing(
                  item,
                  "the cluster has no kind "
                      + item.id().kind()
                      + " in "
                      + item.manifest().apiVersion()));
    }
    Owned owned = inventory.find(item.id());
    try {
      List<String> ignored = ignored(item.id());
      if (ignored.containsAll(inventory.journal.ignored(item.id()))
          && watchShowsItInStep(item, type, owned)) {
        return Optional.empty();
      }
      ObjectWriter.Wanted wanted =
          new ObjectWriter.Wanted(type, item, ignored, owned == null || !owned.wasApplied());
      ObjectNode live = writer.read(wanted).orElse(null);
      return live == null ? Optional.of(creation(wanted)) : update(wanted, live);
    } catch (ApiFailure failure) {
      if (failure.concernsWholeCluster()) {
        throw failure;
      }
      return Optional.of(failing(item, failure.message()));
    }
  }

  Optional<ObjectNode> ifStillOurs(Owned owned) {
    return typeOf(owned)
        .flatMap(type -> view.api().find(type.path(owned.id())))
        .filter(live -> Owner.of(live).is(owner));
  }

  private boolean watchShowsItInStep(Item item, ResourceType type, @Nullable Owned owned) {
    Live live = view.peek(type, item.id()).orElse(null);
    Need.Situation situation =
        new Need.Situation(owner, inventory.round().number(), true, true, context.stillExists());
    return Need.of(item.manifest(), owned, live, inventory.valuesMatch(item, live), situation)
        == Need.NOTHING;
  }

  private Change creation(ObjectWriter.Wanted wanted) {
    try {
      return new Change(
          wanted.id().ref(),
          Impact.CREATE,
          null,
          ObjectDiff.between(null, writer.dryRun(wanted, null)));
    } catch (ApiFailure failure) {
      if (failure.notFound()) {
        return asDeclared(wanted.item(), "once its namespace exists");
      }
      throw failure;
    }
  }

  private Optional<Change> update(ObjectWriter.Wanted wanted, ObjectNode live) {
    Owner holder = Owner.of(live);
    if (!holder.uid().isEmpty() && !holder.is(owner) && context.stillExists().test(holder)) {
      return Optional.of(
          new Change(
              wanted.id().ref(),
              Impact.HELD,
              "it belongs to the Application " + holder.name(),
              null));
    }
    ObjectNode result;
    try {
      result = writer.dryRun(wanted, live);
    } catch (ApiFailure failure) {
      if (failure.immutableFields().isEmpty()) {
        throw failure;
      }
      writer.requireReplaceable(wanted, failure);
      String detail = String.join(", ", failure.immutableFields()) + " cannot be changed";
      return Optional.of(
          new Change(
              wanted.id().ref(), Impact.REPLACE, detail, asDeclared(wanted.item(), null).diff()));
    }
    List<String> notes = new ArrayList<>();
    if (!holder.is(owner)) {
      notes.add("it is adopted");
    }
    List<String> leftovers = ManagedFields.namesOfLeftovers(result, wanted.adopting());
    if (!leftovers.isEmpty()) {
      notes.add(
          "these undeclared fields are removed or reset: " + Brief.list(leftovers, FIELDS_NAMED));
    }
    String diff = ObjectDiff.between(live, result);
    return notes.isEmpty() && diff.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Change(
                wanted.id().ref(),
                Impact.UPDATE,
                notes.isEmpty() ? null : String.join("; ", notes),
                diff.isEmpty() ? null : diff));
  }

  private List<String> ignored(ObjectId id) {
    boolean scaled =
        IgnoredFields.mayBeScaled(id)
            && !id.namespace().isEmpty()
            && autoscaled.computeIfAbsent(id.namespace(), view::autoscaledIn).contains(id);
    return IgnoredFields.of(id, context.spec().ignoreDifferences(), scaled);
  }

  private static Change failing(Item item, String why) {
    return new Change(item.id().ref(), Impact.FAIL, why, null);
  }
}
