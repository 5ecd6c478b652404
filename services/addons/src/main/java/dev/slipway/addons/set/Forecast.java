package dev.slipway.addons.set;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ApiErrors;
import dev.slipway.addons.cluster.Differences;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.hostkey.ExtraHosts;
import dev.slipway.addons.hostkey.HostKeyStep;
import dev.slipway.addons.objects.ManifestStep;
import dev.slipway.addons.plan.Blueprint;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Foundations;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.ReleasePreview;
import dev.slipway.addons.release.Secrets;
import dev.slipway.common.Faults;
import dev.slipway.common.kube.Access;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Says what passes over a proposed spec would do. It only reads, and its progress is a copy. */
record Forecast(Assignment assignment, Progress progress, Secrets secrets) {

  List<Change> changes(Access access) {
    Blueprint blueprint = assignment.wanted();
    if (access instanceof Access.Denied denied) {
      return withoutCluster(blueprint, denied);
    }
    Access.Granted granted = (Access.Granted) access;
    progress.moveTo(granted.clusterUid());
    progress.follow(blueprint);
    try (Target target = Target.unwatched(granted)) {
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
      blueprint.items().forEach(item -> wanted(item, blueprint, target).ifPresent(changes::add));
      return changes;
    } catch (KubernetesClientException e) {
      throw new IllegalStateException(
          "the cluster "
              + assignment.spec().clusterRef()
              + " cannot be read: "
              + ApiErrors.describe(e));
    }
  }

  /**
   * A cluster that is yet to be built gets everything. Of one that is away, nothing can be told.
   */
  private List<Change> withoutCluster(Blueprint blueprint, Access.Denied denied) {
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
      return ReleasePreview.ofUnwanted(note, recordsOf(note, target), setUid);
    }
    return target
        .read(note.object)
        .filter(live -> ManifestStep.madeBy(setUid, live))
        .map(
            live ->
                !note.approved && Foundations.of(live).isPresent()
                    ? new Change(note.ref(), Impact.HELD, "it is deleted only after approval", null)
                    : new Change(note.ref(), Impact.DELETE, null, null));
  }

  private Optional<Change> wanted(Item item, Blueprint blueprint, Target target) {
    Optional<String> claimant = assignment.claimedBy(item.ref());
    if (item instanceof Item.Manifest manifest) {
      return manifest.obstacle() != null
          ? held(item, manifest.obstacle().message())
          : object(manifest, target);
    }
    if (!(item instanceof Item.Chart chart)) {
      return Optional.empty();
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
    if (!chart.ref().equals(blueprint.argoCd())) {
      return ReleasePreview.ofWanted(chart.recipe(), note, history, records, secrets);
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
    return ReleasePreview.ofWanted(
            ExtraHosts.addTo(chart, hostKey, progress.trust), note, history, records, secrets)
        .or(() -> scan);
  }

  private Optional<Change> object(Item.Manifest item, Target target) {
    Optional<JsonNode> live = target.read(item.object());
    if (live.isEmpty()) {
      return Optional.of(new Change(item.ref(), Impact.CREATE, null, null));
    }
    try {
      Set<String> fields =
          Differences.between(ManifestStep.filled(item, secrets), live.get()).keySet();
      return fields.isEmpty()
          ? Optional.empty()
          : Optional.of(
              new Change(item.ref(), Impact.UPDATE, "changes " + String.join(", ", fields), null));
    } catch (IllegalArgumentException e) {
      return held(item, Faults.describe(e));
    }
  }

  private static Optional<Change> held(Item item, String why) {
    return Optional.of(new Change(item.ref(), Impact.HELD, why, null));
  }

  private static ReleaseRecords recordsOf(Note note, Target target) {
    return new ReleaseRecords(target, note.namespace, note.name);
  }
}
