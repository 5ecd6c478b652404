package dev.slipway.reconciler.plan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.partitioningBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.reconciler.plan.SyncPlan.Item;
import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** A chart's plan, with the cluster's generated values in place of the newly generated ones. */
public record GeneratedValueMerge(SyncPlan plan, List<String> notices) {

  /**
   * Reads the objects that have generated fields.
   *
   * @param applied what the Application has applied
   * @param renewed the objects that {@code sync --regenerate} has written; the others get new
   *     values
   * @param reader has the Application's own permissions, or a chart could copy any Secret into its
   *     own
   * @param inherited whether release 0.1.0 applied this very rendering
   */
  public static GeneratedValueMerge of(
      SyncPlan plan,
      Rendering.@Nullable Chart chart,
      Function<ObjectId, @Nullable OwnedObject> applied,
      List<ObjectId> renewed,
      Function<Item, JsonNode> reader,
      boolean inherited) {
    if (chart == null) {
      return new GeneratedValueMerge(plan, List.of());
    }
    Predicate<ObjectId> due = id -> chart.regenerated() && !renewed.contains(id);
    Function<ObjectId, @Nullable OwnedObject> inventory =
        id -> due.test(id) ? null : applied.apply(id);
    Map<ObjectId, JsonNode> read = new HashMap<>();
    Function<Item, JsonNode> live =
        item ->
            read.computeIfAbsent(
                item.id(), id -> due.test(id) ? MissingNode.getInstance() : reader.apply(item));
    Predicate<Item> fromThisRendering =
        item ->
            Manifest.sameRendering(
                item.manifest().digest(), OwnerMark.manifestDigest(live.apply(item)));
    // If another tool applied an object, only the config that it uses shows whether it changes.
    Predicate<Item> ofUnknownOrigin =
        item -> Manifest.renderingIn(OwnerMark.manifestDigest(live.apply(item))).isEmpty();

    GeneratedValueMerge kept =
        keep(plan, chart, inventory, live, fromThisRendering.or(ofUnknownOrigin), inherited);
    boolean takesOver =
        plan.items().stream()
            .filter(item -> item.manifest().generated().stream().anyMatch(GeneratedField::isStamp))
            .anyMatch(item -> live.apply(item).isObject() && ofUnknownOrigin.test(item));
    if (takesOver
        && !inherited
        && kept.plan.items().stream().anyMatch(item -> changesConfig(item, live))) {
      kept = keep(plan, chart, inventory, live, fromThisRendering, inherited);
    }
    return inherited
        ? new GeneratedValueMerge(
            SyncPlan.of(
                kept.plan.all().stream()
                    .map(item -> asInherited(item, inventory.apply(item.id())))
                    .toList()),
            kept.notices)
        : kept;
  }

  /** Whether an object that has lost a value was written since its plan was made. */
  public static boolean mayBeRestored(SyncPlan plan, Function<Item, JsonNode> reader) {
    return plan.all().stream()
        .filter(item -> !item.issues().lost().isEmpty())
        .anyMatch(
            item -> {
              JsonNode live = reader.apply(item);
              return live.isObject() && !versionOf(live).equals(item.issues().lostAt());
            });
  }

  private static GeneratedValueMerge keep(
      SyncPlan plan,
      Rendering.Chart chart,
      Function<ObjectId, @Nullable OwnedObject> inventory,
      Function<Item, JsonNode> live,
      Predicate<Item> keepsStamps,
      boolean inherited) {
    Map<Boolean, List<Item>> byGenerated =
        plan.all().stream().collect(partitioningBy(item -> !item.manifest().generated().isEmpty()));
    List<Item> generated = requireNonNull(byGenerated.get(true));
    List<GeneratedValues.Subject> subjects = new ArrayList<>();
    for (Item item : generated) {
      Manifest manifest = item.manifest();
      JsonNode object = live.apply(item);
      Predicate<GeneratedField> had =
          field -> had(item, field, inventory.apply(item.id()), object, inherited);
      subjects.add(
          new GeneratedValues.Subject(
              manifest.tree(), manifest.generated(), object, had, !keepsStamps.test(item)));
    }
    List<GeneratedValues.Findings> findings = GeneratedValues.keep(subjects, chart.derivations());
    List<Item> items = new ArrayList<>(requireNonNull(byGenerated.get(false)));
    for (int index = 0; index < generated.size(); index++) {
      Item item = generated.get(index);
      Manifest manifest = item.manifest();
      GeneratedValues.Findings found = findings.get(index);
      JsonNode object = live.apply(item);
      List<String> lost = isLeftAlone(item, object) ? List.of() : List.copyOf(found.lost());
      items.add(
          new Item(
              item.id(),
              ManifestParser.of(manifest.origin(), subjects.get(index).content())
                  .withDigest(manifest.digest())
                  .withGenerated(manifest.generated()),
              new GeneratedValueIssues(
                  lost, lost.isEmpty() ? "" : versionOf(object), List.copyOf(found.leftOut()))));
    }
    return new GeneratedValueMerge(
        SyncPlan.of(items), findings.stream().flatMap(found -> found.notices().stream()).toList());
  }

  /** Whether the cluster was given a value in this field. Release 0.1.0 noted no keys. */
  private static boolean had(
      Item item,
      GeneratedField field,
      @Nullable OwnedObject owned,
      JsonNode live,
      boolean inherited) {
    if (owned == null || !owned.wasWritten() || owned.task() != null) {
      return false;
    }
    List<String> key = GeneratedField.keysOf(List.of(field));
    return !live.isObject()
        || (key.isEmpty()
            ? owned.digest().equals(item.manifest().digest())
            : inherited || owned.generatedKeys().containsAll(key));
  }

  private static boolean isLeftAlone(Item item, JsonNode live) {
    Set<SyncOption> options = item.manifest().options();
    return options.contains(SyncOption.SKIP)
        || (live.isObject() && ObjectWriter.leavesAlone(options, SyncOption.of(live)));
  }

  private static String versionOf(JsonNode live) {
    return live.at("/metadata/resourceVersion").asText();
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
   * Release 0.1.0 included generated values in an object's digest. The object keeps that digest
   * until the rendering changes, so that an upgrade of Slipway does not rewrite it.
   */
  private static Item asInherited(Item item, @Nullable OwnedObject owned) {
    Manifest manifest = item.manifest();
    return owned != null
            && !manifest.generated().isEmpty()
            && owned.digest().equals(ManifestParser.digestOf(manifest.tree()))
        ? new Item(item.id(), manifest.withDigest(owned.digest()), item.issues())
        : item;
  }
}
