package dev.slipway.addons.release;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.helm.generated.Derivation;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.helm.generated.GeneratedValues;
import dev.slipway.helm.render.RenderedChart;
import dev.slipway.helm.render.RenderedObject;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.IgnoredFields;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.fields.UnsetFields;
import dev.slipway.kube.health.TaskState;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.preview.Preview;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a helm upgrade would do to a release, worked out by rendering its chart first, and the
 * writes that keep it from losing data. It also covers an install over the remains of an earlier
 * one.
 */
final class UpgradePlan {
  final CrdFolder crds;
  private final TargetCluster target;
  private final TrackedItem tracked;

  private final ObjectWriter writer;
  private final Consumer<ObjectNode> mark;
  private final boolean serverSide;

  /**
   * The previous manifests, keyed by identity because an API version or namespace may have changed.
   */
  private final Map<ObjectId, JsonNode> previousManifests = new HashMap<>();

  private final List<RenderedObject> objects = new ArrayList<>();
  private final List<ObjectNode> toKeep = new ArrayList<>();
  private final List<ObjectName> leaving = new ArrayList<>();
  private final Map<ObjectName, String> deletionLosses = new LinkedHashMap<>();
  private final Map<ObjectName, WriteLoss> writeLosses = new LinkedHashMap<>();
  private final Map<ObjectName, GeneratedValues.Findings> findings = new LinkedHashMap<>();
  private final Set<String> secrets = new HashSet<>();
  private final Set<String> valuesLost;

  /** Building the plan writes nothing. */
  UpgradePlan(
      TrackedItem tracked,
      ReleaseHistory history,
      ReleaseStorage storage,
      RenderedChart rendered,
      ObjectNode values,
      AddonSetSpec.@Nullable Crds crdPolicy) {
    this.target = storage.target();
    this.tracked = tracked;
    this.crds = new CrdFolder(target, tracked, rendered.crds(), crdPolicy);
    this.writer = target.writer(FieldManager.HELM);
    this.mark = TargetCluster.markOf(tracked.namespace, tracked.name);
    Optional<ReleaseRevision> previous =
        history.exists() ? history.lastGood().or(history::latest) : Optional.empty();
    this.serverSide = previous.map(ReleaseRevision::appliedServerSide).orElse(true);
    previous
        .map(ReleaseRevision::manifestsByName)
        .orElse(Map.of())
        .forEach((object, manifest) -> previousManifests.put(target.id(object), manifest));
    rendered
        .objects()
        .forEach(object -> objects.add(object.withContent(object.content().deepCopy())));
    keepGeneratedValues(rendered.derivations());
    findLosses(new DataLossCheck(tracked, history, storage));
    secrets.addAll(rendered.lookedUp());
    objects.forEach(
        object -> secrets.addAll(GeneratedField.secretsIn(object.content(), object.generated())));
    this.valuesLost =
        previous
            .filter(revision -> !tracked.installed && tracked.deployed == null)
            .map(revision -> ValuePaths.lost(revision.values(), revision.chartValues(), values))
            .orElse(Set.of());
  }

  /** The values that the chart generated or read from Secrets. An error may quote them. */
  Set<String> secrets() {
    return secrets;
  }

  /** What must be approved, each as a line of a held plan. */
  List<String> losses() {
    return Stream.concat(
            dataLosses().stream(),
            valuesLost.stream()
                .map(path -> "reset the value " + path + " of " + tracked.ref().name()))
        .toList();
  }

  /** The losses of data, as against those of settings. */
  List<String> dataLosses() {
    return Stream.concat(
            deletionLosses.keySet().stream().map(this::lossOf),
            lostByWrites().map(loss -> loss + " of " + tracked.ref().name()))
        .toList();
  }

  /** The losses as words that complete "it would". */
  String describeLosses() {
    List<String> deleted =
        deletionLosses.entrySet().stream()
            .map(loss -> target.describe(loss.getKey()) + " (" + loss.getValue() + ")")
            .toList();
    return Stream.of(
            deleted.isEmpty() ? "" : "delete " + Excerpts.list(deleted, 5),
            lostByWrites().findAny().isEmpty() ? "" : Excerpts.list(lostByWrites().toList(), 5),
            valuesLost.isEmpty()
                ? ""
                : "reset values that the release was given and the spec lacks: "
                    + Excerpts.list(valuesLost, 10))
        .filter(part -> !part.isEmpty())
        .collect(joining(", and "));
  }

  static String lossOf(TargetCluster target, TrackedItem tracked, ObjectName object) {
    return "delete " + target.describe(object) + " of " + tracked.ref().name();
  }

  /** Each object that would change, without any value: those may come from Secrets. */
  List<Preview.Change> changes() {
    List<Preview.Change> changes = new ArrayList<>(crds.changes());
    for (RenderedObject object : objects) {
      ObjectName name = nameOf(object);
      GeneratedValues.Findings found = findings.get(name);
      Optional<Preview.Change> change = changeOf(name, object);
      if (found == null || found.leftOut().isEmpty()) {
        change.ifPresent(changes::add);
      } else {
        changes.add(GeneratedValues.withLeftOut(target.id(name).ref(), change, found.leftOut()));
      }
    }
    for (ObjectName name : leaving) {
      String lost = deletionLosses.get(name);
      changes.add(
          lost == null
              ? change(name, Preview.Impact.DELETE, null)
              : change(
                  name, Preview.Impact.HELD, "its deletion waits for approval (" + lost + ")"));
    }
    return changes;
  }

  private Optional<Preview.Change> changeOf(ObjectName name, RenderedObject object) {
    Optional<WriteLoss> loss =
        Optional.ofNullable(writeLosses.get(name))
            .or(
                () ->
                    Optional.ofNullable(findings.get(name))
                        .flatMap(found -> found.lost().stream().findFirst())
                        .map(lost -> new WriteLoss(GeneratedValues.makeAnew(lost))));
    if (loss.isPresent()) {
      return Optional.of(change(name, Preview.Impact.HELD, loss.get().asHold()));
    }
    if (object.isHook()) {
      return Optional.of(change(name, Preview.Impact.CREATE, "it runs as a hook"))
          .filter(run -> runsOnUpgrade(object));
    }
    JsonNode previous = previousManifests.get(target.id(name));
    return previous == null || differs(previous, object.content())
        ? Optional.of(
            change(name, previous == null ? Preview.Impact.CREATE : Preview.Impact.UPDATE, null))
        : Optional.empty();
  }

  /**
   * Makes the writes that must precede helm's, and records which values are generated.
   *
   * @return the manifests for helm to deploy instead of its own rendering; null if none were
   *     altered
   */
  @Nullable String prepare(boolean upgrade) {
    boolean altered = objects.stream().anyMatch(object -> !object.generated().isEmpty());
    List<RenderedObject> forHelm = new ArrayList<>();
    for (RenderedObject object : objects) {
      ObjectName name = nameOf(object);
      if (object.holdsGenerated()) {
        tracked.generated.add(name.ref().key());
        tracked
            .generatedKeys
            .computeIfAbsent(name.ref().key(), unused -> new TreeSet<>())
            .addAll(GeneratedField.keysOf(object.generated()));
      }
      if (object.isHook() && mustApplyInPlace(name, object, upgrade)) {
        writer.apply(desiredObject(object, unmarked -> {}));
        altered = true;
        continue;
      }
      JsonNode previous = previousManifests.get(target.id(name));
      if (upgrade && previous != null && serverSide && !tracked.installed) {
        writer.inherit(desiredObject(object, mark));
      }
      if (upgrade && previous != null && !object.isHook() && differs(previous, object.content())) {
        altered |= handOverFields(name, object, previous);
      }
      if (upgrade
          && serverSide
          && !object.isHook()
          && UnsetFields.anyIn(name.id(), object.content())) {
        // Helm would empty what a controller has filled, such as a webhook's caBundle.
        ObjectNode live = target.read(name).orElse(null);
        altered |=
            live != null
                && !UnsetFields.dropFilled(live, object.content(), FieldManager.HELM.fields())
                    .isEmpty();
      }
      forHelm.add(object);
    }
    for (ObjectNode live : toKeep) {
      ObjectNode patch = Json.object();
      patch.withObject("/metadata/annotations").put("helm.sh/resource-policy", "keep");
      target
          .type(ObjectName.of(live, ""))
          .ifPresent(type -> target.api().mergePatch(type, ObjectId.of(live), patch));
    }
    tracked.generatedKnown = true;
    tracked.notices =
        Stream.of(
                tracked.regenerate ? Stream.<String>empty() : tracked.notices.stream(),
                found(GeneratedValues.Findings::lost).map(GeneratedValues::madeAnew),
                found(GeneratedValues.Findings::notices))
            .flatMap(lines -> lines)
            .distinct()
            .toList();
    tracked.leftOut = found(GeneratedValues.Findings::leftOut).toList();
    return altered && !forHelm.isEmpty() ? RenderedObject.text(forHelm) : null;
  }

  private void keepGeneratedValues(Map<String, Derivation> derivations) {
    List<RenderedObject> generated =
        objects.stream().filter(object -> !object.generated().isEmpty()).toList();
    List<GeneratedValues.Findings> all =
        GeneratedValues.keep(
            generated.stream()
                .map(
                    object ->
                        new GeneratedValues.Subject(
                            object.content(),
                            object.generated(),
                            tracked.regenerate
                                ? MissingNode.getInstance()
                                : valuesOf(nameOf(object)),
                            field -> false,
                            true))
                .toList(),
            derivations);
    for (int index = 0; index < all.size(); index++) {
      findings.put(nameOf(generated.get(index)), all.get(index));
    }
  }

  /** The live object, with missing keys filled in from the last revision's manifest. */
  private JsonNode valuesOf(ObjectName name) {
    JsonNode previous =
        previousManifests.getOrDefault(target.id(name), MissingNode.getInstance()).deepCopy();
    if (previous instanceof ObjectNode manifest) {
      SecretValues.normalise(manifest);
    }
    ObjectNode live = target.read(name).orElse(null);
    if (live == null) {
      return previous;
    }
    previous
        .path("data")
        .forEachEntry((key, value) -> live.withObjectProperty("data").putIfAbsent(key, value));
    return live;
  }

  private Stream<String> found(Function<GeneratedValues.Findings, Set<String>> part) {
    return findings.values().stream().map(part).flatMap(Set::stream);
  }

  private Stream<String> lostByWrites() {
    return Stream.concat(
        writeLosses.entrySet().stream()
            .map(loss -> loss.getValue().lineFor(target.describe(loss.getKey()))),
        found(GeneratedValues.Findings::lost).map(GeneratedValues::makeAnew));
  }

  private void findLosses(DataLossCheck losses) {
    for (RenderedObject object : objects) {
      ObjectName name = nameOf(object);
      losses.lostBy(name, object.content()).ifPresent(loss -> writeLosses.put(name, loss));
    }

    losses
        .leaving(objects.stream().filter(object -> !object.isHook()).map(this::nameOf).toList())
        .forEach(
            (name, live) -> {
              // Helm would delete these too, unless they get its own keep annotation.
              if (SyncOption.KEEP.isIn(live) || crds.contains(name)) {
                toKeep.add(live);
              } else {
                leaving.add(name);
                losses.lostWith(name, live).ifPresent(lost -> deletionLosses.put(name, lost));
              }
            });
  }

  /**
   * Whether a hook's object must be applied in place. Helm would delete and recreate it, even if it
   * holds data or is marked to be kept.
   */
  private boolean mustApplyInPlace(ObjectName name, RenderedObject hook, boolean upgrade) {
    boolean due =
        upgrade
            ? runsOnUpgrade(hook) || (tracked.regenerate && name.id().isSecret())
            : hookEvents(hook).contains("-install");
    return due
        && TaskState.of(hook.content()) == null
        && target
            .read(name)
            .filter(
                live ->
                    SyncOption.KEEP.isIn(live)
                        || target.data().lostWith(live, hook.holdsGenerated()).isPresent())
            .isPresent();
  }

  /**
   * Hands over fields that would make the upgrade conflict or reset the replicas. Returns whether
   * the manifest was altered.
   */
  private boolean handOverFields(ObjectName name, RenderedObject object, JsonNode previous) {
    if (name.id().isDefinition() || target.type(name).isEmpty()) {
      return false;
    }
    if (serverSide) {
      writer.makeRoom(desiredObject(object, mark));
    }
    boolean dropsReplicas =
        previous.at(IgnoredFields.REPLICAS).isNumber()
            && !object.content().at(IgnoredFields.REPLICAS).isNumber();
    if (!dropsReplicas || !IgnoredFields.mayBeScaled(name.id())) {
      return false;
    }
    JsonNode replicas = target.read(name).orElseGet(Json::object).at(IgnoredFields.REPLICAS);
    if (!replicas.isNumber()) {
      return false;
    }
    if (!serverSide) {
      // Helm's client-side merge removes any field that the last revision set, whoever owns it.
      object.content().withObjectProperty("spec").set("replicas", replicas);
      return true;
    }
    // A second field manager keeps the count until an autoscaler or a later revision takes it.
    ObjectNode count = Json.object().put("apiVersion", name.apiVersion()).put("kind", name.kind());
    count.putObject("metadata").put("name", name.name());
    count.putObject("spec").set("replicas", replicas);
    target
        .writer(FieldManager.ADDON_SET)
        .apply(target.desiredObject(name, count, unmarked -> {}, List.of(IgnoredFields.REPLICAS)));
    return false;
  }

  /** A post-renderer's round trip drops annotations that are empty. */
  private static boolean differs(JsonNode previous, ObjectNode next) {
    return !Json.same(withoutEmptyAnnotations(previous), withoutEmptyAnnotations(next));
  }

  private static ObjectNode withoutEmptyAnnotations(JsonNode object) {
    ObjectNode copy = object.deepCopy();
    if (copy.at("/metadata/annotations").isEmpty()) {
      copy.withObjectProperty("metadata").remove("annotations");
    }
    return copy;
  }

  private static boolean runsOnUpgrade(RenderedObject hook) {
    return hookEvents(hook).contains("-upgrade");
  }

  private static String hookEvents(RenderedObject hook) {
    return hook.content()
        .at("/metadata/annotations")
        .path("helm.sh/hook")
        .asText()
        .toLowerCase(Locale.ROOT);
  }

  private String lossOf(ObjectName object) {
    return lossOf(target, tracked, object);
  }

  private DesiredObject desiredObject(RenderedObject object, Consumer<ObjectNode> marks) {
    return target.desiredObject(nameOf(object), object.content(), marks, List.of());
  }

  private ObjectName nameOf(RenderedObject object) {
    return ObjectName.of(object.content(), tracked.namespace);
  }

  private Preview.Change change(ObjectName object, Preview.Impact impact, @Nullable String detail) {
    return new Preview.Change(target.id(object).ref(), impact, detail, null);
  }
}
