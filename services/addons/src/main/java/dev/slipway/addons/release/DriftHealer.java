package dev.slipway.addons.release;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.apply.DesiredObject;
import dev.slipway.kube.apply.HealBackoff;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.kube.watch.Subscriptions;
import dev.slipway.model.apply.Outcome;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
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
 * Restores the objects of one deployed revision when they are edited or deleted. It applies them as
 * Helm did, so no hook runs and no revision is added. It is cached between runs, and reads an
 * object only if its watch shows that field ownership has changed.
 */
final class DriftHealer {
  private static final Duration DRY_RUN_RECHECK = Duration.ofSeconds(10);

  private final List<ObjectName> objects;
  private SoftReference<Map<ObjectName, JsonNode>> manifests;
  private final HealBackoff backoff = new HealBackoff();
  private final Set<ObjectName> established = new HashSet<>();
  private final Set<ObjectName> contested = new LinkedHashSet<>();
  private final List<ObjectName> unservedObjects = new ArrayList<>();
  private final List<String> skippedHeals = new ArrayList<>();

  DriftHealer(ReleaseRevision revision) {
    Map<ObjectName, JsonNode> parsed = revision.manifestsByName();
    this.objects = List.copyOf(parsed.keySet());
    this.manifests = new SoftReference<>(parsed);
  }

  /**
   * The objects whose health must be read. It skips established CRDs, of which a chart may have
   * dozens of large ones.
   */
  List<ObjectName> objectsToCheck() {
    return objects.stream().filter(object -> !established.contains(object)).toList();
  }

  /** The objects that something else keeps changing. Their healing is paused. */
  Set<ObjectName> contested() {
    return contested;
  }

  /** The objects whose kind the cluster does not serve. */
  List<ObjectName> unservedObjects() {
    return unservedObjects;
  }

  /** What each skipped heal would have destroyed, such as the volume claims of added replicas. */
  List<String> skippedHeals() {
    return skippedHeals;
  }

  /** Heals what has drifted, and records that in the progress. */
  void heal(StepContext context, TrackedItem tracked, ReleaseRevision revision) {
    contested.clear();
    unservedObjects.clear();
    skippedHeals.clear();
    established.clear();
    if (!tracked.soundRevision.equals(revision.uid())) {
      tracked.soundRevision = revision.uid();
      tracked.sound.clear();
    }
    if (context.run().syncRequested()) {
      backoff.forget();
    }
    TargetCluster target = context.target();
    for (ObjectName object : objects) {
      Subscriptions.Lookup kind = target.watchReleased(object);
      if (kind instanceof Subscriptions.Unknown) {
        unservedObjects.add(object);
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
      boolean inSync =
          object.groupKind().equals("batch/Job")
              || seen.filter(
                      live ->
                          !context.run().syncRequested()
                              && fingerprint(live, ignored)
                                  .equals(tracked.sound.get(id.ref().key())))
                  .isPresent();
      if (!inSync) {
        DesiredObject wanted =
            target.desiredObject(
                object,
                manifestOf(object, revision),
                TargetCluster.markOf(tracked.namespace, tracked.name),
                ignored);
        if (!healObject(
            context,
            tracked,
            object,
            wanted,
            () -> isCurrent(revision, tracked.storageIn(target)))) {
          return;
        }
      }
    }
  }

  /** Returns false if a newer revision has appeared. */
  private boolean healObject(
      StepContext context,
      TrackedItem tracked,
      ObjectName object,
      DesiredObject wanted,
      BooleanSupplier current) {
    ObjectWriter writer = context.target().writer(FieldManager.HELM);
    String key = wanted.id().ref().key();
    ObjectNode live = writer.read(wanted).orElse(null);
    ObjectNode manifest = wanted.manifest();
    if (live == null
        ? TaskState.of(manifest) != null || optsOutOfHealing(manifest)
        : needsNoHeal(context, tracked, wanted, live)) {
      return true;
    }
    Optional<WriteLoss> loss =
        live == null ? Optional.empty() : WriteLoss.of(live, manifest, List.of(), wanted.ignored());
    if (loss.isPresent()) {
      skippedHeals.add(loss.get().lineFor(wanted.id().toString()));
      return true;
    }
    Optional<HealBackoff.Streak> streak = backoff.pause(wanted.id(), Instant.now());
    if (streak.isPresent()) {
      contested.add(object);
      context.recheckAt(streak.get().until());
      return true;
    }
    if (!current.getAsBoolean()) {
      return false;
    }
    context.commit();
    try {
      ObjectNode after = writer.heal(wanted, backoff, () -> writer.apply(wanted)).object();
      tracked.sound.put(key, fingerprint(wanted, after));
      tracked.healed = true;
      tracked.changed(Outcome.Change.UPDATED);
    } catch (ObjectWriter.LeftAlone justAsked) {
      // The object has just opted out of healing, which the next run will see.
    }
    return true;
  }

  private static boolean needsNoHeal(
      StepContext context, TrackedItem tracked, DesiredObject wanted, ObjectNode live) {
    String key = wanted.id().ref().key();
    if (!tracked.storageIn(context.target()).mayManage(live)
        || TargetCluster.isTerminating(live)
        || optsOutOfHealing(live)
        || fingerprint(wanted, live).equals(tracked.sound.get(key))) {
      return true;
    }
    Optional<Boolean> differs =
        context.target().writer(FieldManager.HELM).differsIfKnown(wanted, live);
    if (differs.isEmpty() && !tracked.sound.containsKey(key)) {
      // The dry run failed, perhaps because the release's own webhook is not up yet. There is no
      // other sign of drift, so look again later.
      context.recheckAfter(DRY_RUN_RECHECK);
      return true;
    }
    if (!differs.orElse(true)) {
      tracked.sound.put(key, fingerprint(wanted, live));
    }
    return !differs.orElse(true);
  }

  static boolean optsOutOfHealing(JsonNode object) {
    return !Collections.disjoint(
        SyncOption.of(object), Set.of(SyncOption.NO_HEALING, SyncOption.SKIP));
  }

  // Someone may have started helm since the history was read, and the change may be its work.
  private static boolean isCurrent(ReleaseRevision revision, ReleaseStorage storage) {
    return storage
        .read()
        .latest()
        .filter(
            latest -> latest.uid().equals(revision.uid()) && latest.is(ReleaseRevision.DEPLOYED))
        .isPresent();
  }

  private static String fingerprint(DesiredObject wanted, ObjectNode live) {
    return fingerprint(LiveObject.of(wanted.type(), live, FieldManager.HELM), wanted.ignored());
  }

  /**
   * A Secret is compared by version. Helm may own its values as {@code stringData}, and an edit
   * does not change that ownership.
   */
  private static String fingerprint(LiveObject live, List<String> ignored) {
    return (live.secretValues() == null ? live.fields() : "v" + live.version())
        + String.join("", ignored);
  }

  private JsonNode manifestOf(ObjectName object, ReleaseRevision revision) {
    Map<ObjectName, JsonNode> parsed = manifests.get();
    if (parsed == null) {
      parsed = revision.manifestsByName();
      manifests = new SoftReference<>(parsed);
    }
    return requireNonNull(parsed.get(object));
  }
}
