package dev.slipway.compatibility.folder;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.compatibility.Checkout;
import dev.slipway.compatibility.events.JsonLosses;
import dev.slipway.compatibility.release.RecordedRelease;
import dev.slipway.model.event.Topics;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Opens each release's folder with the built product. */
class StoredFolderTest {
  @ParameterizedTest
  @MethodSource("dev.slipway.compatibility.Checkout#releases")
  void opensWhole(RecordedRelease release) {
    FixtureSite.inNewFolder(
        Checkout.PRODUCT,
        site -> {
          FolderArchive.unpack(release.archive(), site.folder());
          JsonNode stored = release.snapshot();
          // Release 0.1.0 showed a suspended resource in the phase that it had before.
          stored
              .path("resources")
              .path("Application/default/notes")
              .withObjectProperty("status")
              .put("phase", "Suspended");
          Instant opened = Instant.now();

          site.up();
          ResourceSyncer.syncAll(site);

          assertThat(JsonLosses.between(stored, SiteSnapshot.of(site)))
              .as("what the folder of %s has lost", release)
              .isEmpty();
          assertThat(deadLettersSince(site, opened)).as("records that cannot be read").isEmpty();
          knowsItsTokens(site, Instant.parse(stored.requiredAt("/tokens/0/expiresAt").asText()));
          letsAPublisherInAndNoFurther(site);
          takesItsSpecsAsUnchanged(site);
          actsOnWhatItOwned(site);
          showsAPlantedLoss(site, stored);
          upgradesTalos(site);
        });
  }

  private static List<JsonNode> deadLettersSince(FixtureSite site, Instant time) {
    try (KafkaTestClient broker = site.broker()) {
      return broker.events(
          Topics.DEFAULT.deadLetter(),
          letter -> Instant.parse(letter.path("time").asText()).isAfter(time));
    }
  }

  private static void letsAPublisherInAndNoFurther(FixtureSite site) {
    try (KafkaTestClient publisher =
        new KafkaTestClient(KafkaUser.PUBLISHER.clientSettingsIn(site.folder()))) {
      assertThatCode(() -> publisher.records(Topics.DEFAULT.specReplies()))
          .doesNotThrowAnyException();
      assertThatThrownBy(() -> publisher.send(Topics.DEFAULT.status(), "key", "forged"))
          .hasRootCauseInstanceOf(TopicAuthorizationException.class);
    }
  }

  private static void knowsItsTokens(FixtureSite site, Instant expiry) throws IOException {
    // A token lasts a year at most. After that, only one that is known can be told to have expired.
    assertThat(whoami(site, FixtureScenario.VALID_TOKEN).body())
        .contains(
            Instant.now().isBefore(expiry) ? "\"operator\"" : "the token expired at " + expiry);
    assertThat(whoami(site, FixtureScenario.REVOKED_TOKEN).statusCode()).isEqualTo(401);
  }

  private static HttpResponse<String> whoami(FixtureSite site, String tokenFile)
      throws IOException {
    String token = Files.readString(site.folder().resolve(tokenFile)).strip();
    return site.callAs(token, "GET", "/api/v1/whoami", "");
  }

  private static void takesItsSpecsAsUnchanged(FixtureSite site) throws IOException {
    String specs = Files.readString(site.folder().resolve(FixtureScenario.SPECS));
    assertThat(site.call("POST", "/api/v1/apply", specs).path("items"))
        .isNotEmpty()
        .allSatisfy(
            item -> assertThat(item.path("action").asText()).as("%s", item).isEqualTo("unchanged"));
  }

  /** Only an owner that can read its stored progress, and its marks in the cluster, cleans up. */
  private static void actsOnWhatItOwned(FixtureSite site) {
    site.call("POST", FixtureSite.NAMESPACE + "applications/notes/actions/resume", "");
    site.slipway("delete", "application", "notes", "--wait", "--timeout", "3m");
  }

  /**
   * With an installer of another platform, a node that has its name from the config drive would
   * lose it.
   */
  private static void upgradesTalos(FixtureSite site) throws IOException {
    ObjectNode cluster = (ObjectNode) site.call("GET", FixtureSite.NAMESPACE + "clusters/edge", "");
    String next = cluster.at("/spec/talosVersion").asText().replaceFirst("[0-9]+$", "20");
    cluster.withObject("/spec").put("talosVersion", next);
    Path file =
        Files.writeString(
            site.folder().resolve("upgrade.json"), cluster.without("status").toString());

    site.slipway("apply", "-f", file.toString(), "--wait", "--timeout", "4m");

    assertThat(site.items(FixtureSite.NAMESPACE + "machines"))
        .hasSize(2)
        .allSatisfy(
            machine -> {
              assertThat(machine.at("/status/talosVersion").asText()).isEqualTo(next);
              assertThat(machine.at("/status/nodeName")).isEqualTo(machine.at("/metadata/name"));
            });
  }

  private static void showsAPlantedLoss(FixtureSite site, JsonNode stored) throws IOException {
    site.call("DELETE", FixtureSite.NAMESPACE + "tokens/ci", "");

    assertThat(JsonLosses.between(stored, SiteSnapshot.of(site)))
        .contains(
            "/resources/Application/default/notes is lost", "/cluster/Secret/notes/notes is lost")
        .anyMatch(loss -> loss.startsWith("/results/"))
        .anyMatch(loss -> loss.startsWith("/tokens "));
  }
}
