package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Proposal;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.pki.KeyType;
import dev.slipway.talos.change.FixedSettings;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.secrets.StoredBundle;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a request would do to a Cluster, beside what it would do to each of its Machines. */
@Singleton
class ClusterPreview {
  private final BundleStore bundles;

  ClusterPreview(BundleStore bundles) {
    this.bundles = bundles;
  }

  List<Preview.Change> of(Proposal<ClusterSpec, ClusterStatus, ClusterProgress> proposal) {
    SecretOwner owner = SecretOwner.of(proposal.metadata());
    ApplyRef etcd = ApplyRef.of("EtcdCluster", "talos.dev", owner.namespace(), owner.name());
    ApplyRef secret = ManagedSecrets.item(BundleStore.secretOf(owner));
    ClusterStatus status = proposal.resource().details().orElse(ClusterStatus.NONE);
    List<Preview.Change> changes = new ArrayList<>();
    if (proposal.metadata().deleting()) {
      if (status.initialized()) {
        changes.add(change(etcd, Impact.DELETE, "every object of the cluster is lost"));
      }
      changes.add(change(secret, Impact.DELETE, "the cluster's keys"));
      return changes;
    }
    ClusterSpec spec = proposal.spec();
    Optional<StoredBundle> stored =
        bundles.read(owner) instanceof BundleStore.Present present
            ? Optional.of(present.stored())
            : Optional.empty();
    FixedSettings fixedSettings =
        stored
            .map(found -> found.fixedSettings(proposal.resource()))
            .orElseGet(() -> new FixedSettings(FixedSettings.firstShape(spec), null, null));
    Optional<Obstacle> fault = fixedSettings.objection(spec);
    if (fault.isEmpty()) {
      SecretsBundle bundle = stored.map(StoredBundle::bundle).orElseGet(ClusterPreview::throwaway);
      fault = ClusterController.patchFault(owner, spec, bundle, fixedSettings);
    }
    if (fault.isPresent()) {
      return List.of(change(etcd, Impact.FAIL, fault.get().message()));
    }
    if (!status.initialized()
        && proposal.inCluster(Kinds.MACHINE, owner.name()).stream()
            .anyMatch(machine -> machine.spec().existing() != null)) {
      changes.add(change(etcd, Impact.NOTE, "the running etcd is taken over as it is"));
    } else if (!status.initialized() && stored.flatMap(StoredBundle::bootstrap).isEmpty()) {
      changes.add(change(etcd, Impact.CREATE, "the marked Machine is bootstrapped"));
    }
    ClusterSpec before =
        proposal.stored().filter(unused -> status.initialized()).map(Snapshot::spec).orElse(spec);
    String unless = ", unless it is disabled or its image is pinned";
    if (!before.kubernetesVersion().equals(spec.kubernetesVersion())) {
      changes.add(change(CoreImageUpdater.PROXY, Impact.UPGRADE, "after the kubelets" + unless));
    }
    if (ReleaseVersion.of(before.talosVersion()).orElseThrow().minor()
        < ReleaseVersion.of(spec.talosVersion()).orElseThrow().minor()) {
      changes.add(change(CoreImageUpdater.DNS, Impact.UPGRADE, "after the nodes" + unless));
    }
    return changes;
  }

  /** Patches need a config to be tried on, and a new Cluster has no keys yet. */
  private static SecretsBundle throwaway() {
    return SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }

  private static Preview.Change change(ApplyRef item, Impact impact, String detail) {
    return new Preview.Change(item, impact, detail, null);
  }
}
