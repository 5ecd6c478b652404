package dev.slipway.addons.set;

import static dev.slipway.addons.set.SharedCluster.client;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.sun.net.httpserver.HttpServer;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.process.Limit;
import dev.slipway.servers.throwaway.UnrulyServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallTest extends RigTest {
  @Test
  void upgradesOnlyWhatChangedAndStartsNothingWhenNothingDid() {
    rig.want("name: a, values: {greeting: one}", "name: b").until("Ready");
    assertThat(rig.result()).containsExactly("a created", "b created");
    assertThat(rig.status("a").version()).isEqualTo("1.0.0");

    rig.restart();
    rig.pass();
    assertThat(rig.results).hasSize(1);
    assertThat(rig.calls()).hasSize(2);

    rig.want("name: a", "name: b").until("Ready");
    assertThat(rig.result()).containsExactly("a updated", "b unchanged");
    assertThat(rig.calls()).hasSize(3).endsWith("upgrade a");
    assertThat(rig.data("a")).containsEntry("greeting", "hello");
    assertThat(rig.home.resolve("runs")).isEmptyDirectory();
  }

  @Test
  void runsIndependentReleasesSideBySideAndHoldsThoseBehindAFailure() {
    rig.want(
        "name: last, dependsOn: [next]",
        "name: next, dependsOn: [bad]",
        "name: bad, values: {complaint: this}",
        "name: slow, values: {hook: pre-install}",
        "name: quick");
    rig.until(() -> rig.status("quick").ready() && rig.status("bad").reason().equals("HelmFailed"));
    assertThat(rig.status("slow").reason()).isEqualTo("Installing");

    rig.completeHook("slow");
    rig.until(() -> !rig.results.isEmpty());
    assertThat(rig.result())
        .containsExactly(
            "slow created",
            "quick created",
            "next dependency-failed",
            "last dependency-failed",
            "bad failed");
    assertThat(rig.message())
        .startsWith(rig.namespace + "/bad: helm install failed: ")
        .contains("cannot use \"this\"");
  }

  @Test
  void takesValuesFromASecretAndShowsThemNowhere() {
    rig.want("name: a, valuesFrom: [{name: values, key: yaml}]");
    assertThat(rig.message()).endsWith("there is no Secret values");

    rig.createNamespace();
    putValues("complaint: 'sw0rd\"fish'");
    rig.pass().until("HelmFailed");
    assertThat(rig.message()).endsWith("cannot use \"***\", in base64 ***");

    putValues("greeting: \"sw0rdfish \\u00e9\\U0001F600\"\nunprintable: \"\\x7f\\u0085\"");
    rig.pass().until("Ready");
    assertThat(rig.history("a")).containsExactly("deployed");
    assertThat(rig.data("a").get("greeting")).isEqualTo("sw0rdfish \u00e9\ud83d\ude00");
    assertThat(rig.stored() + rig.file("calls")).doesNotContain("sw0rd");
    assertThat(rig.file("environment").lines().map(line -> line.substring(0, line.indexOf('='))))
        .allMatch(
            name ->
                name.matches("(?i)PATH|HOME|TMPDIR|HELM_DRIVER|SSL_CERT_.*|.*_PROXY|PWD|SHLVL|_"));
  }

  @Test
  void keepsTheWholeNumbersOfSetWhole() {
    rig.want("name: a, set: {greeting: '1000670000', '--debug': 1}").until("Ready");

    assertThat(rig.data("a")).containsEntry("greeting", "1000670000");
  }

  @Test
  void passesAnEscapedDotACommaAndLeadingZerosOfSetAsOneValueEach() {
    rig.want("name: a, set: {'labels.example\\.com/team': 'a,b', greeting: '007'}").until("Ready");

    assertThat(rig.values("a"))
        .isEqualTo("{\"greeting\":\"007\",\"labels\":{\"example.com/team\":\"a,b\"}}");
    assertThat(rig.data("a")).containsEntry("greeting", "007");
  }

  @Test
  void saysThatARepositoryAnswersWithoutEndAndEndsADownloadWithItsSet() throws IOException {
    try (UnrulyServer server = new UnrulyServer()) {
      rig.want("name: a, repository: '" + server.url("http", "indexed/endless") + "', chart: web")
          .until("ChartUnavailable");
      assertThat(rig.message()).contains(Limit.CHART_BYTES.setting());

      int calls = server.calls();
      rig.want("name: a, repository: '" + server.url("http", "hung") + "'").until("Downloading");
      await().atMost(Duration.ofMinutes(1)).until(() -> server.calls() > calls);
      rig.forget();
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
      rig.want(release).until("Ready");
      publish(charts, "2.0.0");
      rig.want(release + ", values: {greeting: again}").until("Ready");
      assertThat(rig.data("a"))
          .containsEntry("greeting", "again")
          .containsEntry("version", "1.10.0");
      assertThat(rig.status("a").version()).isEqualTo("1.10.0");

      rig.want(release + ", version: v2.0.0").until("Ready");
      assertThat(rig.data("a")).containsEntry("version", "2.0.0");
    } finally {
      server.stop(0);
    }
  }

  @Test
  void adoptsAPersonsReleaseWithoutAReinstallAndNeverUninstallsIt() throws IOException {
    rig.personRuns("install", "a", PROBE, "--create-namespace", "--set", "greeting=7");

    rig.want("name: a, chart: other");
    assertThat(rig.status("a").reason()).isEqualTo("NameTaken");
    rig.want("name: a, values: {greeting: 7}").until("Ready");
    assertThat(rig.result()).containsExactly("a unchanged");
    assertThat(rig.want("name: a, chart: other").status("a").reason()).isEqualTo("NameTaken");
    rig.delete().until("Deleted");

    assertThat(rig.result()).containsExactly("a filtered");
    assertThat(rig.calls()).isEmpty();
    assertThat(rig.history("a")).containsExactly("deployed");
  }

  @Test
  void leavesAReleaseToTheOlderSetThatListsIt() {
    rig.access =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_BINDING, "WaitingForCluster", "Waiting", "Wait.");
    rig.want("name: a");
    assertThat(rig.result()).containsExactly("a no-binding");

    Metadata older =
        new Metadata(
            "older",
            rig.namespace,
            "uid",
            1,
            "1",
            Instant.EPOCH,
            null,
            Map.of(),
            Map.of(),
            List.of());
    AddonSetSpec same =
        Json.read(
            "{\"releases\": [{\"name\": \"a\", \"namespace\": \"" + rig.namespace + "\"}]}",
            AddonSetSpec.class);
    rig.neighbours = List.of(new Assignment.Neighbour(older, same));
    rig.access = Rig.granted(client);

    assertThat(rig.pass().message()).contains("the AddonSet older lists this release too");
    assertThat(rig.calls()).isEmpty();
  }

  private void publish(Path charts, String... versions) throws IOException {
    for (String version : versions) {
      rig.personRuns("package", PROBE, "--version", version, "--destination", charts.toString());
    }
    rig.personRuns("repo", "index", charts.toString());
  }

  private void putValues(String yaml) {
    rig.putSecret("values", Map.of("yaml", yaml));
  }
}
