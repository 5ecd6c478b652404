package dev.slipway.talos.cluster;

import dev.slipway.common.controller.Proposal;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.pki.KeyType;
import dev.slipway.talos.change.Origins;
import dev.slipway.talos.change.Version;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.secrets.Bundles;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.secrets.StoredBundle;
import jakarta.inject.Singleton;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What a request would do to a Cluster, beside what it would do to each of its Machines. */
@Singleton
class ClusterPreview {
  private final Bundles bundles;

  ClusterPreview(Bundles bundles) {
    this.bundles = bundles;
  }

  List<Preview.Change> of(Proposal<ClusterSpec, ClusterStatus, Remembered> proposal) {
    Owner owner = Owner.of(proposal.metadata());
    ApplyRef etcd = ApplyRef.of("EtcdCluster", "talos.dev", owner.namespace(), owner.name());
    ApplyRef secret = OwnSecrets.item(Bundles.secretOf(owner));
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
        bundles.read(owner) instanceof Bundles.Present present
            ? Optional.of(present.stored())
            : Optional.empty();
    Origins origins =
        stored
            .map(found -> found.origins(proposal.resource()))
            .orElseGet(() -> new Origins(Origins.firstShape(spec), null, null));
    Optional<String> fault =
        origins
            .objection(spec)
            .map(Obstacle::message)
            .or(
                () ->
                    patchFault(
                        new MachineConfigs(
                            owner.name(),
                            spec,
                            stored.map(StoredBundle::bundle).orElseGet(ClusterPreview::throwaway),
                            origins.shape())));
    if (fault.isPresent()) {
      return List.of(change(etcd, Impact.FAIL, fault.get()));
    }
    if (!status.initialized() && stored.flatMap(StoredBundle::bootstrap).isEmpty()) {
      changes.add(change(etcd, Impact.CREATE, "the marked Machine is bootstrapped"));
    }
    proposal
        .stored()
        .map(Snapshot::spec)
        .filter(before -> status.initialized())
        .ifPresent(
            before -> {
              if (!before.kubernetesVersion().equals(spec.kubernetesVersion())) {
                changes.add(
                    change(
                        CoreWorkloads.PROXY,
                        Impact.UPGRADE,
                        "after the kubelets, unless it is disabled or its image is pinned"));
              }
              if (Version.of(before.talosVersion()).orElseThrow().minor()
                  < Version.of(spec.talosVersion()).orElseThrow().minor()) {
                changes.add(
                    change(
                        CoreWorkloads.DNS,
                        Impact.UPGRADE,
                        "after the nodes, unless it is disabled or its image is pinned"));
              }
            });
    return changes;
  }

  private static Optional<String> patchFault(MachineConfigs configs) {
    try {
      configs.checkPatches();
      return Optional.empty();
    } catch (InvalidConfig e) {
      return Optional.of(ErrorMessages.describe(e));
    }
  }

  /** Patches need a config to be tried on, and a new Cluster has no keys yet. */
  private static SecretsBundle throwaway() {
    return SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }

  private static Preview.Change change(ApplyRef item, Impact impact, String detail) {
    return new Preview.Change(item, impact, detail, null);
  }
}
