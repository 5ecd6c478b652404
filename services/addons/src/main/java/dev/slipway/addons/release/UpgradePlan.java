package dev.slipway.addons.release;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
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
 * What a run of helm would do to a release, worked out from its chart as rendered beforehand, and
 * what has to be done so that it loses nothing. An install over what is left of another is one too.
 */
final class UpgradePlan {
  final CrdFolder crds;
  private final Target target;
  private final Note note;

  private final ObjectWriter writer;
  private final Consumer<ObjectNode> mark;
  private final boolean serverSide;

  /** By identity, since a version or a namespace may be spelt otherwise now. */
  private final Map<ObjectId, JsonNode> before = new HashMap<>();

  private final List<RenderedObject> objects = new ArrayList<>();
  private final List<ObjectNode> toKeep = new ArrayList<>();
  private final List<ObjectName> leaving = new ArrayList<>();
  private final Map<ObjectName, String> stakes = new LinkedHashMap<>();
  private final Map<ObjectName, WriteLoss> writeLosses = new LinkedHashMap<>();
  private final Map<ObjectName, GeneratedValues.Findings> findings = new LinkedHashMap<>();
  private final Set<String> secrets = new HashSet<>();
  private final Set<String> valuesLost;

  /** It only reads. */
  UpgradePlan(
      Note note,
      History history,
      ReleaseRecords records,
      RenderedChart rendered,
      ObjectNode values) {
    this.target = records.target();
    this.note = note;
    this.crds = new CrdFolder(target, note, rendered.crds());
    this.writer = target.writer(FieldManager.HELM);
    this.mark = Target.markOf(note.namespace, note.name);
    Optional<Revision> former =
        history.exists() ? history.lastGood().or(history::latest) : Optional.empty();
    this.serverSide = former.map(Revision::appliedServerSide).orElse(true);
    former.ifPresent(
        revision ->
            revision
                .manifestsByName()
                .forEach((object, manifest) -> before.put(target.id(object), manifest)));
    for (RenderedObject object : rendered.objects()) {
      objects.add(
          new RenderedObject(
              object.origin(), object.content().deepCopy(), object.stable(), object.generated()));
    }
    keepGeneratedValues(rendered.derivations());
    findLosses(new Losses(note, history, records));
    secrets.addAll(rendered.lookedUp());
    objects.forEach(
        object -> secrets.addAll(GeneratedField.secretsIn(object.content(), object.generated())));
    this.valuesLost =
        former
            .filter(revision -> !note.installed && note.deployed == null)
            .map(revision -> ValuePaths.lost(revision.values(), revision.chartValues(), values))
            .orElse(Set.of());
  }

  /** What the chart has made up or read from Secrets, which an error may quote. */
  Set<String> secrets() {
    return secrets;
  }

  /** What must be approved, each as a line of a held plan. */
  List<String> losses() {
    return Stream.of(
            stakes.keySet().stream().map(this::lossOf),
            lostByWrites().map(loss -> loss + " of " + note.ref().name()),
            valuesLost.stream().map(path -> "reset the value " + path + " of " + note.ref().name()))
        .flatMap(lines -> lines)
        .toList();
  }

  /** The same as the end of a sentence that begins with "it would". */
  String lossesInBrief() {
    List<String> deleted =
        stakes.entrySet().stream()
            .map(stake -> target.describe(stake.getKey()) + " (" + stake.getValue() + ")")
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

  static String lossOf(Target target, Note note, ObjectName object) {
    return "delete " + target.describe(object) + " of " + note.ref().name();
  }

  /** Each object that would change, without any value: those may come from Secrets. */
  List<Preview.Change> changes() {
    List<Preview.Change> changes = new ArrayList<>(crds.changes());
    objects.forEach(
        object -> {
          ObjectName name = nameOf(object);
          GeneratedValues.Findings found = findings.get(name);
          Optional<Preview.Change> change = changeOf(name, object);
          if (found == null || found.leftOut().isEmpty()) {
            change.ifPresent(changes::add);
          } else {
            changes.add(
                GeneratedValues.withLeftOut(target.id(name).ref(), change, found.leftOut()));
          }
        });
    for (ObjectName name : leaving) {
      String lost = stakes.get(name);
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
    JsonNode former = before.get(target.id(name));
    return former == null || differs(former, object.content())
        ? Optional.of(
            change(name, former == null ? Preview.Impact.CREATE : Preview.Impact.UPDATE, null))
        : Optional.empty();
  }

  /**
   * Makes the writes that must come before helm's, and notes what is generated.
   *
   * @return what helm is to deploy in place of its own rendering; null if that is as good
   */
  @Nullable String prepare(boolean upgrade) {
    boolean altered = objects.stream().anyMatch(object -> !object.generated().isEmpty());
    List<RenderedObject> forHelm = new ArrayList<>();
    for (RenderedObject object : objects) {
      ObjectName name = nameOf(object);
      if (object.holdsGenerated()) {
        note.generated.add(name.ref().key());
        note.generatedKeys
            .computeIfAbsent(name.ref().key(), unused -> new TreeSet<>())
            .addAll(GeneratedField.keysOf(object.generated()));
      }
      if (object.isHook() && staysInPlace(name, object, upgrade)) {
        writer.apply(wanted(object, unmarked -> {}));
        altered = true;
        continue;
      }
      JsonNode former = before.get(target.id(name));
      if (upgrade && former != null && !object.isHook() && differs(former, object.content())) {
        altered |= clearTheWay(name, object, former);
      }
      if (upgrade
          && serverSide
          && !object.isHook()
          && UnsetFields.anyIn(name.id(), object.content())) {
        // Helm would empty what a controller has filled, such as a webhook's caBundle.
        altered |=
            target
                .read(name)
                .filter(
                    live ->
                        !UnsetFields.dropFilled(live, object.content(), FieldManager.HELM.fields())
                            .isEmpty())
                .isPresent();
      }
      forHelm.add(object);
    }
    toKeep.forEach(
        live -> {
          ObjectNode patch = Json.object();
          patch.withObject("/metadata/annotations").put("helm.sh/resource-policy", "keep");
          target
              .type(ObjectName.of(live, ""))
              .ifPresent(type -> target.api().mergePatch(type, ObjectId.of(live), patch));
        });
    note.generatedKnown = true;
    note.notices =
        Stream.of(
                note.regenerate ? Stream.<String>empty() : note.notices.stream(),
                found(GeneratedValues.Findings::lost).map(GeneratedValues::madeAnew),
                found(GeneratedValues.Findings::notices))
            .flatMap(lines -> lines)
            .distinct()
            .toList();
    note.leftOut = found(GeneratedValues.Findings::leftOut).toList();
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
                            note.regenerate ? MissingNode.getInstance() : valuesOf(nameOf(object)),
                            field -> false,
                            true))
                .toList(),
            derivations);
    for (int index = 0; index < all.size(); index++) {
      findings.put(nameOf(generated.get(index)), all.get(index));
    }
  }

  /** The last revision has the values too, should the object or a key be missing just now. */
  private JsonNode valuesOf(ObjectName name) {
    JsonNode former = before.getOrDefault(target.id(name), MissingNode.getInstance()).deepCopy();
    if (former instanceof ObjectNode manifest) {
      SecretValues.normalise(manifest);
    }
    ObjectNode live = target.read(name).orElse(null);
    if (live == null) {
      return former;
    }
    former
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

  private void findLosses(Losses losses) {
    for (RenderedObject object : objects) {
      ObjectName name = nameOf(object);
      losses.lostBy(name, object.content()).ifPresent(loss -> writeLosses.put(name, loss));
    }

    losses
        .leaving(objects.stream().filter(object -> !object.isHook()).map(this::nameOf).toList())
        .forEach(
            (name, live) -> {
              // Helm would delete these too, unless they are kept in its own words.
              if (SyncOption.KEEP.isIn(live) || crds.contains(name)) {
                toKeep.add(live);
              } else {
                leaving.add(name);
                losses.lostWith(name, live).ifPresent(lost -> stakes.put(name, lost));
              }
            });
  }

  /** Helm deletes a hook's object before it makes it anew, whatever that holds or asks. */
  private boolean staysInPlace(ObjectName name, RenderedObject hook, boolean upgrade) {
    boolean due =
        upgrade
            ? runsOnUpgrade(hook) || (note.regenerate && name.id().isSecret())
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

  /** Returns whether the object itself had to be changed for that. */
  private boolean clearTheWay(ObjectName name, RenderedObject object, JsonNode former) {
    if (name.id().isDefinition() || target.type(name).isEmpty()) {
      return false;
    }
    if (serverSide) {
      writer.makeRoom(wanted(object, mark));
    }
    boolean dropsReplicas =
        former.at(IgnoredFields.REPLICAS).isNumber()
            && !object.content().at(IgnoredFields.REPLICAS).isNumber();
    JsonNode replicas =
        dropsReplicas && IgnoredFields.mayBeScaled(name.id())
            ? target
                .read(name)
                .map(live -> live.at(IgnoredFields.REPLICAS))
                .orElse(MissingNode.getInstance())
            : MissingNode.getInstance();
    if (!replicas.isNumber()) {
      return false;
    }
    if (!serverSide) {
      // Helm's own merge removes what the last revision named, whoever has it now.
      object.content().withObjectProperty("spec").set("replicas", replicas);
      return true;
    }
    // With a second owner the count stays, until an autoscaler or a later revision takes it.
    ObjectNode count = Json.object().put("apiVersion", name.apiVersion()).put("kind", name.kind());
    count.putObject("metadata").put("name", name.name());
    count.putObject("spec").set("replicas", replicas);
    target
        .writer(FieldManager.ADDON_SET)
        .apply(target.wanted(name, count, unmarked -> {}, List.of(IgnoredFields.REPLICAS)));
    return false;
  }

  /** A post-renderer's round trip drops annotations that are empty. */
  private static boolean differs(JsonNode former, ObjectNode next) {
    return !Json.same(withoutEmptyAnnotations(former), withoutEmptyAnnotations(next));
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
    return lossOf(target, note, object);
  }

  private DesiredObject wanted(RenderedObject object, Consumer<ObjectNode> marks) {
    return target.wanted(nameOf(object), object.content(), marks, List.of());
  }

  private ObjectName nameOf(RenderedObject object) {
    return ObjectName.of(object.content(), note.namespace);
  }

  private Preview.Change change(ObjectName object, Preview.Impact impact, @Nullable String detail) {
    return new Preview.Change(target.id(object).ref(), impact, detail, null);
  }
}
