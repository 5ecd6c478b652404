package dev.slipway.common.kube;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.ClusterId;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.Confinement;
import dev.slipway.kube.watch.ClusterView;
import dev.slipway.kube.watch.ClusterViews;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.refs.ClusterRef;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Whether a workload cluster can be called. */
public sealed interface ClusterAccess {

  /**
   * There is a client, which does not mean that the cluster answers. The client is shared, so never
   * close it; when the credentials change it is closed and replaced, and watches must move over.
   *
   * @param clusterUid tells this cluster from an earlier one of its name
   * @param confinement set for a tenant, whose calls must all go through it
   */
  record Granted(
      ClusterId cluster,
      String clusterUid,
      KubernetesClient client,
      String kubeconfig,
      @Nullable Confinement confinement)
      implements ClusterAccess {
    public Granted(
        ClusterId cluster, String clusterUid, KubernetesClient client, String kubeconfig) {
      this(cluster, clusterUid, client, kubeconfig, null);
    }

    public Granted confinedTo(Confinement limits) {
      return new Granted(cluster, clusterUid, client, "", limits);
    }

    public ClusterView viewIn(ClusterViews views) {
      return views.of(cluster.toString(), client, confinement);
    }

    @Override
    public String toString() {
      return "Granted[" + cluster + "]";
    }
  }

  /** There is no client yet. {@code cause} is for the apply result, {@code obstacle} for Ready. */
  record Denied(Outcome.Reason cause, Obstacle obstacle) implements ClusterAccess {

    private static final Duration SECRET_RECHECK = Duration.ofSeconds(5);

    public String message() {
      return obstacle.message();
    }

    /** The cause is the owner's to know. */
    static Denied toTenant(Outcome.Reason cause, String cluster) {
      return new Denied(
          cause,
          ClusterAccessReason.SHARED_CLUSTER_UNAVAILABLE.because(
              "The cluster " + cluster + " cannot be reached at present"));
    }

    /** For a failure that concerns the whole cluster. */
    public static Denied of(ApiFailure failure, String cluster) {
      if (ClusterRef.parse(cluster).namespace() != null) {
        return failure.forbidden()
            ? new Denied(
                Outcome.Reason.NO_CREDENTIALS,
                ClusterAccessReason.OUTSIDE_TENANCY
                    .because(failure.message())
                    .withAdvice("Ask the cluster's owners to check the account's RBAC."))
            : toTenant(Outcome.Reason.NO_BINDING, cluster);
      }
      return failure.unauthorized() || failure.forbidden()
          ? new Denied(
              Outcome.Reason.NO_CREDENTIALS,
              ClusterAccessReason.CREDENTIALS_REFUSED.because(
                  "The cluster " + cluster + " does not accept the credentials of its kubeconfig"))
          : new Denied(
              Outcome.Reason.NO_BINDING,
              ClusterAccessReason.CLUSTER_UNREACHABLE.because(
                  "The API of the cluster " + cluster + " does not answer: " + failure.message()));
    }

    /**
     * The report of a run that can do nothing else. Secrets are not watched, so a missing one is
     * looked for again.
     */
    public Report report(String phase) {
      Report waiting = Report.waiting(phase, obstacle);
      return cause == Outcome.Reason.NO_CREDENTIALS
          ? waiting.recheckAfter(SECRET_RECHECK)
          : waiting;
    }
  }
}
