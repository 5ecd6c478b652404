package dev.slipway.addons.reconcile;

import static dev.slipway.addons.reconcile.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ClusterAccessReason;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.process.Limit;
import dev.slipway.testkit.MisbehavingServer;
import dev.slipway.testrun.TestResources;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallTest extends AddonSetTestBase {
  @Test
  void upgradesOnlyWhatChangedAndStartsNothingWhenNothingDid() {
    addons.want("name: a, values: {greeting: one}", "name: b").until("Ready");
    assertThat(addons.result()).containsExactly("a created", "b created");
    assertThat(addons.status("a").version()).isEqualTo("1.0.0");

    addons.restart();
    addons.reconcile();
    assertThat(addons.results).hasSize(1);
    assertThat(addons.calls()).hasSize(2);

    addons.want("name: a", "name: b").until("Ready");
    assertThat(addons.result()).containsExactly("a updated", "b unchanged");
    assertThat(addons.calls()).hasSize(3).endsWith("upgrade a");
    assertThat(addons.data("a")).containsEntry("greeting", "hello");
    assertThat(addons.home.resolve("runs")).isEmptyDirectory();
  }

  @Test
  void runsIndependentReleasesSideBySideAndHoldsThoseBehindAFailure() {
    addons.want(
        "name: last, dependsOn: [next]",
        "name: next, dependsOn: [bad]",
        "name: bad, values: {complaint: this}",
        "name: slow, values: {hook: pre-install}",
        "name: quick");
    addons.until(
        () -> addons.status("quick").ready() && addons.status("bad").reason().equals("HelmFailed"));
    assertThat(addons.status("slow").reason()).isEqualTo("Installing");

    addons.completeHook("slow");
    addons.until(() -> !addons.results.isEmpty());
    assertThat(addons.result())
        .containsExactly(
            "slow created",
            "quick created",
            "next dependency-failed",
            "last dependency-failed",
            "bad failed");
    assertThat(addons.message())
        .startsWith(addons.namespace + "/bad: helm install failed: ")
        .contains("cannot use \"this\"");
  }

  @Test
  void takesValuesFromASecretAndShowsThemNowhere() {
    addons.want("name: a, valuesFrom: [{name: values, key: yaml}]");
    assertThat(addons.message()).endsWith("there is no Secret values");

    addons.createNamespace();
    putValues("complaint: 'sw0rd\"fish'");
    addons.reconcile().until("HelmFailed");
    assertThat(addons.message()).endsWith("cannot use \"***\", in base64 ***");

    putValues("greeting: \"sw0rdfish \\u00e9\\U0001F600\"\nunprintable: \"\\x7f\\u0085\"");
    addons.reconcile().until("Ready");
    assertThat(addons.history("a")).containsExactly("deployed");
    assertThat(addons.data("a").get("greeting")).isEqualTo("sw0rdfish \u00e9\ud83d\ude00");
    assertThat(addons.stored() + addons.file("calls")).doesNotContain("sw0rd");
    assertThat(addons.file("environment").lines().map(line -> line.substring(0, line.indexOf('='))))
        .allMatch(
            name ->
                name.matches("(?i)PATH|HOME|TMPDIR|HELM_DRIVER|SSL_CERT_.*|.*_PROXY|PWD|SHLVL|_"));
  }

  @Test
  void keepsTheWholeNumbersOfSetWhole() {
    addons.want("name: a, set: {greeting: '1000670000', '--debug': 1}").until("Ready");

    assertThat(addons.data("a")).containsEntry("greeting", "1000670000");
  }

  @Test
  void passesAnEscapedDotACommaAndLeadingZerosOfSetAsOneValueEach() {
    addons
        .want("name: a, set: {'labels.example\\.com/team': 'a,b', greeting: '007'}")
        .until("Ready");

    assertThat(addons.values("a"))
        .isEqualTo("{\"greeting\":\"007\",\"labels\":{\"example.com/team\":\"a,b\"}}");
    assertThat(addons.data("a")).containsEntry("greeting", "007");
  }

  @Test
  void saysThatARepositoryAnswersWithoutEndAndEndsADownloadWithItsSet() throws IOException {
    try (MisbehavingServer server = new MisbehavingServer()) {
      addons
          .want("name: a, repository: '" + server.url("http", "indexed/endless") + "', chart: web")
          .until("ChartUnavailable");
      assertThat(addons.message()).contains(Limit.CHART_BYTES.setting());

      int calls = server.calls();
      addons.want("name: a, repository: '" + server.url("http", "hung") + "'").until("Downloading");
      await().atMost(Duration.ofMinutes(1)).until(() -> server.calls() > calls);
      addons.forget();
      await().atMost(Duration.ofMinutes(1)).until(() -> server.callersWaiting() == 0);
    }
  }

  @Test
  void pinsTheNewestVersionOfAnHttpRepository(@TempDir Path charts) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.sendResponseHeaders(200, 0);
            Files.copy(
                charts.resolve(exchange.getRequestURI().getPath().substring(1)),
                exchange.getResponseBody());
          }
        });
    server.start();
    try {
      String release =
          "name: a, repository: 'http://127.0.0.1:" + server.getAddress().getPort() + "'";
      publish(charts, "1.9.0", "1.10.0");
      addons.want(release).until("Ready");
      publish(charts, "2.0.0");
      addons.want(release + ", values: {greeting: again}").until("Ready");
      assertThat(addons.data("a"))
          .containsEntry("greeting", "again")
          .containsEntry("version", "1.10.0");
      assertThat(addons.status("a").version()).isEqualTo("1.10.0");

      addons.want(release + ", version: v2.0.0").until("Ready");
      assertThat(addons.data("a")).containsEntry("version", "2.0.0");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void adoptsAPersonsReleaseWithoutAReinstallAndNeverUninstallsIt() throws IOException {
    addons.runHelm("install", "a", PROBE, "--create-namespace", "--set", "greeting=7");

    addons.want("name: a, chart: other");
    assertThat(addons.status("a").reason()).isEqualTo("NameTaken");
    addons.want("name: a, values: {greeting: 7}").until("Ready");
    assertThat(addons.result()).containsExactly("a unchanged");
    assertThat(addons.want("name: a, chart: other").status("a").reason()).isEqualTo("NameTaken");
    addons.delete().until("Deleted");

    assertThat(addons.result()).containsExactly("a filtered");
    assertThat(addons.calls()).isEmpty();
    assertThat(addons.history("a")).containsExactly("deployed");
  }

  @Test
  void leavesAReleaseToTheOlderSetThatListsIt() {
    addons.access =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING,
            ClusterAccessReason.WAITING_FOR_CLUSTER.because("Waiting", "edge"));
    addons.want("name: a");
    assertThat(addons.result()).containsExactly("a no-binding");

    Metadata older =
        TestResources.metadata(addons.namespace, "older").withCreationTimestamp(Instant.EPOCH);
    AddonSetSpec same =
        Json.read(
            "{\"clusterRef\": \"edge\", \"releases\": [{\"name\": \"a\", \"namespace\": \""
                + addons.namespace
                + "\"}]}",
            AddonSetSpec.class);
    addons.resources.put(Kinds.ADDON_SET, older, same);
    addons.access = AddonSetFixture.granted(client);

    assertThat(addons.reconcile().message()).contains("the AddonSet older lists this release too");
    assertThat(addons.calls()).isEmpty();
  }

  private void publish(Path charts, String... versions) throws IOException {
    for (String version : versions) {
      addons.runHelm("package", PROBE, "--version", version, "--destination", charts.toString());
    }
    addons.runHelm("repo", "index", charts.toString());
  }

  private void putValues(String yaml) {
    addons.putSecret("values", Map.of("yaml", yaml));
  }
}
