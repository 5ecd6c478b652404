package dev.slipway.talos.secrets;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.change.FixedSettings;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.status.KubernetesCalls;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A cluster's secrets Secret as it was read. A write through it fails if the Secret has changed
 * since.
 */
public final class StoredBundle {
  static final String BUNDLE_KEY = SecretsBundle.KEY;
  private static final String BOOTSTRAP_KEY = SecretsBundle.BOOTSTRAP_KEY;
  private static final String SHAPE_KEY = "configShape";
  private static final String NETWORK_KEY = "clusterNetwork";

  private final ManagedSecrets secrets;
  private final SecretOwner owner;
  private final SecretsBundle bundle;
  private Secret secret;

  StoredBundle(ManagedSecrets secrets, SecretOwner owner, SecretsBundle bundle, Secret secret) {
    this.secrets = secrets;
    this.owner = owner;
    this.bundle = bundle;
    this.secret = secret;
  }

  public SecretsBundle bundle() {
    return bundle;
  }

  public Optional<BootstrapRecord> bootstrap() {
    return ManagementCluster.value(secret, BOOTSTRAP_KEY)
        .map(json -> Json.read(json, BootstrapRecord.class));
  }

  /**
   * What is not fixed yet follows the spec. The status stands in for a Secret from an older backup.
   */
  public FixedSettings fixedSettings(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    return new FixedSettings(
        ManagementCluster.value(secret, SHAPE_KEY)
            .or(() -> cluster.details().map(ClusterStatus::configShape))
            .flatMap(TalosRelease::of)
            .orElseGet(() -> FixedSettings.firstShape(cluster.spec())),
        founding().map(BootstrapRecord::endpoint).orElse(null),
        ManagementCluster.value(secret, NETWORK_KEY)
            .map(json -> Json.read(json, ClusterSpec.Network.class))
            .orElse(null));
  }

  /**
   * Stores the Talos release that the configs are shaped for and, after the bootstrap, the
   * cluster's network. Call it once a host has a config.
   */
  public TalosRelease fixSettings(
      ResultRecorder recorder, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    FixedSettings fixedSettings = fixedSettings(cluster);
    Map<String, String> values = new HashMap<>(Map.of(SHAPE_KEY, fixedSettings.shape().minor()));
    if (fixedSettings.network() == null && founding().isPresent()) {
      values.put(NETWORK_KEY, Json.text(cluster.spec().clusterNetwork()));
    }
    write(recorder, () -> secrets.update(owner, secret, values));
    return fixedSettings.shape();
  }

  /** Until an existing cluster has been seen, its specs may be wrong, and must not be fixed. */
  private Optional<BootstrapRecord> founding() {
    return bootstrap().filter(record -> !record.equals(BootstrapRecord.EXISTING));
  }

  /** Only for a bundle with which no node has been reached or imaged. */
  public void replaceBundle(ResultRecorder recorder, SecretsBundle other) {
    write(recorder, () -> secrets.update(owner, secret, Map.of(BUNDLE_KEY, other.yaml())));
  }

  public boolean madeBySlipway() {
    return ManagedSecrets.isOwn(secret);
  }

  /** Labels it as this Cluster's. The bundle and the bootstrap record stay as they are. */
  public void adopt(ResultRecorder recorder) {
    write(recorder, () -> secrets.update(owner, secret, Map.of()));
  }

  public void record(ResultRecorder recorder, BootstrapRecord bootstrap) {
    write(
        recorder, () -> secrets.update(owner, secret, Map.of(BOOTSTRAP_KEY, Json.text(bootstrap))));
  }

  /** Only for a record whose node has certainly not been asked. */
  public void withdrawRecord(ResultRecorder recorder) {
    write(recorder, () -> secrets.remove(secret, BOOTSTRAP_KEY));
  }

  private void write(ResultRecorder recorder, Supplier<Secret> call) {
    KubernetesCalls.apply(
        recorder,
        ManagedSecrets.item(BundleStore.secretOf(owner)),
        () -> {
          Secret before = secret;
          secret = call.get();
          return secret.equals(before) ? Outcome.Change.UNCHANGED : Outcome.Change.UPDATED;
        });
  }
}
