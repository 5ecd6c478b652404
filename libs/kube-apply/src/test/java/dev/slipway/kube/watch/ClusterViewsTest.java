package dev.slipway.kube.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import org.junit.jupiter.api.Test;

/** A view calls nothing until it is asked, so these clusters need no server. */
class ClusterViewsTest {
  @Test
  void aNewClusterClearsAwayTheViewsOfDeletedOnesAndNoOthers() {
    KubernetesClient deleted = client();
    try (ClusterViews views = new ClusterViews();
        KubernetesClient staying = client()) {
      ClusterView kept = views.of("staying", staying);
      ClusterView dropped = views.of("deleted", deleted);
      deleted.close();

      views.of("new", staying);

      assertThat(views.of("staying", staying)).isSameAs(kept);
      assertThat(views.of("deleted", deleted)).isNotSameAs(dropped);
    }
  }

  private static KubernetesClient client() {
    Config config = Config.empty();
    config.setMasterUrl("https://127.0.0.1:1");
    return new KubernetesClientBuilder().withConfig(config).build();
  }
}
