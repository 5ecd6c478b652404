package dev.slipway.addons.history;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.helm.render.ChartRelease;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.watch.WatchSelector;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * Reads the Secrets in which Helm stores one release, and makes the repairs that Helm has no
 * command for.
 */
public record ReleaseStorage(TargetCluster target, String namespace, String name) {
  private static final int FAILED_INSTALLS_KEPT = 10;

  /** Reads the history, and watches it. */
  public ReleaseHistory read() {
    WatchSelector secrets =
        WatchSelector.labelled(ResourceType.SECRET, namespace, ChartRelease.recordLabels(name));
    List<ReleaseRevision> revisions =
        target.api().list(ResourceType.SECRET, namespace, secrets.query()).stream()
            .map(ReleaseRevision::new)
            .sorted(Comparator.comparingInt(ReleaseRevision::number))
            .toList();
    target.watch(secrets);
    return new ReleaseHistory(revisions);
  }

  /**
   * Marks the revision of an interrupted helm as failed, which unlocks the release. It throws if
   * the revision has changed.
   */
  public void markFailed(ReleaseRevision revision) {
    target.api().mergePatch(ResourceType.SECRET, revision.id(), revision.asFailed());
  }

  /**
   * Helm limits the history on upgrade, but not on install. A revision is deleted only if the
   * latest one lists all of its objects.
   */
  public void trimFailedInstalls(ReleaseHistory history) {
    List<ReleaseRevision> revisions = history.revisions();
    for (ReleaseRevision old :
        revisions.subList(0, Math.max(0, revisions.size() - FAILED_INSTALLS_KEPT + 1))) {
      if (old.is(ReleaseRevision.FAILED)
          && Set.copyOf(history.latest().orElseThrow().objects()).containsAll(old.objects())) {
        target.api().delete(ResourceType.SECRET, old.id(), old.uid());
      }
    }
  }

  /** Deletes the release's objects that only failed or interrupted revisions left behind. */
  public void deleteOrphans(
      ReleaseHistory history,
      BiPredicate<ObjectName, JsonNode> mayDelete,
      Runnable beforeDeleting) {
    List<ReleaseRevision> suspects = history.possiblyOrphaning();
    if (suspects.isEmpty()) {
      return;
    }
    Set<ObjectId> wanted =
        history.latest().orElseThrow().objects().stream().map(target::id).collect(toSet());
    for (ObjectName object :
        suspects.stream().flatMap(revision -> revision.objects().stream()).distinct().toList()) {
      if (!wanted.contains(target.id(object))) {
        target
            .read(object)
            .filter(
                live -> marks(live) && !SyncOption.KEEP.isIn(live) && mayDelete.test(object, live))
            .ifPresent(
                live -> {
                  beforeDeleting.run();
                  target.delete(object, live);
                });
      }
    }
  }

  /** Whether no other release and no Application has marked the object as its own. */
  public boolean mayManage(JsonNode live) {
    JsonNode owner = live.at("/metadata/annotations").path(ChartRelease.NAME_ANNOTATION);
    return owner.asText(name).equals(name) && OwnerMark.of(live).uid().isEmpty();
  }

  /** Whether a live object is still marked as belonging to this release. */
  public boolean marks(JsonNode live) {
    return ChartRelease.marks(namespace, name, live) && OwnerMark.of(live).uid().isEmpty();
  }
}
