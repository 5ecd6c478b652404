package dev.slipway.reconciler;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.ClusterId;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ExternalClusterSpec;
import dev.slipway.model.kinds.cluster.ExternalClusterStatus;
import jakarta.inject.Singleton;
import java.time.Duration;

/** Reports whether the API of a cluster that Slipway did not build answers. */
@Singleton
public class ExternalClusterController
    implements Controller<ExternalClusterSpec, ExternalClusterStatus, Void> {
  private static final String UNREACHABLE = "Unreachable";
  private static final Duration WHILE_READY = Duration.ofSeconds(30);
  private static final Duration WHILE_AWAY = Duration.ofSeconds(5);

  private final WorkloadClusters clusters;

  ExternalClusterController(WorkloadClusters clusters) {
    this.clusters = clusters;
  }

  @Override
  public String service() {
    return ApplicationController.SERVICE;
  }

  @Override
  public Kind<ExternalClusterSpec, ExternalClusterStatus> kind() {
    return Kinds.EXTERNAL_CLUSTER;
  }

  @Override
  public Class<Void> progressType() {
    return Void.class;
  }

  @Override
  public Report reconcile(Run<ExternalClusterSpec, ExternalClusterStatus, Void> run) {
    ClusterId id = new ClusterId(run.key().namespace(), run.key().name());
    return probe(clusters.access(id, run.metadata().uid(), run.spec().kubeconfigSecretRef()));
  }

  /** Slipway made nothing of it, so there is nothing to remove. */
  @Override
  public Report cleanUp(Run<ExternalClusterSpec, ExternalClusterStatus, Void> run) {
    return Report.deleted();
  }

  static Report probe(ClusterAccess access) {
    if (!(access instanceof ClusterAccess.Granted granted)) {
      return ((ClusterAccess.Denied) access).report(UNREACHABLE);
    }
    KubeApi api = new KubeApi(granted.client());
    try {
      // Anyone may read /version, so it says nothing of the credentials; /api does.
      api.get("/api");
      String version = api.get("/version").path("gitVersion").asText();
      return Report.ready("Ready", "The API of Kubernetes " + version + " answers")
          .withDetails(new ExternalClusterStatus(version))
          .recheckAfter(WHILE_READY);
    } catch (ApiFailure failure) {
      return ClusterAccess.Denied.of(failure, granted.cluster().name())
          .report(UNREACHABLE)
          .recheckAfter(WHILE_AWAY);
    }
  }
}
