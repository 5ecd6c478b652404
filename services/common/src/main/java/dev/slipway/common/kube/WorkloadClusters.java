package dev.slipway.common.kube;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.ClusterId;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.refs.ClusterRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** One shared client for each workload cluster. */
@Singleton
public class WorkloadClusters {
  /** The kinds that {@link #access} reads, for a controller's {@code reads()}. */
  public static final List<Kind<?, ?>> KINDS = List.of(Kinds.CLUSTER, Kinds.EXTERNAL_CLUSTER);

  private static final Duration SECRET_TRUSTED_FOR = Duration.ofSeconds(30);

  private record Cached(ClusterAccess.Granted access, SecretKeyRef source, Instant readAt) {}

  private final ManagementCluster management;
  private final KubernetesClients clients;
  private final Map<ClusterId, Cached> cache = new ConcurrentHashMap<>();

  WorkloadClusters(
      ManagementCluster management, KubernetesClients clients, ResourceCache resources) {
    this.management = management;
    this.clients = clients;
    resources.subscribe(
        change -> {
          ResourceKey key = change.key();
          if (KINDS.stream().anyMatch(kind -> kind.name().equals(key.kind()))
              && resources.desired().deleted(key)) {
            Optional.ofNullable(cache.remove(new ClusterId(key.namespace(), key.name())))
                .ifPresent(gone -> gone.access().client().close());
          }
        });
  }

  /**
   * The cluster of the run's namespace that a {@code clusterRef} names. The run is woken when that
   * changes.
   */
  public ClusterAccess access(ResourceReader run, String clusterRef) {
    return inOwnNamespace(run, clusterRef, this::accessTo);
  }

  /**
   * The same, for a run that goes by its watches. A watch takes minutes to notice a server that
   * hangs, and the cluster's own probe notices sooner.
   */
  public ClusterAccess accessUnlessAway(ResourceReader run, String clusterRef) {
    return inOwnNamespace(run, clusterRef, this::accessUnlessAway);
  }

  /** The same for an Application, which may be a tenant of another namespace's cluster. */
  public ClusterAccess accessFor(ResourceReader run, ApplicationSpec application) {
    return ClusterRef.parse(application.clusterRef()).namespace() == null
        ? accessUnlessAway(run, application.clusterRef())
        : Tenancies.access(run, application, this::accessUnlessAway);
  }

  private static ClusterAccess inOwnNamespace(
      ResourceReader run, String name, Function<Snapshot<?, ?>, ClusterAccess> access) {
    return run.find(Kinds.CLUSTER, name)
        .map(access)
        .or(() -> run.find(Kinds.EXTERNAL_CLUSTER, name).map(access))
        .orElseGet(
            () ->
                new ClusterAccess.Denied(
                    Outcome.Reason.NO_BINDING,
                    ClusterAccessReason.CLUSTER_NOT_FOUND.because(
                        "There is no Cluster or ExternalCluster named " + name)));
  }

  private ClusterAccess accessTo(Snapshot<?, ?> cluster) {
    ClusterId id = new ClusterId(cluster.key().namespace(), cluster.name());
    String uid = cluster.metadata().uid();
    if (cluster.spec() instanceof ExternalClusterSpec external) {
      return access(id, uid, external.kubeconfigSecretRef());
    }
    return cluster
        .details()
        .map(ClusterStatus.class::cast)
        .map(ClusterStatus::kubeconfigRef)
        .map(
            secret ->
                access(id, uid, new SecretKeyRef(secret.name(), ClusterStatus.KUBECONFIG_KEY)))
        .orElseGet(
            () ->
                new ClusterAccess.Denied(
                    Outcome.Reason.NO_BINDING,
                    ClusterAccessReason.WAITING_FOR_CLUSTER.because(
                        "Waiting for the Kubernetes API of Cluster " + id.name(),
                        id.name(),
                        id.namespace())));
  }

  private ClusterAccess accessUnlessAway(Snapshot<?, ?> cluster) {
    ClusterAccess access = accessTo(cluster);
    return access instanceof ClusterAccess.Granted
        ? outageOf(cluster.name(), cluster.status()).orElse(access)
        : access;
  }

  /** A suspended resource is not probed, so its last finding says nothing. */
  static Optional<ClusterAccess> outageOf(String name, Status cluster) {
    if (cluster.suspended()) {
      return Optional.empty();
    }
    return cluster.conditions().stream()
        .filter(
            condition ->
                !condition.holds()
                    && (condition.type().equals(ClusterStatus.API_REACHABLE)
                        ? condition.reason().equals("WaitingForKubernetesApi")
                        : condition.type().equals(Condition.READY)
                            && condition
                                .reason()
                                .equals(ClusterAccessReason.CLUSTER_UNREACHABLE.wireName())))
        .findFirst()
        .map(
            condition ->
                new ClusterAccess.Denied(
                    Outcome.Reason.NO_BINDING,
                    ClusterAccessReason.CLUSTER_UNREACHABLE
                        .because(condition.message())
                        .withAdvice(
                            "Check that the API server of "
                                + name
                                + " runs, and that Slipway can reach it.")));
  }

  /** The cluster whose kubeconfig is in this Secret of its namespace. */
  public ClusterAccess access(ClusterId id, String clusterUid, SecretKeyRef source) {
    Cached cached = cache.get(id);
    boolean known =
        cached != null
            && cached.access().clusterUid().equals(clusterUid)
            && cached.source().equals(source);
    if (cached != null
        && known
        && Instant.now().isBefore(cached.readAt().plus(SECRET_TRUSTED_FOR))) {
      return cached.access();
    }
    Optional<String> kubeconfig;
    try {
      kubeconfig = management.secretValue(id.namespace(), source);
    } catch (KubernetesClientException e) {
      // Workload clusters are still looked after while the management cluster is away.
      if (cached != null && known) {
        return remember(id, clusterUid, source, cached.access().kubeconfig());
      }
      throw e;
    }
    String where = "key " + source.key() + " of the Secret " + source.name();
    if (kubeconfig.isEmpty()) {
      return noCredentials(ClusterAccessReason.KUBECONFIG_MISSING.because("There is no " + where));
    }
    try {
      return remember(id, clusterUid, source, Kubeconfigs.checked(kubeconfig.get()));
    } catch (IllegalArgumentException e) {
      return noCredentials(
          ClusterAccessReason.KUBECONFIG_REFUSED.because(
              "The kubeconfig in " + where + " is refused: " + e.getMessage()));
    }
  }

  @PreDestroy
  void close() {
    cache.values().forEach(cached -> cached.access().client().close());
  }

  private ClusterAccess.Granted remember(
      ClusterId id, String clusterUid, SecretKeyRef source, String kubeconfig) {
    return cache
        .compute(
            id,
            (unused, old) -> {
              if (old != null
                  && old.access().clusterUid().equals(clusterUid)
                  && old.access().kubeconfig().equals(kubeconfig)) {
                return new Cached(old.access(), source, Instant.now());
              }
              ClusterAccess.Granted access =
                  new ClusterAccess.Granted(id, clusterUid, connect(kubeconfig), kubeconfig);
              if (old != null) {
                old.access().client().close();
              }
              return new Cached(access, source, Instant.now());
            })
        .access();
  }

  private KubernetesClient connect(String kubeconfig) {
    try {
      return clients.createBounded(Config.fromKubeconfig(kubeconfig));
    } catch (RuntimeException e) {
      throw new IllegalArgumentException("its server, certificates or key cannot be read");
    }
  }

  private static ClusterAccess noCredentials(Obstacle obstacle) {
    return new ClusterAccess.Denied(Outcome.Reason.NO_CREDENTIALS, obstacle);
  }
}
