package dev.slipway.addons.release;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.data.DataGuard;
import dev.slipway.kube.data.WriteLoss;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Excerpts;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Predicate;

/** Finds the data that Helm would destroy in a release, by the rule of {@link DataGuard}. */
record DataLossCheck(TrackedItem tracked, ReleaseHistory history, ReleaseStorage storage) {
  private static final String NOT_ITS_OWN = "now another owner's, or marked to be kept";
  private static final int OBJECTS_NAMED = 3;

  /** Other workloads depend on these as a whole, so messages do not name their objects. */
  private static final Set<String> INFRASTRUCTURE = Set.of("a CNI", "a storage engine", "CRDs");

  /** What makes an uninstall need approval, such as "a CNI and CRDs"; empty if nothing does. */
  Optional<String> ofUninstall() {
    return ofUninstall(revision -> true);
  }

  /** The same, counting only the objects of some revisions. */
  Optional<String> ofUninstall(Predicate<ReleaseRevision> counts) {
    Map<String, Set<String>> objectsByLoss = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    Function<String, Set<String>> objectsOf =
        lost -> objectsByLoss.computeIfAbsent(lost, unused -> new TreeSet<>());
    if (history.possiblyLive().stream().filter(counts).anyMatch(ReleaseRevision::hasCrdFolder)) {
      objectsByLoss.put("CRDs", new TreeSet<>());
    }
    manifests(counts)
        .forEach(
            (object, manifest) -> {
              // This counts even if Helm keeps the object, which is useless without the workloads.
              DataGuard.byItself(manifest)
                  .filter(INFRASTRUCTURE::contains)
                  .ifPresent(lost -> objectsByLoss.putIfAbsent(lost, new TreeSet<>()));
              if (!keptByHelm(manifest)) {
                storage
                    .target()
                    .read(object)
                    .flatMap(live -> lostWith(object, live))
                    .ifPresent(
                        lost -> objectsOf.apply(lost).add(storage.target().describe(object)));
              }
            });
    return Optional.of(
            objectsByLoss.entrySet().stream()
                .map(loss -> phrase(loss.getKey(), loss.getValue()))
                .collect(joining(" and ")))
        .filter(text -> !text.isEmpty());
  }

  /**
   * The live objects that an upgrade or a rollback would delete.
   *
   * @param staying the objects of the revision that it makes
   */
  Map<ObjectName, ObjectNode> leaving(Collection<ObjectName> staying) {
    TargetCluster target = storage.target();
    Set<ObjectId> ids = staying.stream().map(target::id).collect(toCollection(HashSet::new));
    Map<ObjectName, ObjectNode> leaving = new LinkedHashMap<>();
    for (ObjectName object : manifests(revision -> true).keySet()) {
      if (ids.add(target.id(object))) {
        target
            .read(object)
            .filter(live -> !keptByHelm(live))
            .ifPresent(live -> leaving.put(object, live));
      }
    }
    return leaving;
  }

  /**
   * What deleting the object would destroy; empty if nothing. Helm would delete it without checking
   * who owns it.
   */
  Optional<String> lostWith(ObjectName object, JsonNode live) {
    if (!storage.marks(live) || SyncOption.KEEP.isIn(live)) {
      return Optional.of(NOT_ITS_OWN);
    }
    boolean generated =
        tracked.generatedKnown
            ? tracked.generated.contains(object.ref().key())
            : object.id().isSecret() && !live.path("data").isEmpty();
    return storage.target().data().lostWith(live, generated);
  }

  /** Empty if writing this manifest would take nothing from the live object. */
  Optional<WriteLoss> lostBy(ObjectName object, JsonNode manifest) {
    return lostBy(
        object, manifest, tracked.generatedKeys.getOrDefault(object.ref().key(), Set.of()));
  }

  /** Whether a rollback would destroy no volume claim or other data that a later revision added. */
  boolean allowRollbackTo(ReleaseRevision to) {
    return leaving(to.objects()).entrySet().stream()
            .allMatch(left -> lostWith(left.getKey(), left.getValue()).isEmpty())
        && to.manifestsByName().entrySet().stream()
            .allMatch(old -> lostBy(old.getKey(), old.getValue(), Set.of()).isEmpty());
  }

  private Optional<WriteLoss> lostBy(ObjectName object, JsonNode manifest, Set<String> keys) {
    return WriteLoss.isPossible(object.id(), keys)
        ? storage
            .target()
            .read(object)
            .flatMap(live -> WriteLoss.of(live, manifest, keys, List.of()))
        : Optional.empty();
  }

  private Map<ObjectName, JsonNode> manifests(Predicate<ReleaseRevision> counts) {
    Map<ObjectName, JsonNode> manifests = new LinkedHashMap<>();
    if (history.exists()) {
      history.possiblyLive().stream()
          .filter(counts)
          .forEach(revision -> revision.manifestsByName().forEach(manifests::putIfAbsent));
    }
    return manifests;
  }

  private static String phrase(String lost, Set<String> objects) {
    if (INFRASTRUCTURE.contains(lost)) {
      return lost;
    }
    return Excerpts.list(objects, OBJECTS_NAMED) + " (" + lost + ")";
  }

  private static boolean keptByHelm(JsonNode object) {
    return object
        .at("/metadata/annotations")
        .path("helm.sh/resource-policy")
        .asText()
        .equals("keep");
  }
}
