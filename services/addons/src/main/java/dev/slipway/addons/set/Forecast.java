package dev.slipway.addons.set;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import dev.slipway.addons.hostkey.ExtraHosts;
import dev.slipway.addons.hostkey.HostKeyStep;
import dev.slipway.addons.objects.ManifestStep;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.ReleasePreview;
import dev.slipway.addons.release.Secrets;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.TaskHandle;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says what passes over a proposed spec would do. It only reads, and its progress is a copy. */
record Forecast(Assignment assignment, Progress progress, Secrets secrets, Workshop workshop) {

  List<Change> changes(ClusterAccess access) {
    Blueprint blueprint = assignment.wanted();
    if (access instanceof ClusterAccess.Denied denied) {
      return withoutCluster(blueprint, denied);
    }
    ClusterAccess.Granted granted = (ClusterAccess.Granted) access;
    progress.moveTo(granted.clusterUid());
    progress.follow(blueprint);
    Target target =
        new Target(
            workshop.views().of(granted.cluster().toString(), granted.client()),
            granted.kubeconfig(),
            null);
    try {
      List<Change> changes = new ArrayList<>();
      Set<ApplyRef> behindHeld = new HashSet<>();
      for (Note note : progress.unwanted(blueprint)) {
        Optional<Change> change =
            removal(note, target)
                .map(
                    found ->
                        found.impact() == Impact.DELETE && behindHeld.contains(note.ref())
                            ? new Change(
                                note.ref(),
                                Impact.HELD,
                                "what depends on it waits for approval",
                                null)
                            : found);
        change
            .filter(found -> found.impact() == Impact.HELD)
            .ifPresent(held -> behindHeld.addAll(note.needs));
        change.ifPresent(changes::add);
      }
      blueprint.items().forEach(item -> changes.addAll(wanted(item, blueprint, target)));
      return changes;
    } catch (ApiFailure e) {
      throw new IllegalStateException(
          "the cluster " + assignment.spec().clusterRef() + " cannot be read: " + e.message());
    }
  }

  /**
   * A cluster that is yet to be built gets everything. Of one that is away, nothing can be told.
   */
  private List<Change> withoutCluster(Blueprint blueprint, ClusterAccess.Denied denied) {
    if (progress.notes.stream().anyMatch(note -> note.installed || note.deployed != null)) {
      throw new IllegalStateException(denied.message());
    }
    return blueprint.items().stream()
        .filter(item -> item instanceof Item.Chart || item instanceof Item.Manifest)
        .map(item -> new Change(item.ref(), Impact.CREATE, "once the cluster answers", null))
        .toList();
  }

  private Optional<Change> removal(Note note, Target target) {
    String setUid = assignment.metadata().uid();
    if (assignment.alsoListedBy(note.ref()).isPresent()) {
      return Optional.empty();
    }
    if (note.object == null) {
      ReleaseRecords records = recordsOf(note, target);
      return new ReleasePreview(note, records.read(), records).ofUnwanted(setUid);
    }
    return target
        .read(note.object)
        .filter(live -> ManifestStep.madeBy(setUid, live))
        .map(
            live ->
                !note.approved
                        && (SyncOption.KEEP.isIn(live)
                            || target.data().lostWith(live, false).isPresent())
                    ? new Change(note.ref(), Impact.HELD, "it is deleted only after approval", null)
                    : new Change(note.ref(), Impact.DELETE, null, null));
  }

  private List<Change> wanted(Item item, Blueprint blueprint, Target target) {
    Optional<String> claimant = assignment.claimedBy(item.ref());
    if (item instanceof Item.Manifest manifest) {
      return manifest.obstacle() != null
          ? held(item, manifest.obstacle().message())
          : object(manifest, target);
    }
    if (!(item instanceof Item.Chart chart)) {
      return List.of();
    }
    if (claimant.isPresent()) {
      return held(item, "the AddonSet " + claimant.get() + " lists this release too, and is older");
    }
    if (chart.obstacle() != null) {
      return held(item, chart.obstacle().message());
    }
    Note note = progress.find(item.ref()).orElseThrow();
    ReleaseRecords records = recordsOf(note, target);
    History history = records.read();
    note.installed = history.installedBy(assignment.metadata().uid());
    ReleasePreview preview = new ReleasePreview(note, history, records);
    if (!chart.ref().equals(blueprint.argoCd())) {
      return preview.ofWanted(chart.recipe(), secrets, workshop.charts(), interest());
    }
    HostKeyStep.inherit(progress.trust, target, note.namespace, note.name);
    Optional<Item.HostKey> hostKey = blueprint.hostKeyFor(chart);
    hostKey.ifPresent(key -> progress.trust.follow(key.repository()));
    Optional<Change> scan =
        hostKey
            .filter(key -> progress.trust.pinned.isEmpty() && key.repository().knownHosts() == null)
            .map(
                key ->
                    new Change(
                        item.ref(),
                        Impact.UPDATE,
                        "upgrade with the host keys of " + key.ref().name(),
                        null));
    List<Change> changes =
        preview.ofWanted(
            ExtraHosts.addTo(chart, hostKey, progress.trust),
            secrets,
            workshop.charts(),
            interest());
    return changes.isEmpty() ? scan.stream().toList() : changes;
  }

  private List<Change> object(Item.Manifest item, Target target) {
    Optional<ObjectNode> live = target.read(item.object());
    if (live.isEmpty()) {
      return List.of(new Change(item.ref(), Impact.CREATE, null, null));
    }
    try {
      ObjectNode manifest = ManifestStep.filled(item, secrets);
      if (ManifestStep.madeBy(assignment.metadata().uid(), live.get())) {
        manifest
            .withObject("/metadata/labels")
            .put(Revision.INSTALLED_BY_LABEL, assignment.metadata().uid());
      }
      return ManifestStep.differs(target, item.object(), manifest, live.get())
          ? List.of(new Change(item.ref(), Impact.UPDATE, null, null))
          : List.of();
    } catch (IllegalArgumentException e) {
      return held(item, ErrorMessages.describe(e));
    }
  }

  private static List<Change> held(Item item, String why) {
    return List.of(new Change(item.ref(), Impact.HELD, why, null));
  }

  private static ReleaseRecords recordsOf(Note note, Target target) {
    return new ReleaseRecords(target, note.namespace, note.name);
  }

  private TaskHandle interest() {
    return new TaskHandle(assignment.metadata().namespace());
  }
}
