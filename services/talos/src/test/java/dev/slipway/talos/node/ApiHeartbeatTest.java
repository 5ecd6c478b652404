package dev.slipway.talos.node;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.ConfigBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ApiHeartbeatTest {
  @Test
  void aServerThatTakesConnectionsAndNeverAnswersIsSilent() throws IOException {
    AtomicInteger told = new AtomicInteger();
    try (ServerSocket hung = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
        KubernetesClient client =
            new KubernetesClientBuilder()
                .withConfig(
                    new ConfigBuilder(Config.empty())
                        .withMasterUrl("http://127.0.0.1:" + hung.getLocalPort())
                        .build())
                .build();
        ApiHeartbeat heartbeat =
            new ApiHeartbeat(client, Duration.ofMillis(100), told::incrementAndGet)) {
      await().until(() -> told.get() == 1);

      assertThat(heartbeat.silent()).isTrue();
    }
  }
}
