package dev.slipway.gateway;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.gateway.read.ReadModel;
import dev.slipway.model.Action;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.testkit.RealServers;
import io.quarkus.test.common.QuarkusTestResource;
import io.quarkus.test.junit.QuarkusTest;
import jakarta.inject.Inject;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.Test;

@QuarkusTest
@QuarkusTestResource(RealServers.class)
class WebhookTest extends GatewayUnderTest {
  private static final String SECRET = "a secret of some length";
  private static final String GITHUB =
      """
      {"ref": "%s", "after": "abc", "repository": {"default_branch": "main",
       "clone_url": "https://git.example.com/Acme/shop.git", "ssh_url": "git@git.example.com:Acme/shop.git"}}""";
  private static final String GITLAB =
      """
      {"object_kind": "push", "ref": "%s", "after": "abc", "repository": {"name": "shop"},
       "project": {"default_branch": "main", "git_http_url": "https://git.example.com/acme/shop.git"}}""";

  @Inject ReadModel stored;
  @Inject PreviewChannel channel;

  @Test
  void aPushIsAnnouncedForTheApplicationsWhoseUrlAndRefMatch() throws Exception {
    List<ResourceKey> announced = new CopyOnWriteArrayList<>();
    channel.onPush(announced::addAll);
    String shop = "url: 'https://git.example.com/acme/shop'";
    Answer applied =
        apply(
            secret(SECRET),
            following("head", shop),
            document(
                "Application",
                "manual",
                "{clusterRef: edge, sync: {manual: true}, source: {git: {" + shop + "}}}"),
            document(
                "Application",
                "values",
                "{clusterRef: edge, source: {helm: {repository: 'https://charts.example.com', chart: web, valuesGit: {files: [a.yaml], "
                    + shop
                    + "}}}}"),
            following(
                "main",
                "url: 'ssh://git@git.example.com:2222/acme/shop.git', revision: main, secretRef: {name: a}"),
            following(
                "scp",
                "url: 'git@git.example.com:acme/shop.git', revision: next, secretRef: {name: a}"),
            following("range", shop + ", revision: '^1.0.0'"),
            following("other", "url: 'https://git.example.com/acme/shop2.git'"));
    assertThat(applied.status()).as(applied.text()).isEqualTo(200);

    String main = GITHUB.formatted("refs/heads/main");
    assertThat(synced(deliver(main, "X-Hub-Signature-256", "sha256=" + hmac(main))))
        .containsExactly("head", "main", "manual", "values");
    await()
        .untilAsserted(
            () ->
                assertThat(announced)
                    .extracting(ResourceKey::name)
                    .containsExactly("head", "main", "manual", "values"));
    // A sync would let the commit through, which with sync.manual only a person may do.
    assertThat(actionsOf("manual")).isEmpty();

    String form = "payload=" + URLEncoder.encode(GITHUB.formatted("refs/heads/next"), UTF_8);
    assertThat(synced(deliver(form, "X-Hub-Signature-256", "sha256=" + hmac(form))))
        .containsExactly("scp");
    String tag = GITHUB.formatted("refs/tags/v1.2.0");
    assertThat(synced(deliver(tag, "X-Gitea-Signature", hmac(tag)))).containsExactly("range");
    assertThat(synced(deliver(GITLAB.formatted("refs/heads/next"), "X-Gitlab-Token", SECRET)))
        .containsExactly("scp");
    assertThat(synced(deliver("{\"zen\": \"ping\"}", "X-Gitlab-Token", SECRET))).isEmpty();
    assertThat(deliver("<xml/>", "X-Gitlab-Token", SECRET).status()).isEqualTo(400);
  }

  @Test
  void aDeliveryWithoutTheRightSignatureChangesNothing() throws Exception {
    String push = GITHUB.formatted("refs/heads/main");
    apply(following("head", "url: 'https://git.example.com/acme/shop'"));
    Answer withNoSecret = deliver(push, "X-Gitlab-Token", SECRET);
    assertThat(withNoSecret.status()).isEqualTo(401);
    apply(secret("short"));
    assertThat(deliver(push, "X-Gitlab-Token", "short")).isEqualTo(withNoSecret);

    apply(secret(SECRET));
    assertThat(
            List.of(
                deliver(push, "X-Gitlab-Token", "wrong"),
                deliver(push + " ", "X-Hub-Signature-256", "sha256=" + hmac(push)),
                deliver(push, "X-Gitea-Signature", SECRET),
                deliver(push, "Authorization", "Bearer " + RealServers.TOKEN)))
        .containsOnly(withNoSecret);
    assertThat(actionsOf("head")).isEmpty();
  }

  private String secret(String value) {
    return "{apiVersion: v1, kind: Secret, metadata: {name: git-webhook}, stringData: {secret: %s}}\n"
        .formatted(value);
  }

  private String following(String name, String git) {
    return document("Application", name, "{clusterRef: edge, source: {git: {" + git + "}}}");
  }

  private Answer deliver(String body, String header, String value) {
    String type = body.startsWith("payload=") ? "x-www-form-urlencoded" : "json";
    return send(
        HttpRequest.newBuilder(root.resolve("/api/v1/webhooks/" + namespace))
            .header("Content-Type", "application/" + type)
            .header(header, value)
            .POST(HttpRequest.BodyPublishers.ofString(body)));
  }

  private List<Action.Verb> actionsOf(String name) {
    return stored.stored(Kinds.APPLICATION.key(namespace, name)).actions().stream()
        .map(Action::verb)
        .toList();
  }

  private static List<String> synced(Answer answer) {
    assertThat(answer.status()).as(answer.text()).isEqualTo(200);
    return answer.json().path("items").findValuesAsText("name");
  }

  private static String hmac(String body) throws GeneralSecurityException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(SECRET.getBytes(UTF_8), "HmacSHA256"));
    return HexFormat.of().formatHex(mac.doFinal(body.getBytes(UTF_8)));
  }
}
