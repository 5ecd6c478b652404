package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.Owner;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.plan.Plan.Item;
import dev.slipway.reconciler.source.Rendering;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A chart's plan, with the generated values that the cluster has in place of those just made up.
 */
public record KeptValues(Plan plan, List<String> notices) {

  /**
   * Reads the objects that have generated fields.
   *
   * @param applied what the Application has applied
   * @param renewed the objects that a renewal has reached; it leaves no other its values
   * @param reader has the Application's own rights, or a chart could copy any Secret into its own
   * @param inherited whether release 0.1.0 applied this very rendering
   */
  public static KeptValues of(
      Plan plan,
      Rendering.@Nullable Chart chart,
      Function<ObjectId, @Nullable Owned> applied,
      List<ObjectId> renewed,
      Function<Item, JsonNode> reader,
      boolean inherited) {
    if (chart == null) {
      return new KeptValues(plan, List.of());
    }
    Predicate<ObjectId> due = id -> chart.regenerated() && !renewed.contains(id);
    Function<ObjectId, @Nullable Owned> inventory = id -> due.test(id) ? null : applied.apply(id);
    Map<ObjectId, JsonNode> read = new HashMap<>();
    Function<Item, JsonNode> live =
        item ->
            read.computeIfAbsent(
                item.id(), id -> due.test(id) ? MissingNode.getInstance() : reader.apply(item));
    Predicate<Item> fromThisRendering =
        item ->
            Manifest.renderingIn(Owner.manifestDigest(live.apply(item)))
                .equals(Manifest.renderingIn(item.manifest().digest()));
    // Of an object that another tool applied, only the config that it uses can tell.
    Predicate<Item> ofUnknownOrigin =
        item -> Manifest.renderingIn(Owner.manifestDigest(live.apply(item))).isEmpty();

    KeptValues kept = keep(plan, chart, inventory, live, fromThisRendering.or(ofUnknownOrigin));
    boolean takesOver =
        plan.items().stream()
            .filter(item -> item.manifest().generated().stream().anyMatch(GeneratedField::isStamp))
            .anyMatch(item -> live.apply(item).isObject() && ofUnknownOrigin.test(item));
    if (takesOver
        && !inherited
        && kept.plan.items().stream().anyMatch(item -> changesConfig(item, live))) {
      kept = keep(plan, chart, inventory, live, fromThisRendering);
    }
    return inherited
        ? new KeptValues(
            Plan.of(
                kept.plan.all().stream()
                    .map(item -> asInherited(item, inventory.apply(item.id())))
                    .toList()),
            kept.notices)
        : kept;
  }

  private static KeptValues keep(
      Plan plan,
      Rendering.Chart chart,
      Function<ObjectId, @Nullable Owned> inventory,
      Function<Item, JsonNode> live,
      Predicate<Item> keepsStamps) {
    Map<ObjectId, GeneratedValues.Subject> subjects = new LinkedHashMap<>();
    for (Item item : plan.all()) {
      Manifest manifest = item.manifest();
      if (!manifest.generated().isEmpty()) {
        Owned owned = inventory.apply(item.id());
        JsonNode object = live.apply(item);
        boolean hadThem =
            owned != null
                && owned.wasApplied()
                && owned.task() == null
                && (!object.isObject() || owned.digest().equals(manifest.digest()));
        ObjectNode content = manifest.tree();
        subjects.put(
            item.id(),
            new GeneratedValues.Subject(
                content, manifest.generated(), object, hadThem, !keepsStamps.test(item)));
      }
    }
    List<String> notices =
        GeneratedValues.keep(List.copyOf(subjects.values()), chart.passwordsByHash());
    List<Item> items = new ArrayList<>();
    for (Item item : plan.all()) {
      GeneratedValues.Subject subject = subjects.get(item.id());
      Manifest manifest = item.manifest();
      items.add(
          subject == null
              ? item
              : new Item(
                  item.id(),
                  Manifests.of(manifest.origin(), subject.content())
                      .with(manifest.digest(), manifest.generated())));
    }
    return new KeptValues(Plan.of(items), notices);
  }

  private static boolean changesConfig(Item item, Function<Item, JsonNode> live) {
    return item.id().isSecretOrConfigMap()
        && item.manifest()
            .tree()
            .path("data")
            .propertyStream()
            .anyMatch(
                entry ->
                    !entry
                        .getValue()
                        .asText("")
                        .equals(live.apply(item).path("data").path(entry.getKey()).asText("")));
  }

  /**
   * Release 0.1.0 took the digest of the whole object, with its generated values. An object keeps
   * that digest for as long as its rendering lasts, and so is not written for it.
   */
  private static Item asInherited(Item item, @Nullable Owned owned) {
    Manifest manifest = item.manifest();
    return owned != null
            && !manifest.generated().isEmpty()
            && owned.digest().equals(Manifests.digestOf(manifest.tree()))
        ? new Item(item.id(), manifest.with(owned.digest(), manifest.generated()))
        : item;
  }
}
