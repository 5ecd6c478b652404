package dev.slipway.reconciler.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.common.kube.Access;
import dev.slipway.common.kube.KubernetesClients;
import dev.slipway.common.table.ClusterId;
import dev.slipway.servers.FreePorts;
import io.fabric8.kubernetes.client.Config;
import io.vertx.core.Vertx;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A view calls nothing until it is asked, so these clusters need no server. */
class ClusterViewsTest {
  private final Vertx vertx = Vertx.vertx();
  private final ClusterViews views = new ClusterViews();

  @AfterEach
  void close() {
    views.close();
    vertx.close().toCompletionStage().toCompletableFuture().join();
  }

  @Test
  void aNewClusterClearsAwayTheViewsOfDeletedOnesAndNoOthers() {
    Access.Granted staying = cluster("staying");
    Access.Granted deleted = cluster("deleted");
    ClusterView kept = views.of(staying);
    ClusterView dropped = views.of(deleted);
    deleted.client().close();

    views.of(cluster("new"));

    assertThat(views.of(staying)).isSameAs(kept);
    assertThat(views.of(deleted)).isNotSameAs(dropped);
  }

  private Access.Granted cluster(String name) {
    Config config = Config.empty();
    config.setMasterUrl("https://127.0.0.1:" + FreePorts.next());
    return new Access.Granted(
        new ClusterId("default", name), name, new KubernetesClients(vertx).create(config), "");
  }
}
