package dev.slipway.gateway.secrets;

import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.ClusterId;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.access.KubeconfigRole;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.process.Threads;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.authorization.v1.SubjectAccessReviewBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;

/**
 * Binds a kubeconfig's group in its cluster when the kubeconfig is asked for, and asks the cluster
 * what that grants. So a cluster of any age needs no preparing, and no status can be out of date.
 */
@Singleton
class KubeconfigBindings {
  private static final int AT_ONCE_IN_A_NAMESPACE = 16;

  /** An API server learns of a new binding through a watch, a moment after it is stored. */
  private static final Duration BETWEEN_REVIEWS = Duration.ofMillis(100);

  private static final int MORE_REVIEWS = 20;

  /** Something that a caller does, in every namespace. */
  private record Permission(String verb, String resource, String subresource) {
    @Override
    public String toString() {
      return verb + " " + resource + (subresource.isEmpty() ? "" : "/" + subresource);
    }
  }

  private static final List<Permission> FOR_VIEW =
      List.of(
          new Permission("list", "pods", ""),
          new Permission("get", "pods", "log"),
          new Permission("list", "nodes", ""));
  private static final List<Permission> FOR_EDIT =
      List.of(new Permission("delete", "pods", ""), new Permission("list", "nodes", ""));

  /** Each leads to Secrets, and any chart can add it to the ClusterRole view by a label. */
  private static final List<Permission> NOT_FOR_VIEW =
      List.of(
          new Permission("get", "secrets", ""),
          new Permission("list", "secrets", ""),
          new Permission("watch", "secrets", ""),
          new Permission("get", "nodes", "proxy"),
          new Permission("get", "pods", "exec"),
          new Permission("create", "pods", "exec"),
          new Permission("create", "pods", ""),
          new Permission("create", "serviceaccounts", "token"),
          new Permission("impersonate", "serviceaccounts", ""));

  private final WorkloadClusters workloads;

  /** Requests wait for their cluster, so a dead one must not get all of the gateway's threads. */
  private final Map<String, Semaphore> underWay = new ConcurrentHashMap<>();

  KubeconfigBindings(WorkloadClusters workloads) {
    this.workloads = workloads;
  }

  /**
   * Returns once the cluster grants the user the role, which is view or edit.
   *
   * @param kubeconfig the Secret with the services' own kubeconfig
   */
  void ensure(Resource cluster, ObjectRef kubeconfig, KubeconfigRole role, String user) {
    ResourceKey key = cluster.key();
    KubernetesClient client = clientOf(cluster, kubeconfig);
    Semaphore slots =
        underWay.computeIfAbsent(key.namespace(), unused -> new Semaphore(AT_ONCE_IN_A_NAMESPACE));
    if (!slots.tryAcquire()) {
      throw Refusal.unavailable("too many kubeconfigs of this namespace wait for their clusters");
    }
    try {
      for (HasMetadata object : KubeconfigRbac.of(role)) {
        client.resource(object).fieldManager("slipway-gateway").forceConflicts().serverSideApply();
      }
      Optional<String> lack = lack(client, role, user);
      for (int again = 0; lack.isPresent() && again < MORE_REVIEWS; again++) {
        Threads.pause(BETWEEN_REVIEWS);
        lack = lack(client, role, user);
      }
      Optional<String> fault = lack.or(() -> excess(client, role, user));
      if (fault.isPresent()) {
        throw Refusal.conflict(fault.get());
      }
    } catch (KubernetesClientException e) {
      String cannot = "the role %s cannot be bound in %s: ".formatted(role.wireName(), key.name());
      throw e.getStatus() != null && e.getCode() / 100 == 4
          ? Refusal.conflict(cannot + e.getStatus().getMessage())
          : Refusal.unavailable(
              cannot + "its Kubernetes API does not answer: " + ErrorMessages.describe(e));
    } finally {
      slots.release();
    }
  }

  private KubernetesClient clientOf(Resource cluster, ObjectRef kubeconfig) {
    ClusterAccess access =
        workloads.access(
            new ClusterId(cluster.key().namespace(), cluster.key().name()),
            cluster.metadata().uid(),
            new SecretKeyRef(kubeconfig.name(), ClusterStatus.KUBECONFIG_KEY));
    if (access instanceof ClusterAccess.Granted granted) {
      return granted.client();
    }
    throw Refusal.conflict(((ClusterAccess.Denied) access).obstacle().message());
  }

  private static Optional<String> lack(KubernetesClient client, KubeconfigRole role, String user) {
    return (role == KubeconfigRole.VIEW ? FOR_VIEW : FOR_EDIT)
        .stream()
            .filter(needed -> !allows(client, role, user, needed))
            .findFirst()
            .map(
                needed ->
                    "the cluster does not let the group %s %s; check that kube-controller-manager runs, which fills the ClusterRole %s"
                        .formatted(role.group(), needed, role.wireName()));
  }

  private static Optional<String> excess(
      KubernetesClient client, KubeconfigRole role, String user) {
    return NOT_FOR_VIEW.stream()
        .filter(barred -> role == KubeconfigRole.VIEW && allows(client, role, user, barred))
        .findFirst()
        .map(
            barred ->
                "the cluster would let this kubeconfig %s; look for a ClusterRole with the label rbac.authorization.k8s.io/aggregate-to-view, or a binding of %s or %s"
                    .formatted(barred, role.group(), user));
  }

  private static boolean allows(
      KubernetesClient client, KubeconfigRole role, String user, Permission permission) {
    return client
        .authorization()
        .v1()
        .subjectAccessReview()
        .create(
            new SubjectAccessReviewBuilder()
                .withNewSpec()
                .withUser(user)
                .withGroups(role.group(), "system:authenticated")
                .withNewResourceAttributes()
                .withVerb(permission.verb())
                .withResource(permission.resource())
                .withSubresource(permission.subresource())
                .endResourceAttributes()
                .endSpec()
                .build())
        .getStatus()
        .getAllowed();
  }
}
