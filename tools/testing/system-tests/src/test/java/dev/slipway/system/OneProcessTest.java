package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.testkit.Console;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

class OneProcessTest extends MainJob {
  @Override
  void up(Site site) {
    site.slipway("up", "--simulate", "5", "--no-split").ok();
  }

  @Override
  List<String> serviceProcesses() {
    return List.of("all-in-one");
  }

  @Override
  Finished demo() {
    return site.demo();
  }

  @Test
  @Order(0)
  void theDemoHasPromotedAGoodCommitAndRolledBackABadOne() {
    assertThat(demoOutput)
        .containsSubsequence("Simulated:", "Ready after", " Promoted ", " RolledBack ");
    assertThat(site.slipway("get", "rollouts", "-o", "json").json().path("items"))
        .extracting(rollout -> rollout.at("/status/phase").asText())
        .containsExactlyInAnyOrder("Promoted", "RolledBack");
    // Whether the demo's few seconds of past show its bursts is up to chance.
    assertThat(site.slipway("get", "rollouts", "-o", "json").json().findValuesAsText("errors"))
        .hasSize(2)
        .isSubsetOf("Bursty", "Steady", "Unknown");
    assertThat(
            site.kubectl("-n", "shop", "get", "deployments", "-o", "json")
                .json()
                .findValuesAsText("image"))
        .containsExactly("images.example.com/shop/web:1.1");
  }

  @Test
  @Order(1)
  void everyDashboardQueryHasDataAfterTheDemo() throws IOException {
    List<String> queries = Dashboards.queries();
    assertThat(queries).hasSizeGreaterThan(20);
    await()
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () -> {
              List<String> empty = new ArrayList<>();
              for (String query : queries) {
                if (!Dashboards.givesANumber(site, query)) {
                  empty.add(query);
                }
              }
              assertThat(empty).isEmpty();
            });
  }

  @Test
  @Order(1)
  void prometheusKnowsTheRolledBackRolloutByName() {
    await()
        .atMost(Site.PATIENCE)
        .until(
            () ->
                Dashboards.givesANumber(
                    site, "slipway_resource_state_seconds{state=\"rolledBack\",name=~\"shop.*\"}"));
  }

  @Test
  @Order(2)
  void aPersonFollowsRolloutsInTheConsole() throws IOException {

    try (Console console = new Console(URI.create(site.env("SLIPWAY_URL")))) {
      console.signIn(site.env("SLIPWAY_TOKEN"));
      ConsoleTour tour = new ConsoleTour(site, console);
      tour.lookAround();
      tour.readMarkupAsText();
      tour.approveAndPromoteOneRolloutAndAbortTheNext();
      assertThat(console.faults()).isEmpty();
    }
  }

  @Test
  @Order(9)
  void kafkaAndPrometheusWantALoginAndEachReachesOnlyItsOwn() throws Exception {
    LoginChecks checks = new LoginChecks(site);
    checks.kafkaRefusesStrangersOnBothPorts();
    checks.theExamplesPublishWithWhatEnvPrints();
    checks.aPublisherAndAReaderForgeNothing();
    checks.prometheusRefusesStrangers();
    checks.prometheusServesOnlyTheListedNamespace();
    checks.noPasswordIsInALogOrOnACommandLine();
  }

  @Test
  @Order(13)
  void anApplicationOnAnExternalClusterTakesEachCommand() throws IOException {
    ApplicationDay day = new ApplicationDay(site);
    day.diffSyncOnlyApproveHistoryAndRollback();
    day.aBrokenCommitAndItsFixAreOneMessageEach();
  }

  @Test
  @Order(14)
  void aTenantDeploysToAnotherNamespacesCluster() throws IOException {
    new TenantDay(site).deployOnlyWhileListedAndNeverReachTheCredentials();
  }
}
