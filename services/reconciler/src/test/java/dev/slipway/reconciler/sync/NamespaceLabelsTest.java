package dev.slipway.reconciler.sync;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ResourceType;
import java.util.Map;
import org.junit.jupiter.api.Test;

class NamespaceLabelsTest extends SyncFixture {
  @Test
  void applicationsShareANamespaceAndEachKeepsItsOwnLabels() {
    TestApplication shop = application("shop", inline(configMap("a")));
    shop.namespaceLabels = Map.of("tier", "web");
    assertThat(shop.preview(shop.source).get(0).detail()).contains("{tier=web}");
    shop.wake();
    shop.awaitReason("Ready");
    assertThat(shop.changes()).containsExactlyInAnyOrder("created " + ns, "created a");

    TestApplication blog = application("blog", inline(configMap("b")));
    blog.namespaceLabels = Map.of("tier", "db", "team", "x");
    blog.wake();
    blog.awaitReason("NamespaceNotLabelled");
    assertThat(blog.report.readiness().message()).contains("default/shop", "tier");
    assertThat(exists("b")).isFalse();

    blog.namespaceLabels = Map.of("team", "x");
    blog.wake();
    blog.awaitReason("Ready");
    cluster.patch(ResourceType.NAMESPACE, "", ns, "{metadata: {labels: {team: edited}}}");
    blog.wake();
    assertThat(labels().path("team").asText()).isEqualTo("x");
    assertThat(labels().path("tier").asText()).isEqualTo("web");

    shop.namespaceLabels = Map.of();
    shop.restartOn(newEngine());
    assertThat(labels().has("tier")).isFalse();
    assertThat(labels().has("team")).isTrue();
  }

  private JsonNode labels() {
    return cluster.get(ResourceType.NAMESPACE, "", ns).at("/metadata/labels");
  }
}
