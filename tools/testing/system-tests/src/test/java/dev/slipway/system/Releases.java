package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.awaitility.core.ConditionFactory;

/** Releases versions of the examples' shop, and checks what becomes of them. */
final class Releases {
  private static final String IMAGE = "images.example.com/shop/web:";
  static final String STEPS_FOR_KILLS =
      "[{weight: 30, duration: 6s}, {weight: 50, duration: 4s}, {approval: true}, {weight: 100, duration: 6s}]";

  /** Longer than any of those steps, with its last window. */
  private static final Duration LONGER_THAN_A_STEP = Duration.ofSeconds(10);

  private final Site site;
  private final Rest rest;

  /** Every reading that a poll has seen, since a status keeps only the latest. */
  private final Set<JsonNode> readings = new LinkedHashSet<>();

  Releases(Site site, String steps) throws IOException {
    this.site = site;
    this.rest = new Rest(site);
    site.edit(
        "application.yaml",
        text -> text.replaceFirst("  steps:\n(    - .*\n)+", "  steps: " + steps + "\n"));
    site.slipway("apply", "-f", site.examples.resolve("application.yaml").toString(), "--wait")
        .ok();
  }

  void promoteThroughKills() throws Exception {
    String good = release("1.1");
    String rollout = rolloutOf(good);
    assertThat(awaitStep(rollout, 1).at("/status/canary/reached/weight").asDouble())
        .isEqualTo(33.3);

    // The first step passes, but nobody gives the canary the second one's traffic.
    kill("supervisor", "reconciler");
    awaitRollout(rollout, it -> step(it) == 2);
    staysAt(rollout, 2);
    assertThat(deployments()).containsExactly("1.0 x2", "1.1 x1");
    site.slipway("up").ok();

    awaitRollout(rollout, it -> step(it) == 3 && it.at("/status").has("held"));
    assertThat(deployments()).containsExactly("1.0 x2", "1.1 x2");
    rest.act("rollouts/" + rollout, "approve");

    // The last step's time runs out with no evidence, and its judge starts afresh after that.
    awaitStep(rollout, 4);
    kill("supervisor", "prometheus");
    staysAt(rollout, 4);
    assertThat(stepsWith("NoData")).contains(4);
    assertThat(deployments()).containsExactly("1.0 x0", "1.1 x2");
    kill("promotion");
    Instant restart = Instant.now();
    site.slipway("up").ok();

    awaitRollout(rollout, it -> phase(it).equals("Promoted"));
    assertThat(stepsWith("Pass")).containsSubsequence(1, 2, 4);
    assertThat(readings)
        .last()
        .satisfies(
            last -> {
              assertThat(last.path("verdict").asText()).isEqualTo("Pass");
              assertThat(Instant.parse(last.path("at").asText())).isAfter(restart);
            });
    assertThat(awaitShop("Ready").path("revision").asText()).isEqualTo(good);
    assertThat(deployments()).containsExactly("1.1 x2");
    assertThat(rolloutCount()).isOne();
  }

  void rollBackAndHold() throws Exception {
    String stable = awaitShop("Ready").path("revision").asText();
    String rollout = rolloutOf(release("1.2-errors"));

    assertThat(step(awaitRollout(rollout, it -> phase(it).equals("RolledBack")))).isOne();
    assertThat(stepsWith("Fail")).containsExactly(1);
    awaitShop("RevisionRejected");
    assertThat(deployments()).containsExactly("1.1 x2");

    site.kubectl("-n", "shop", "set", "image", "deployment/web", "web=" + IMAGE + "0.9").ok();
    site.slipway("sync", "application", "shop").ok();
    patiently().untilAsserted(() -> assertThat(deployments()).containsExactly("1.1 x2"));
    assertThat(awaitShop("RevisionRejected").path("revision").asText()).isEqualTo(stable);
    assertThat(rolloutCount()).isEqualTo(2);

    rest.act("applications/shop", "retry");
    String again = awaitShop("CanaryRunning").at("/promotion/rollout").asText();
    assertThat(again).isNotEqualTo(rollout);
    String reverted = release("1.1");
    assertThat(awaitShop("Ready").path("revision").asText()).isEqualTo(reverted);
    awaitRollout(again, it -> it.path("status").has("outcome"));
    assertThat(deployments()).containsExactly("1.1 x2");
  }

  String release(String version) throws IOException {
    site.edit("shop/web.yaml", text -> text.replaceFirst(IMAGE + ".*", IMAGE + version));
    return site.commit("Release " + version);
  }

  private void kill(String... names) throws IOException {
    for (String name : names) {
      site.process(name).destroyForcibly();
    }
  }

  String rolloutOf(String commit) {
    return patiently()
        .until(
            () ->
                rest.get("rollouts")
                    .path("items")
                    .valueStream()
                    .filter(it -> it.at("/spec/canaryRevision").asText().equals(commit))
                    .map(it -> it.at("/metadata/name").asText())
                    .toList(),
            names -> !names.isEmpty())
        .get(0);
  }

  private int rolloutCount() {
    return rest.get("rollouts").path("items").size();
  }

  private JsonNode awaitStep(String rollout, int step) {
    return awaitRollout(rollout, it -> step(it) == step && it.path("status").has("stepStartedAt"));
  }

  private JsonNode awaitRollout(String name, Predicate<JsonNode> condition) {
    return patiently().until(() -> rollout(name), condition);
  }

  private void staysAt(String rollout, int step) {
    await()
        .during(LONGER_THAN_A_STEP)
        .atMost(LONGER_THAN_A_STEP.multipliedBy(3))
        .pollInterval(Duration.ofMillis(500))
        .until(() -> rollout(rollout), it -> step(it) == step && !it.path("status").has("outcome"));
  }

  private JsonNode rollout(String name) {
    JsonNode rollout = rest.get("rollouts/" + name);
    for (JsonNode reading : rollout.at("/status/objectives/0/readings")) {
      readings.add(reading);
    }
    return rollout;
  }

  private List<Integer> stepsWith(String verdict) {
    return readings.stream()
        .filter(reading -> reading.path("verdict").asText().equals(verdict))
        .map(reading -> reading.path("step").asInt())
        .distinct()
        .toList();
  }

  /** Returns the Application's status once a condition has this reason. */
  JsonNode awaitShop(String reason) {
    return patiently()
        .until(
            () -> rest.get("applications/shop").path("status"),
            status -> status.path("conditions").findValuesAsText("reason").contains(reason));
  }

  /** The version and the replicas of stable, and then of the canary. */
  List<String> deployments() {
    return site.kubectl("-n", "shop", "get", "deployments", "-o", "json")
        .json()
        .path("items")
        .valueStream()
        .map(
            it ->
                it.findValue("image").asText().replace(IMAGE, "") + " x" + it.at("/spec/replicas"))
        .toList();
  }

  private static int step(JsonNode rollout) {
    return rollout.at("/status/wanted/step").asInt();
  }

  private static String phase(JsonNode rollout) {
    return rollout.at("/status/phase").asText();
  }

  private static ConditionFactory patiently() {
    return await().atMost(Site.PATIENCE).pollInterval(Duration.ofMillis(250));
  }
}
