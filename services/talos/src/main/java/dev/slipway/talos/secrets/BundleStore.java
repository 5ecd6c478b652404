package dev.slipway.talos.secrets;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Digests;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.status.KubernetesCalls;
import io.fabric8.kubernetes.api.model.Secret;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Reads and creates the Secret that holds a cluster's bundle. */
@Singleton
public class BundleStore {
  /** What is there under the Secret's name. */
  public sealed interface Reading {}

  public record Present(StoredBundle stored) implements Reading {}

  public record Absent() implements Reading {}

  public record Unreadable(String cause) implements Reading {}

  private final ManagementCluster management;
  private final ManagedSecrets secrets;

  /** By the digest of a Secret's content. Every run reads the Secret, and few need to parse it. */
  private final Cache<String, SecretsBundle> parsed =
      Caffeine.newBuilder().expireAfterAccess(Duration.ofMinutes(3)).build();

  /**
   * By the Cluster's status, which changes when the Cluster writes to the Secret. The Machines that
   * run at one moment share one read.
   */
  private final Cache<ClusterStatus, Reading> justRead =
      Caffeine.newBuilder().weakKeys().expireAfterWrite(Duration.ofSeconds(1)).build();

  public BundleStore(ManagementCluster management, ManagedSecrets secrets) {
    this.management = management;
    this.secrets = secrets;
  }

  public static ObjectRef secretOf(SecretOwner cluster) {
    return cluster.secret("secrets");
  }

  /**
   * What a Machine may use: empty until the Cluster has accepted its bundle, and while that cannot
   * be read.
   */
  public Optional<StoredBundle> of(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    ClusterStatus status = cluster.details().orElse(ClusterStatus.NONE);
    if (status.secretsRef() == null) {
      return Optional.empty();
    }
    // A loading cache would make the runs wait out a timeout one after another.
    Reading reading = justRead.getIfPresent(status);
    if (reading == null) {
      reading = read(SecretOwner.of(cluster.metadata()));
      justRead.put(status, reading);
    }
    return reading instanceof Present present ? Optional.of(present.stored()) : Optional.empty();
  }

  public Reading read(SecretOwner cluster) {
    return read(cluster, secretOf(cluster).name());
  }

  /** Reads a bundle from any Secret of the Cluster's namespace. */
  public Reading read(SecretOwner cluster, String name) {
    Secret secret = management.secret(cluster.namespace(), name).orElse(null);
    if (secret == null) {
      return new Absent();
    }
    try {
      SecretsBundle bundle =
          parsed.get(
              Digests.of(secret.getData()),
              unused -> SecretsBundle.among(ManagementCluster.values(secret)));
      return new Present(new StoredBundle(secrets, cluster, bundle, secret));
    } catch (IllegalArgumentException e) {
      return new Unreadable(ErrorMessages.describe(e));
    }
  }

  /** It throws a conflict if the Secret exists. */
  public StoredBundle create(ResultRecorder recorder, SecretOwner cluster, SecretsBundle bundle) {
    ApplyRef item = ManagedSecrets.item(secretOf(cluster));
    Secret created =
        KubernetesCalls.attempt(
            recorder,
            item,
            () ->
                secrets.create(
                    cluster, secretOf(cluster), Map.of(StoredBundle.BUNDLE_KEY, bundle.yaml())));
    recorder.applied(item, Outcome.Change.CREATED, created.getMetadata().getUid());
    return new StoredBundle(secrets, cluster, bundle, created);
  }
}
