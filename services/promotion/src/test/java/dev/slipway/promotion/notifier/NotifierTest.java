package dev.slipway.promotion.notifier;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Action;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.promotion.notifier.NotifierSite.Received;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class NotifierTest {
  private static final String A = "a".repeat(40);
  private static final String B = "b".repeat(40);
  private static final String C = "c".repeat(40);
  private static final String JSON = "webhook: {secretRef: {name: hook}, format: json}";
  private static final String SLACK = "webhook: {secretRef: {name: hook}, format: slack}";
  private static final Duration SOON = ofSeconds(10);

  private static ThrowawayKubernetes kubernetes;
  private static ManagementCluster management;

  private NotifierSite site;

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

  @BeforeEach
  void open() throws IOException {
    site = new NotifierSite(management);
    site.secret("hook", Map.of("url", site.url() + "/hidden\n"));
  }

  @AfterEach
  void close() {
    site.close();
  }

  @Test
  void aBrokenCommitIsOneMessageWithItsCauseAndItsFixIsOneMore() {
    site.application("shop", ready(A));
    site.notifier(SLACK);
    assertThat(site.pass(SOON)).isEmpty();

    site.application("shop", failed(B, "web.yaml:3: <!channel> & ```co"));
    String link =
        "<https://slipway.example.com/console/namespaces/NS/applications/shop|NS/shop>"
            .replace("NS", site.namespace);
    assertThat(texts(site.pass(SOON)))
        .containsExactly(
            "*Failed*: Application "
                + link
                + " at bbbbbbbbbbbb (InvalidSource)\n"
                + "```\nweb.yaml:3: &lt;!channel&gt; &amp; '''co\n```\nMend it.");
    assertThat(site.pass(ofMinutes(20))).isEmpty();

    site.application("shop", syncing(C));
    assertThat(site.pass(SOON)).isEmpty();
    site.application("shop", ready(C));
    assertThat(texts(site.pass(ofMinutes(20))))
        .containsExactly("*Recovered*: Application " + link + " at cccccccccccc");
  }

  @Test
  void fiveHundredThatFailOverHalfAMinuteAreOneMessageThatSlackTakesWhole() {
    site.notifier(SLACK);
    for (int i = 0; i < 500; i++) {
      Obstacle why = new Obstacle("Reason" + i % 20, "<".repeat(4000), "&".repeat(1000));
      site.application("app-" + i, Report.waiting("Failed", why));
      assertThat(site.pass(i == 250 ? ofSeconds(6) : ofMillis(50))).isEmpty();
    }

    assertThat(texts(site.pass(ofMinutes(1))))
        .singleElement()
        .asString()
        .startsWith("*500 Failed* in the namespace " + site.namespace)
        .contains("/app-0>", "and 20 more (Reason0)", "app-0: &lt;")
        .containsPattern("And \\d+ more\\.$")
        .hasSizeLessThan(4000);
  }

  @Test
  void aSteadyTrickleDoesNotKeepAFailureBack() {
    site.notifier(JSON);
    List<Received> posts = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      site.application("app-" + i, failed(A, "typo"));
      posts.addAll(site.pass(ofSeconds(2)));
    }
    assertThat(changes(posts)).singleElement().asString().startsWith("Failed app-0");
  }

  @Test
  void aNewNotifierTellsOnceWhatIsBrokenInItsOwnNamespaceAndKinds() {
    site.application("shop", failed(B, "typo"));
    site.application("fine", ready(A));
    site.set(Kinds.CLUSTER.key(site.namespace, "edge"), held("a"));
    site.set(Kinds.HOST.key(site.namespace, "rack-1"), failed(A, "no user writes a Host"));
    site.set(Kinds.APPLICATION.key("other", "theirs"), failed(A, "not ours"));
    site.notifier(JSON);

    List<Received> posts = site.pass(SOON);

    assertThat(changes(posts)).containsExactly("Failed shop, Held edge");
    JsonNode body = posts.get(0).body();
    assertThat(body.fieldNames())
        .toIterable()
        .containsExactly("id", "namespace", "notifier", "time", "counts", "changes");
    assertThat(body.path("counts")).hasToString("{\"Failed\":1,\"Held\":1}");
    assertThat(body.at("/changes/0"))
        .isEqualTo(
            Json.object()
                .put("event", "Failed")
                .put("kind", "Application")
                .put("name", "shop")
                .put("revision", B)
                .put("reason", "InvalidSource")
                .put("message", "typo")
                .put("advice", "Mend it.")
                .put("url", page("shop")));

    site.notifier("kinds: [Host, Application], " + JSON);
    assertThat(changes(site.pass(SOON))).containsExactly("Failed rack-1");
  }

  @Test
  void followsOnlyWhatItsSelectorMatches() {
    site.notifier("selector: {matchLabels: {team: shop}}, " + JSON);
    site.application("shop", failed(B, "typo"));
    assertThat(site.pass(SOON)).isEmpty();

    site.edit("shop", metadata -> metadata.withLabels(Map.of("team", "shop")));
    assertThat(changes(site.pass(SOON))).containsExactly("Failed shop");
  }

  @Test
  void aFailureIsToldAgainOnlyWhenACommitOrAnEditChangesItsCause() {
    site.notifier(JSON);
    site.application("shop", failed(A, "typo in " + A));
    assertThat(site.pass(ofSeconds(1))).isEmpty();
    site.application("shop", syncing(A));
    assertThat(changes(site.pass(SOON))).containsExactly("Failed shop");

    for (Report same :
        List.of(
            failed(A, "the retry words it differently"),
            syncing(A),
            Report.waiting("Failed", new Obstacle("SourceUnavailable", "git is down", ""))
                .withDetails(Map.of()),
            failed(B, "typo in " + B))) {
      site.application("shop", same);
      assertThat(site.pass(SOON)).isEmpty();
    }

    site.application("shop", failed(C, "another typo"));
    assertThat(changes(site.pass(SOON))).containsExactly("Failed shop");
    site.edit("shop", metadata -> metadata.withGeneration(2));
    site.application("shop", failed(C, "no such path"));
    assertThat(changes(site.pass(SOON))).containsExactly("Failed shop");
  }

  @Test
  void eachHeldPlanIsToldOnce() {
    site.notifier(JSON);
    site.application("shop", held("a"));
    assertThat(changes(site.pass(SOON))).containsExactly("Held shop");
    site.application("shop", held("a"));
    assertThat(site.pass(SOON)).isEmpty();
    site.application("shop", held("b"));
    assertThat(changes(site.pass(SOON))).containsExactly("Held shop");
  }

  @Test
  void isStuckWhateverItsReasonsAndAlsoWhenAFailureIsNotTold() {
    site.application("broken", failed(A, "typo"));
    site.application("shop", syncing(A));
    site.notifier("events: [Stuck, Recovered], " + JSON);
    assertThat(site.pass(ofMinutes(10))).isEmpty();
    site.application("shop", Report.waiting("Waiting", new Obstacle("Other", "", "")));
    assertThat(site.pass(ofMinutes(4))).isEmpty();

    assertThat(changes(site.pass(ofMinutes(2)))).containsExactly("Stuck broken, Stuck shop");
    site.restart();
    assertThat(site.pass(ofMinutes(20))).isEmpty();
    site.application("shop", ready(A));
    assertThat(changes(site.pass(SOON))).containsExactly("Recovered shop");
  }

  @Test
  void syncedIsANewRevisionOrResourceEvenWhileTheServiceIsDown() {
    site.application("shop", ready(A));
    site.notifier("events: [Synced], " + JSON);
    site.application("shop", syncing(A));
    assertThat(site.pass(SOON)).isEmpty();
    site.application("shop", ready(A));
    assertThat(site.pass(SOON)).isEmpty();

    site.restart();
    site.application("shop", ready(B));
    site.application("new", ready(B));
    assertThat(changes(site.pass(SOON))).containsExactly("Synced new, Synced shop");
    site.restart();
    assertThat(site.pass(SOON)).isEmpty();
  }

  @Test
  void whatIsSuspendedDeletedOrLostFromTheTopicIsNoNews() {
    site.notifier(JSON);
    List.of("paused", "gone", "lost").forEach(name -> site.application(name, failed(A, "typo")));
    assertThat(site.pass(SOON)).hasSize(1);
    Resource lost = site.find(Kinds.APPLICATION.key(site.namespace, "lost")).orElseThrow();

    site.application(
        "paused", syncing(A).withCondition("Suspended", true, new Obstacle("Suspended", "", "")));
    site.remove("gone", true);
    site.remove("lost", false);
    assertThat(site.pass(ofMinutes(20))).isEmpty();
    assertThat(site.run.committedProgress()).doesNotContain("gone");

    site.put(lost);
    site.application("paused", ready(B));
    site.application("gone", failed(A, "typo"));
    assertThat(changes(site.pass(SOON))).containsExactly("Failed gone, Recovered paused");
  }

  @Test
  void aCrashLosesNothingAndRepeatsOnlyAnUnconfirmedPostWithItsId() {
    site.notifier(JSON);
    site.application("shop", failed(A, "typo"));
    assertThat(site.pass(ofSeconds(1))).isEmpty();
    site.restart();
    site.runUntilPosted();
    site.restart();

    List<Received> posts = site.pass(SOON);
    assertThat(changes(posts)).containsExactly("Failed shop", "Failed shop");
    assertThat(posts.get(1).body()).isEqualTo(posts.get(0).body());

    site.restart();
    assertThat(site.pass(SOON)).isEmpty();
    site.restart();
    site.application("shop", ready(B));
    assertThat(changes(site.pass(SOON))).containsExactly("Recovered shop");
  }

  @Test
  void messagesOutlastAnOutageInOrderAndTheStatusSaysWhy() {
    site.answer = post -> 503;
    site.notifier(JSON);
    site.application("shop", failed(A, "typo"));
    assertThat(site.pass(SOON)).isEmpty();
    site.application("shop", ready(B));
    assertThat(site.pass(ofMinutes(15))).isEmpty();
    assertThat(site.report.phase()).isEqualTo("Failed");
    assertThat(site.report.readiness().message())
        .contains("Secret hook", "503")
        .doesNotContain("hidden");
    assertThat(site.run.committedProgress()).doesNotContain("hidden");

    site.answer = post -> 200;
    assertThat(changes(site.pass(ofSeconds(61)))).containsExactly("Failed shop", "Recovered shop");
    assertThat(site.report.readiness().holds()).isTrue();
    assertThat(site.run.stored().details().orElseThrow().lastDelivery()).isNotNull();
  }

  @Test
  void waitsAsLongAsARateLimitAsksUnlessAPersonSaysOtherwise() {
    site.answer = post -> 429;
    site.replyHeaders = Map.of("Retry-After", "120");
    site.notifier(JSON);
    site.application("shop", failed(A, "typo"));
    site.pass(ofMinutes(2));
    assertThat(site.tried).hasSize(1);
    site.pass(SOON);
    assertThat(site.tried).hasSize(2);

    site.answer = post -> 200;
    site.run.ask(Action.Verb.SYNC);
    site.runOnce();
    assertThat(site.pass(Duration.ZERO)).hasSize(1);
  }

  @Test
  void aMissingSecretShowsAtOnceAndItsArrivalSendsWhatWaits() {
    site.notifier(JSON.replace("hook}", "late}"));
    assertThat(site.report.readiness().reason()).isEqualTo("SecretUnusable");
    site.application("shop", failed(A, "typo"));
    site.pass(ofMinutes(2));

    site.secret("late", Map.of("url", site.url()));
    assertThat(changes(site.pass(ofSeconds(6)))).containsExactly("Failed shop");
  }

  @Test
  void aChangeAmongTenThousandReadsOneAndStoresNothing() {
    for (int i = 0; i < 10_000; i++) {
      site.application("app-" + i, ready(A));
    }
    site.notifier(JSON);
    site.pass(SOON);
    String stored = site.run.committedProgress();
    site.reads = 0;

    site.application("app-7", syncing(B));
    site.pass(SOON);
    site.application("app-7", ready(B));
    site.pass(SOON);

    assertThat(site.reads).isEqualTo(2);
    assertThat(site.run.committedProgress()).isSameAs(stored).hasSizeLessThan(100);
  }

  @Test
  void aProgramGetsEveryChangeOfAHugeBurst() {
    site.notifier(JSON);
    for (int i = 0; i < 1200; i++) {
      site.application("app-" + i, failed(A, "typo"));
    }
    assertThat(site.pass(ofMinutes(1)))
        .extracting(post -> post.body().path("changes").size())
        .containsExactly(1000, 200);
  }

  @Test
  void eachCommitGoesFromPendingToItsOutcomeOnce() {
    commitStatuses("github");
    List<Received> posts = new ArrayList<>();
    Report gitIsDown =
        Report.waiting("Failed", new Obstacle("SourceUnavailable", "down", ""))
            .withDetails(Map.of("revision", A));
    Report rolledBack =
        ready(A)
            .withDetails(Map.of("revision", A, "sourceRevision", C))
            .withCondition("RolledBack", true, new Obstacle("RolledBack", "", ""));
    for (Report step :
        List.of(
            syncing(A),
            ready(A),
            syncing(A),
            gitIsDown,
            failed(B, "typo"),
            syncing(B),
            failed(B, "typo"),
            ready(C),
            rolledBack)) {
      site.application("shop", step);
      posts.addAll(site.pass(ofMillis(10)));
      site.restart();
    }

    assertThat(statuses(posts))
        .containsExactly("a pending", "a success", "b failure", "c success", "c failure");
    Received failure = posts.get(2);
    assertThat(failure.path()).isEqualTo("/api/v3/repos/acme/shop/statuses/" + B);
    assertThat(failure.headers().getFirst("Authorization")).isEqualTo("Bearer hidden");
    assertThat(failure.body())
        .isEqualTo(
            Json.object()
                .put("state", "failure")
                .put("context", "slipway/" + site.namespace + "/shop")
                .put("description", "typo")
                .put("target_url", page("shop")));
  }

  @Test
  void gitLabMayRefuseAStateThatTheCommitHasAlready() {
    site.answer = post -> post.body().path("state").asText().equals("pending") ? 400 : 201;
    site.repository = "git@127.0.0.1:acme/web/shop.git";
    commitStatuses("gitlab");
    site.application("shop", syncing(A));
    site.pass(SOON);
    assertThat(site.report.readiness().holds()).isTrue();

    site.application("shop", failed(A, "line\n\uD83D\uDE00" + "x".repeat(300)));
    Received post = site.pass(SOON).get(0);
    assertThat(post.path()).isEqualTo("/api/v4/projects/acme%2Fweb%2Fshop/statuses/" + A);
    assertThat(post.headers().getFirst("PRIVATE-TOKEN")).isEqualTo("hidden");
    assertThat(post.body().path("state").asText()).isEqualTo("failed");
    assertThat(post.body().path("name").asText()).endsWith("/shop");
    assertThat(post.body().path("description").asText()).startsWith("line x").hasSize(140);
  }

  @Test
  void aRepositoryThatRefusesKeepsNoOtherBackAndIsTriedAgain() {
    site.answer = post -> post.path().contains("/closed/") ? 404 : 201;
    commitStatuses("gitea");
    site.repository = "https://127.0.0.1/acme/closed";
    site.application("first", ready(A));
    site.application("second", ready(A));
    site.pass(ofSeconds(1));
    site.repository = "https://127.0.0.1/acme/shop";
    site.application("shop", ready(B));

    assertThat(statuses(site.pass(SOON))).containsExactly("b success");
    assertThat(site.tried).hasSize(2);
    assertThat(site.report.readiness().message())
        .contains("aaaaaaaaaaaa", "404")
        .doesNotContain("hidden");

    site.answer = post -> 201;
    assertThat(statuses(site.pass(ofMinutes(1)))).containsExactly("a success", "a success");
    assertThat(site.report.readiness().holds()).isTrue();
  }

  @Test
  void anApplicationOfAnotherHostGetsNoStatusUntilTheSecretNamesThatHost() {
    site.repository = "ssh://git@localhost:2222/acme/shop.git";
    site.application("shop", ready(A));
    commitStatuses("gitea");
    site.pass(SOON);
    assertThat(site.tried).isEmpty();
    assertThat(site.run.stored().details().orElseThrow().otherHosts()).containsExactly("localhost");

    site.secret("git", Map.of("url", site.url(), "token", "hidden", "hosts", "localhost"));
    Received post = site.pass(ofMinutes(1)).get(0);
    assertThat(post.path()).isEqualTo("/api/v1/repos/acme/shop/statuses/" + A);
    assertThat(post.headers().getFirst("Authorization")).isEqualTo("token hidden");
    assertThat(site.run.stored().details().orElseThrow().otherHosts()).isEmpty();
  }

  private void commitStatuses(String provider) {
    site.secret("git", Map.of("url", site.url(), "token", "hidden\n"));
    site.notifier("commitStatus: {provider: " + provider + ", secretRef: {name: git}}");
  }

  private String page(String name) {
    return "https://slipway.example.com/console/namespaces/%s/applications/%s"
        .formatted(site.namespace, name);
  }

  private static Report ready(String commit) {
    return Report.ready("Ready", "in sync").withDetails(Map.of("revision", commit));
  }

  private static Report syncing(String commit) {
    return Report.waiting("Syncing", new Obstacle("WaitingForHealth", "not yet", ""))
        .withDetails(Map.of("revision", commit, "sourceRevision", commit));
  }

  private static Report failed(String commit, String cause) {
    return Report.waiting("Failed", new Obstacle("InvalidSource", cause, "Mend it."))
        .withDetails(Map.of("revision", A, "sourceRevision", commit));
  }

  private static Report held(String item) {
    return Report.waiting("AwaitingApproval", new Obstacle("PruneHeld", "a prune", "Approve it."))
        .holding(HeldPlan.of("a prune", List.of(item)));
  }

  private static List<String> texts(List<Received> posts) {
    return posts.stream().map(post -> post.body().path("text").asText()).toList();
  }

  private static List<String> changes(List<Received> posts) {
    return posts.stream()
        .map(
            post ->
                post.body()
                    .path("changes")
                    .valueStream()
                    .map(each -> each.path("event").asText() + " " + each.path("name").asText())
                    .collect(joining(", ")))
        .toList();
  }

  private static List<String> statuses(List<Received> posts) {
    return posts.stream()
        .map(
            post ->
                post.path().charAt(post.path().length() - 1)
                    + " "
                    + post.body().path("state").asText())
        .toList();
  }
}
