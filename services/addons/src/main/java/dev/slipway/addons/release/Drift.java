package dev.slipway.addons.release;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.Differences;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Readiness;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.common.health.Health;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.Outcome;
import java.lang.ref.SoftReference;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Puts back the objects of one deployed revision when they are edited or deleted. It applies them
 * as Helm did, so no hook runs and the history stays as it is. It is kept between passes, and reads
 * only what its watches say has changed.
 */
final class Drift {
  private static final String HELMS_FIELD_MANAGER = "helm";
  private static final int MOST_HEALS = 5;
  private static final Duration CONTEST = Duration.ofMinutes(10);

  private final List<ObjectName> objects;
  private SoftReference<Map<ObjectName, JsonNode>> manifests;
  private final Map<ObjectName, String> soundAtVersion = new HashMap<>();
  private final Set<ObjectName> established = new HashSet<>();

  /**
   * The digest of differences that an apply did not change, such as {@code 1000m} stored as {@code
   * 1}.
   */
  private final Map<ObjectName, String> harmless = new HashMap<>();

  private final Map<ObjectName, List<Instant>> healedAt = new HashMap<>();
  private final Set<ObjectName> contested = new LinkedHashSet<>();
  private final List<ObjectName> unserved = new ArrayList<>();

  Drift(Revision revision) {
    Map<ObjectName, JsonNode> parsed = revision.manifestsByName();
    this.objects = List.copyOf(parsed.keySet());
    this.manifests = new SoftReference<>(parsed);
  }

  /**
   * The objects whose health is still in question. A chart may have dozens of large CRDs, and one
   * that is established stays so.
   */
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

  /**
   * Heals what has drifted, and marks the note if anything had.
   *
   * @return the objects that it has just read and found sound
   */
  Map<ObjectName, JsonNode> heal(
      Surroundings around, Note note, Revision revision, ReleaseRecords records) {
    Target target = around.target();
    Map<ObjectName, JsonNode> read = new HashMap<>();
    contested.clear();
    unserved.clear();
    for (ObjectName object : objects) {
      if (!target.serves(object)) {
        unserved.add(object);
        continue;
      }
      Optional<String> watched = target.watchAmongReleased(object);
      // A Job is meant to end, and may be set to disappear then.
      if (object.groupKind().equals("batch/Job")
          || (!around.syncAsked()
              && watched.isPresent()
              && watched.get().equals(soundAtVersion.get(object)))) {
        continue;
      }
      Optional<JsonNode> live = target.read(object);
      ObjectNode wanted = asHelmApplies(manifestOf(object, revision), note, live);
      if (live.isPresent() && sound(object, wanted, live.get(), note)) {
        remember(object, live.get());
        read.put(object, live.get());
        continue;
      }
      established.remove(object);
      soundAtVersion.remove(object);
      List<Instant> recent = healedAt.computeIfAbsent(object, unused -> new ArrayList<>());
      recent.removeIf(time -> time.plus(CONTEST).isBefore(around.now()));
      if (recent.size() >= MOST_HEALS && !around.syncAsked()) {
        contested.add(object);
        continue;
      }
      // Someone's helm may have begun since the history was read, and this be its work.
      if (records
          .read()
          .latest()
          .filter(latest -> latest.uid().equals(revision.uid()) && latest.is(Revision.DEPLOYED))
          .isEmpty()) {
        return Map.of();
      }
      around.commit();
      JsonNode after = target.apply(object, wanted, HELMS_FIELD_MANAGER);
      harmless.put(object, Digests.of(Differences.between(wanted, after).toString()));
      remember(object, after);
      if (live.isEmpty() || !Differences.content(live.get()).equals(Differences.content(after))) {
        recent.add(around.now());
        note.healed = true;
        note.changed(Outcome.Change.UPDATED);
      }
    }
    return read;
  }

  private boolean sound(ObjectName object, JsonNode wanted, JsonNode live, Note note) {
    String owner =
        live.at("/metadata/annotations").path(Revision.RELEASE_NAME_ANNOTATION).asText(note.name);
    if (!owner.equals(note.name) || live.path("metadata").has("deletionTimestamp")) {
      return true;
    }
    Map<String, JsonNode> differences = Differences.between(wanted, live);
    return differences.isEmpty() || Digests.of(differences.toString()).equals(harmless.get(object));
  }

  private void remember(ObjectName object, JsonNode live) {
    soundAtVersion.put(object, live.at("/metadata/resourceVersion").asText());
    if (object.groupKind().equals(Readiness.DEFINITION) && Health.of(live).healthy()) {
      established.add(object);
    }
  }

  private JsonNode manifestOf(ObjectName object, Revision revision) {
    Map<ObjectName, JsonNode> parsed = manifests.get();
    if (parsed == null) {
      parsed = revision.manifestsByName();
      manifests = new SoftReference<>(parsed);
    }
    return requireNonNull(parsed.get(object));
  }

  private static ObjectNode asHelmApplies(JsonNode manifest, Note note, Optional<JsonNode> live) {
    ObjectNode wanted = manifest.deepCopy();
    ObjectNode metadata = wanted.withObjectProperty("metadata");
    metadata.withObjectProperty("labels").put(Target.MANAGED_BY_LABEL, Target.HELM);
    metadata
        .withObjectProperty("annotations")
        .put(Revision.RELEASE_NAME_ANNOTATION, note.name)
        .put(Revision.RELEASE_NAMESPACE_ANNOTATION, note.namespace);
    if (wanted.path("kind").asText().equals("Secret")
        && wanted.remove("stringData") instanceof ObjectNode plain) {
      plain
          .properties()
          .forEach(
              entry ->
                  wanted
                      .withObjectProperty("data")
                      .put(
                          entry.getKey(),
                          Base64.getEncoder()
                              .encodeToString(entry.getValue().asText("").getBytes(UTF_8))));
    }
    if (live.filter(Drift::autoscaled).isPresent()
        && wanted.get("spec") instanceof ObjectNode spec) {
      spec.remove("replicas");
    }
    return wanted;
  }

  private static boolean autoscaled(JsonNode live) {
    return live.at("/metadata/managedFields")
        .valueStream()
        .anyMatch(
            entry ->
                entry.path("subresource").asText().equals("scale")
                    && !entry.path("manager").asText().startsWith("kubectl"));
  }
}
