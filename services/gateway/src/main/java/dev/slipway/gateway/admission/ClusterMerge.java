package dev.slipway.gateway.admission;

import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.Desired;
import dev.slipway.model.Field;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.cluster.SelectableCluster;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a write of a cluster keeps of the stored one: raised versions, and an opened window. */
final class ClusterMerge {
  private ClusterMerge() {}

  static Manifest of(Manifest given, @Nullable Desired before) {
    if (!(given.spec() instanceof SelectableCluster)) {
      return given;
    }
    Map<String, String> annotations = new HashMap<>(given.annotations());
    annotations.compute(
        MaintenanceSchedule.OPEN_UNTIL,
        (key, unused) -> before == null ? null : before.metadata().annotations().get(key));
    Manifest manifest =
        new Manifest(
            given.key(),
            given.origin(),
            given.kind(),
            given.labels(),
            annotations,
            given.owners(),
            given.resourceVersion(),
            given.spec());
    if (!(given.spec() instanceof ClusterSpec spec)) {
      return manifest;
    }
    if (!given.owners().isEmpty()) {
      return checked(raisedByFleet(given, spec, before));
    }
    ClusterSpec stored = before == null ? null : Kinds.CLUSTER.readSpec(before.spec());
    return stored == null || stored.versionsFrom() == null || spec.versionsFrom() == null
        ? manifest
        : checked(manifest.with(spec.atLeast(stored.talosVersion(), stored.kubernetesVersion())));
  }

  /** The Fleet's copy may be old, so only its versions are taken. It never becomes the owner. */
  private static Manifest raisedByFleet(
      Manifest given, ClusterSpec asked, @Nullable Desired before) {
    String fleet = given.owners().get(0).name();
    if (before == null || !Kinds.CLUSTER.readSpec(before.spec()).followsVersionsOf(fleet)) {
      throw Refusal.conflict(
          "Cluster " + given.key().name() + " does not take its versions from Fleet " + fleet);
    }
    ClusterSpec raised =
        Kinds.CLUSTER
            .readSpec(before.spec())
            .atLeast(asked.talosVersion(), asked.kubernetesVersion());
    return new Manifest(
        given.key(),
        given.origin(),
        given.kind(),
        before.metadata().labels(),
        before.metadata().annotations(),
        List.of(),
        null,
        raised);
  }

  private static Manifest checked(Manifest merged) {
    Field root = Field.root();
    merged.spec().check(root.at("spec"));
    Refusal.ifAny(merged.origin().violations(root));
    return merged;
  }
}
