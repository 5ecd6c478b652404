package dev.slipway.promotion.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.refs.SourceSecretRef;
import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class WebhookSenderTest {
  record Stored(WebhookQueue<WebhookEvent> queue) {}

  private static ThrowawayKubernetes kubernetes;
  private static ManagementCluster management;

  private final HttpServer receiver;
  private final List<JsonNode> received = new CopyOnWriteArrayList<>();
  private final AtomicInteger code = new AtomicInteger(204);
  private final AtomicBoolean hungUp = new AtomicBoolean();
  private WebhookSender webhooks = new WebhookSender(management, () -> Duration.ofMinutes(1));
  private WebhookQueue<WebhookEvent> queue = WebhookQueue.empty();
  private Instant now = Instant.EPOCH;

  WebhookSenderTest() throws IOException {
    receiver = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    receiver.createContext(
        "/",
        exchange -> {
          try (exchange) {
            String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            int answer = code.get();
            if (answer == 204) {
              received.add(Json.read(body, JsonNode.class));
            }
            exchange.sendResponseHeaders(answer, -1);
          }
        });
    receiver.createContext("/hung", exchange -> {});
    receiver.createContext(
        "/endless",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          try {
            while (true) {
              exchange.getResponseBody().write(new byte[64 * 1024]);
            }
          } catch (IOException closed) {
            hungUp.set(true);
          }
        });
    receiver.createContext(
        "/unfinished",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write('.');
          exchange.getResponseBody().flush();
        });
    receiver.start();
  }

  @BeforeAll
  static void start() {
    kubernetes = ThrowawayKubernetes.start();
    Config config = Config.fromKubeconfig(kubernetes.kubeconfig());
    management = new ManagementCluster(new KubernetesClientBuilder().withConfig(config).build());
  }

  @AfterAll
  static void stop() {
    management.client().close();
    kubernetes.close();
  }

  @AfterEach
  void stopReceiver() {
    receiver.stop(0);
  }

  @Test
  void noticesArriveOnceAndInOrderThroughAnOutageAndARestart() {
    List<Webhook> to = List.of(hook("plain", url(), Webhook.Format.JSON));
    List<WebhookEvent> events = List.of(notice("StepPassed", "-"), notice("Promoted", "-"));
    code.set(503);
    queue = queue.with(events, to, now).with(events, to, now);

    deliverUntil(Duration.ZERO, box -> box.trouble() != null);
    assertThat(queue.trouble()).contains("plain", "503").doesNotContain("hidden");

    code.set(204);
    webhooks = new WebhookSender(management, () -> Duration.ofMinutes(1));
    queue = Json.read(Json.text(new Stored(queue)), Stored.class).queue();
    deliverUntil(Duration.ofMinutes(1), box -> box.deliveries().isEmpty());
    assertThat(received)
        .extracting(body -> body.path("event").asText())
        .containsExactly("StepPassed", "Promoted");
    assertThat(queue.trouble()).isNull();
  }

  @Test
  void slackGetsTextThatMentionsNobodyAndABrokenWebhookIsGivenUp() {
    List<Webhook> to =
        List.of(
            hook("broken", "hidden words", Webhook.Format.JSON),
            hook("slack", url(), Webhook.Format.SLACK));
    queue = queue.with(List.of(notice("RolledBack", "<!channel> & co")), to, now);

    deliverUntil(Duration.ofHours(1), box -> box.deliveries().isEmpty());

    assertThat(received)
        .extracting(body -> body.path("text").asText())
        .containsExactly(
            "RolledBack: Application default/shop in edge, revision b (Rollout shop-1). &lt;!channel&gt; &amp; co");
    assertThat(queue.trouble()).contains("broken", "given up").doesNotContain("hidden");
  }

  @Test
  void aReplyThatNeverEndsCountsByItsStatusAndIsNotRead() {
    List<Webhook> to =
        List.of(
            hook("endless", url().replace("hidden", "endless"), Webhook.Format.JSON),
            hook("unfinished", url().replace("hidden", "unfinished"), Webhook.Format.JSON));
    queue = queue.with(List.of(notice("Promoted", "-")), to, now);

    deliverUntil(Duration.ZERO, box -> box.deliveries().isEmpty() && hungUp.get());

    assertThat(queue.trouble()).isNull();
  }

  @Test
  void aHungWebhookFailsAtTheConfiguredTimeout() {
    webhooks = new WebhookSender(management, () -> Duration.ofSeconds(1));
    Webhook hung = hook("hung", url().replace("hidden", "hung"), Webhook.Format.JSON);
    queue = queue.with(List.of(notice("Promoted", "-")), List.of(hung), now);

    deliverUntil(Duration.ZERO, box -> box.trouble() != null);

    assertThat(queue.trouble()).endsWith("it did not answer within 1s");
  }

  @Test
  void aPrivateCaIsTrustedOnlyForTheSecretThatHoldsIt() throws IOException {
    Duration day = Duration.ofDays(1);
    var authority =
        CertificateAuthority.create(Subject.of("ca"), KeyType.P256, day, Clock.systemUTC());
    Credential own =
        authority.issue(
            CertificateRequest.server(Subject.of("chat"), List.of("127.0.0.1"), KeyType.P256, day),
            Clock.systemUTC());
    HttpsServer server =
        HttpsServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.setHttpsConfigurator(
        new HttpsConfigurator(Tls.context(authority.certificatePem(), own)));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(204, -1);
          }
        });
    server.start();
    try {
      String url = "https://127.0.0.1:" + server.getAddress().getPort() + "/hidden";
      List<Webhook> to =
          List.of(
              hook(
                  "trusting",
                  Map.of("url", url, "ca.crt", authority.certificatePem()),
                  Webhook.Format.JSON),
              hook("wary", url, Webhook.Format.JSON));
      queue = queue.with(List.of(notice("Promoted", "-")), to, now);

      deliverUntil(Duration.ZERO, box -> box.deliveries().size() == 1 && box.trouble() != null);

      assertThat(queue.trouble()).contains("wary", "ca.crt").doesNotContain("hidden");
    } finally {
      server.stop(0);
    }
  }

  private void deliverUntil(Duration eachTurn, Predicate<WebhookQueue<WebhookEvent>> done) {
    await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(20))
        .until(
            () -> {
              now = now.plus(eachTurn);
              queue =
                  webhooks.deliver(Kinds.ROLLOUT.key("default", "shop-1"), queue, () -> {}, now);
              return done.test(queue);
            });
  }

  private String url() {
    return "http://127.0.0.1:" + receiver.getAddress().getPort() + "/hidden\n";
  }

  private static Webhook hook(String name, String url, Webhook.Format format) {
    return hook(name, Map.of("url", url), format);
  }

  private static Webhook hook(String name, Map<String, String> keys, Webhook.Format format) {
    management.createSecret(
        new SecretBuilder()
            .withNewMetadata()
            .withNamespace("default")
            .withName(name)
            .endMetadata()
            .withStringData(keys)
            .build());
    return new Webhook(new SourceSecretRef(name), format);
  }

  private static WebhookEvent notice(String event, String message) {
    var shop = new RolloutSpec.Subject("Application", "shop");
    return new WebhookEvent(
        event, event, "default", "shop-1", shop, "edge", "b", 1, event, message);
  }
}
