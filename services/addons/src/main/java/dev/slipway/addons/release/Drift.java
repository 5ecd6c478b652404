package dev.slipway.addons.release;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.HealBackoff;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.apply.Outcome;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Puts back the objects of one deployed revision when they are edited or deleted. It applies them
 * as Helm did, so no hook runs and the history stays as it is. It is kept between passes, and reads
 * only what its watches say has changed hands.
 */
final class Drift {
  private static final Duration UNJUDGED_RECHECK = Duration.ofSeconds(10);

  private final List<ObjectName> objects;
  private SoftReference<Map<ObjectName, JsonNode>> manifests;
  private final HealBackoff backoff = new HealBackoff();
  private final Set<ObjectName> established = new HashSet<>();
  private final Set<ObjectName> contested = new LinkedHashSet<>();
  private final List<ObjectName> unserved = new ArrayList<>();
  private final List<String> spared = new ArrayList<>();

  Drift(Revision revision) {
    Map<ObjectName, JsonNode> parsed = revision.manifestsByName();
    this.objects = List.copyOf(parsed.keySet());
    this.manifests = new SoftReference<>(parsed);
  }

  /** The objects whose health is in question. A chart may have dozens of large CRDs. */
  List<ObjectName> toJudge() {
    return objects.stream().filter(object -> !established.contains(object)).toList();
  }

  /** The objects that something else keeps changing, and that are left to it for now. */
  Set<ObjectName> contested() {
    return contested;
  }

  /** The objects that cannot be there, or be put back, since the cluster lacks their kind. */
  List<ObjectName> unserved() {
    return unserved;
  }

  /** What the heals that are left out would do, such as to undo a scale-up and its claims. */
  List<String> spared() {
    return spared;
  }

  /** Heals what has drifted, and marks the note if anything had. */
  void heal(Surroundings around, Note note, Revision revision, ReleaseRecords records) {
    contested.clear();
    unserved.clear();
    spared.clear();
    established.clear();
    if (!note.soundRevision.equals(revision.uid())) {
      note.soundRevision = revision.uid();
      note.sound.clear();
    }
    if (around.syncAsked()) {
      backoff.forget();
    }
    Target target = around.target();
    for (ObjectName object : objects) {
      Subscriptions.Lookup kind = target.watchReleased(object);
      if (kind instanceof Subscriptions.Unknown) {
        unserved.add(object);
        continue;
      }
      ObjectId id = target.id(object);
      List<String> ignored = target.autoscaledFields(id);
      Optional<LiveObject> seen =
          kind instanceof Subscriptions.Watched watched
              ? watched.watch().find(id)
              : Optional.empty();
      if (id.isDefinition() && seen.filter(live -> live.health().healthy()).isPresent()) {
        established.add(object);
      }
      // A Job is meant to end, and may be set to disappear then.
      boolean sound =
          object.groupKind().equals("batch/Job")
              || seen.filter(
                      live ->
                          !around.syncAsked()
                              && fingerprint(live, ignored).equals(note.sound.get(id.ref().key())))
                  .isPresent();
      if (!sound) {
        DesiredObject wanted =
            target.wanted(
                object,
                manifestOf(object, revision),
                Target.markOf(note.namespace, note.name),
                ignored);
        if (!mend(around, note, object, wanted, () -> isCurrent(revision, records))) {
          return;
        }
      }
    }
  }

  /** Returns false if the revision has been overtaken. */
  private boolean mend(
      Surroundings around,
      Note note,
      ObjectName object,
      DesiredObject wanted,
      BooleanSupplier current) {
    ObjectWriter writer = around.target().writer(FieldManager.HELM);
    String key = wanted.id().ref().key();
    ObjectNode live = writer.read(wanted).orElse(null);
    ObjectNode manifest = wanted.manifest();
    if (live == null
        ? TaskState.of(manifest) != null || asksNotToBeHealed(manifest)
        : isSound(around, note, wanted, live)) {
      return true;
    }
    Optional<WriteLoss> loss =
        live == null ? Optional.empty() : WriteLoss.of(live, manifest, List.of(), wanted.ignored());
    if (loss.isPresent()) {
      spared.add(loss.get().lineFor(wanted.id().toString()));
      return true;
    }
    Optional<HealBackoff.Streak> fight = backoff.pause(wanted.id(), around.now());
    if (fight.isPresent()) {
      contested.add(object);
      around.recheckAt(fight.get().until());
      return true;
    }
    if (!current.getAsBoolean()) {
      return false;
    }
    around.commit();
    try {
      ObjectNode after = writer.heal(wanted, backoff, () -> writer.apply(wanted)).object();
      note.sound.put(key, fingerprint(wanted, after));
      note.healed = true;
      note.changed(Outcome.Change.UPDATED);
    } catch (ObjectWriter.LeftAlone justAsked) {
      // The next pass finds it sound.
    }
    return true;
  }

  private static boolean isSound(
      Surroundings around, Note note, DesiredObject wanted, ObjectNode live) {
    String key = wanted.id().ref().key();
    String owner =
        live.at("/metadata/annotations").path(ChartRelease.NAME_ANNOTATION).asText(note.name);
    if (!owner.equals(note.name)
        || !OwnerMark.of(live).uid().isEmpty()
        || live.path("metadata").has("deletionTimestamp")
        || asksNotToBeHealed(live)
        || fingerprint(wanted, live).equals(note.sound.get(key))) {
      return true;
    }
    Optional<Boolean> differs =
        around.target().writer(FieldManager.HELM).differsIfKnown(wanted, live);
    if (differs.isEmpty() && !note.sound.containsKey(key)) {
      // Nothing says that it has changed. The release's own webhook may not be up yet.
      around.recheckAt(around.now().plus(UNJUDGED_RECHECK));
      return true;
    }
    if (!differs.orElse(true)) {
      note.sound.put(key, fingerprint(wanted, live));
    }
    return !differs.orElse(true);
  }

  private static boolean asksNotToBeHealed(JsonNode object) {
    return !Collections.disjoint(
        SyncOption.of(object), Set.of(SyncOption.NO_HEALING, SyncOption.SKIP));
  }

  // Someone's helm may have begun since the history was read, and the change be its work.
  private static boolean isCurrent(Revision revision, ReleaseRecords records) {
    return records
        .read()
        .latest()
        .filter(latest -> latest.uid().equals(revision.uid()) && latest.is(Revision.DEPLOYED))
        .isPresent();
  }

  private static String fingerprint(DesiredObject wanted, ObjectNode live) {
    return fingerprint(LiveObject.of(wanted.type(), live, FieldManager.HELM), wanted.ignored());
  }

  /** Helm may own a Secret's values as {@code stringData}, which an edit does not take from it. */
  private static String fingerprint(LiveObject live, List<String> ignored) {
    return (live.secretValues() == null ? live.fields() : "v" + live.version())
        + String.join("", ignored);
  }

  private JsonNode manifestOf(ObjectName object, Revision revision) {
    Map<ObjectName, JsonNode> parsed = manifests.get();
    if (parsed == null) {
      parsed = revision.manifestsByName();
      manifests = new SoftReference<>(parsed);
    }
    return requireNonNull(parsed.get(object));
  }
}
