package dev.slipway.addons.history;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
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

/** One release's Secrets in its cluster, and the repairs that Helm has no command for. */
public record ReleaseRecords(Target target, String namespace, String name) {
  private static final int FAILED_INSTALLS_KEPT = 10;

  /** Reads the history, and watches it. */
  public History read() {
    WatchSelector secrets =
        WatchSelector.labelled(ResourceType.SECRET, namespace, ChartRelease.recordLabels(name));
    List<Revision> revisions =
        target.api().list(ResourceType.SECRET, namespace, secrets.query()).stream()
            .map(Revision::new)
            .sorted(Comparator.comparingInt(Revision::number))
            .toList();
    target.watch(secrets);
    return new History(revisions);
  }

  /**
   * Frees a release from a dead operation and keeps its record. It throws if the revision has
   * changed.
   */
  public void markFailed(Revision revision) {
    target.api().mergePatch(ResourceType.SECRET, revision.id(), revision.asFailed());
  }

  /**
   * Helm bounds the history on upgrade, but not on install. A record goes only if it lists no
   * object of its own.
   */
  public void trimFailedInstalls(History history) {
    List<Revision> revisions = history.revisions();
    for (Revision old :
        revisions.subList(0, Math.max(0, revisions.size() - FAILED_INSTALLS_KEPT + 1))) {
      if (old.is(Revision.FAILED)
          && Set.copyOf(history.latest().orElseThrow().objects()).containsAll(old.objects())) {
        target.api().delete(ResourceType.SECRET, old.id(), old.uid());
      }
    }
  }

  /** Deletes the release's objects that only failed or interrupted revisions left behind. */
  public void deleteOrphans(
      History history, BiPredicate<ObjectName, JsonNode> mayGo, Runnable beforeDeleting) {
    List<Revision> suspects = history.possiblyOrphaning();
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
            .filter(live -> marks(live) && !SyncOption.KEEP.isIn(live) && mayGo.test(object, live))
            .ifPresent(
                live -> {
                  beforeDeleting.run();
                  target.delete(object, live);
                });
      }
    }
  }

  /** Whether a live object still says that it is this release's. */
  public boolean marks(JsonNode live) {
    return ChartRelease.marks(namespace, name, live) && OwnerMark.of(live).uid().isEmpty();
  }
}
