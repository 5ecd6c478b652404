package dev.slipway.addons.reconcile;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.AddonServices;
import dev.slipway.addons.context.SecretReader;
import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.history.ReleaseStorage;
import dev.slipway.addons.hostkey.KnownHostsValues;
import dev.slipway.addons.plan.AddonPlan;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.addons.release.ReleasePreview;
import dev.slipway.addons.step.ManifestStep;
import dev.slipway.addons.step.ObjectRemovalStep;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.process.TaskHandle;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Works out what reconciling a proposed spec would change. It only reads, and works on a copy of
 * the progress.
 */
record AddonSetPreview(
    DesiredAddons desired, AddonProgress progress, SecretReader secrets, AddonServices services) {

  List<Change> changes(ClusterAccess access) {
    AddonPlan plan = desired.plan();
    if (access instanceof ClusterAccess.Denied denied) {
      return withoutCluster(plan, denied);
    }
    ClusterAccess.Granted granted = (ClusterAccess.Granted) access;
    progress.useCluster(granted.clusterUid());
    progress.trackAll(plan);
    TargetCluster target =
        new TargetCluster(
            services.views().of(granted.cluster().toString(), granted.client()),
            granted.kubeconfig(),
            null);
    try {
      List<Change> changes = new ArrayList<>();
      Set<ApplyRef> behindHeld = new HashSet<>();
      for (TrackedItem tracked : progress.unwanted(plan)) {
        Change change = removal(tracked, target).orElse(null);
        if (change == null) {
          continue;
        }
        if (change.impact() == Impact.DELETE && behindHeld.contains(tracked.ref())) {
          change =
              new Change(tracked.ref(), Impact.HELD, "what depends on it waits for approval", null);
        }
        if (change.impact() == Impact.HELD) {
          behindHeld.addAll(tracked.needs);
        }
        changes.add(change);
      }
      plan.items().forEach(item -> changes.addAll(wanted(item, plan, target)));
      return changes;
    } catch (ApiFailure e) {
      throw new IllegalStateException(
          "the cluster " + desired.spec().clusterRef() + " cannot be read: " + e.message());
    }
  }

  /**
   * A cluster that is not built yet gets everything. For one that is unreachable there is no
   * preview.
   */
  private List<Change> withoutCluster(AddonPlan plan, ClusterAccess.Denied denied) {
    if (progress.items.stream()
        .anyMatch(tracked -> tracked.installed || tracked.deployed != null)) {
      throw new IllegalStateException(denied.message());
    }
    return plan.items().stream()
        .filter(item -> item instanceof PlanItem.Chart || item instanceof PlanItem.Manifest)
        .map(item -> new Change(item.ref(), Impact.CREATE, "once the cluster answers", null))
        .toList();
  }

  private Optional<Change> removal(TrackedItem tracked, TargetCluster target) {
    String setUid = desired.metadata().uid();
    if (desired.alsoListedBy(tracked.ref()).isPresent()) {
      return Optional.empty();
    }
    if (tracked.object == null) {
      ReleaseStorage storage = tracked.storageIn(target);
      return new ReleasePreview(tracked, storage.read(), storage).ofUnwanted(setUid);
    }
    return target
        .read(tracked.object)
        .filter(live -> ManifestStep.createdBy(setUid, live))
        .map(
            live ->
                ObjectRemovalStep.needsApproval(tracked, live, target)
                    ? new Change(
                        tracked.ref(), Impact.HELD, "it is deleted only after approval", null)
                    : new Change(tracked.ref(), Impact.DELETE, null, null));
  }

  private List<Change> wanted(PlanItem item, AddonPlan plan, TargetCluster target) {

    if (item instanceof PlanItem.Manifest manifest) {
      return manifest.obstacle() != null
          ? held(item, manifest.obstacle().message())
          : object(manifest, target);
    }
    if (!(item instanceof PlanItem.Chart chart)) {
      return List.of();
    }
    Optional<Obstacle> obstacle =
        desired.conflictOver(item).or(() -> Optional.ofNullable(chart.obstacle()));
    if (obstacle.isPresent()) {
      return held(item, obstacle.get().message());
    }
    TrackedItem tracked = progress.find(item.ref()).orElseThrow();
    ReleaseStorage storage = tracked.storageIn(target);
    ReleaseHistory history = storage.read();
    tracked.installed = history.installedBy(desired.metadata().uid());
    ReleasePreview preview = new ReleasePreview(tracked, history, storage);
    if (!chart.ref().equals(plan.argoCd())) {
      return preview.ofWanted(chart.definition(), secrets, services.charts(), newTaskHandle());
    }
    progress.hostKeys.inherit(target, tracked.namespace, tracked.name);
    Optional<PlanItem.HostKey> hostKey = plan.hostKeyFor(chart);
    hostKey.ifPresent(key -> progress.hostKeys.follow(key.repository()));

    List<Change> changes =
        preview.ofWanted(
            KnownHostsValues.addTo(chart, hostKey, progress.hostKeys),
            secrets,
            services.charts(),
            newTaskHandle());
    if (changes.isEmpty()
        && hostKey.isPresent()
        && hostKey.get().repository().knownHosts() == null
        && progress.hostKeys.pinned.isEmpty()) {
      String detail = "upgrade with the host keys of " + hostKey.get().ref().name();
      return List.of(new Change(item.ref(), Impact.UPDATE, detail, null));
    }
    return changes;
  }

  private List<Change> object(PlanItem.Manifest item, TargetCluster target) {
    Optional<ObjectNode> live = target.read(item.object());
    if (live.isEmpty()) {
      return List.of(new Change(item.ref(), Impact.CREATE, null, null));
    }
    try {
      ObjectNode manifest = ManifestStep.withSecretData(item, secrets);
      if (ManifestStep.createdBy(desired.metadata().uid(), live.get())) {
        manifest
            .withObject("/metadata/labels")
            .put(ReleaseRevision.INSTALLED_BY_LABEL, desired.metadata().uid());
      }
      return ManifestStep.differs(target, item.object(), manifest, live.get())
          ? List.of(new Change(item.ref(), Impact.UPDATE, null, null))
          : List.of();
    } catch (IllegalArgumentException e) {
      return held(item, ErrorMessages.describe(e));
    }
  }

  private static List<Change> held(PlanItem item, String why) {
    return List.of(new Change(item.ref(), Impact.HELD, why, null));
  }

  private TaskHandle newTaskHandle() {
    return new TaskHandle(desired.metadata().namespace());
  }
}
