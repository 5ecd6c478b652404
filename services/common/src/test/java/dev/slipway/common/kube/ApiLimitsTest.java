package dev.slipway.common.kube;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.InstanceOfAssertFactories.THROWABLE;
import static org.awaitility.Awaitility.await;

import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.process.Limit;
import dev.slipway.process.ReadLimits;
import dev.slipway.testkit.MisbehavingServer;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.Watcher;
import io.fabric8.kubernetes.client.WatcherException;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ApiLimitsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final Vertx vertx = Vertx.vertx();
  private final MisbehavingServer server;

  ApiLimitsTest() throws IOException {
    server = new MisbehavingServer();
  }

  @AfterEach
  void close() throws IOException {
    vertx.close().toCompletionStage().toCompletableFuture().join();
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "endless, API_REPLY_BYTES, 1048576",
    "dripping, API_TIME, 500ms",
    "hung, API_TIME, 500ms"
  })
  void aReplyEndsAtItsLimit(String manner, Limit limit, String value) {
    try (KubernetesClient client = client(manner, limit, value)) {
      assertThatThrownBy(() -> new KubeApi(client).get("/api"))
          .isInstanceOf(ApiFailure.class)
          .hasMessageContaining(limit.setting());
      assertThatThrownBy(() -> client.nodes().list()).isInstanceOf(KubernetesClientException.class);
      await().atMost(PATIENCE).until(() -> server.callersWaiting() == 0);
    }
  }

  @ParameterizedTest
  @CsvSource({"endless, API_REPLY_BYTES, 1048576", "dripping, API_TIME, 3s"})
  void anEventOfAWatchEndsAtItsLimit(String manner, Limit limit, String value) {
    try (KubernetesClient client = client(manner, limit, value)) {
      var watch = new KubeApi(client).stream("/api/v1/pods?watch=true", event -> {});

      assertThat(watch.done())
          .failsWithin(PATIENCE)
          .withThrowableThat()
          .withMessageContaining(limit.setting());
    }
  }

  @Test
  void aWebSocketEndsWhenItAnnouncesTooLargeAnEvent() {
    CompletableFuture<Throwable> closed = new CompletableFuture<>();
    Watcher<Node> watcher =
        new Watcher<>() {
          @Override
          public void eventReceived(Action action, Node node) {}

          @Override
          public void onClose(WatcherException cause) {
            closed.complete(cause);
          }
        };
    try (KubernetesClient client = client("dripping", Limit.API_REPLY_BYTES, "1048576")) {
      var unused = client.nodes().watch(watcher);

      assertThat(closed).succeedsWithin(PATIENCE, THROWABLE).hasStackTraceContaining("1048576");
    }
  }

  @ParameterizedTest
  @CsvSource({"API_LIST_OBJECTS, 10", "API_LIST_TIME, 100ms", "API_REPLY_BYTES, 1000"})
  void aListWithNoLastPageEndsAtItsLimit(Limit limit, String value) {
    try (KubernetesClient client = client("paged", limit, value)) {
      assertThatThrownBy(() -> new KubeApi(client).list(ResourceType.NODE, "", ""))
          .hasMessageStartingWith("a list passed")
          .hasMessageContaining(limit.setting());
    }
  }

  private KubernetesClient client(String manner, Limit limit, String value) {
    Config config = Config.empty();
    config.setMasterUrl(server.url("http", manner + "/"));
    return new KubernetesClients(vertx, ReadLimits.of(Map.of(limit, value))).createBounded(config);
  }
}
