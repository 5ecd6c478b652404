package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.process.Limit;
import dev.slipway.reconciler.render.SourceFollower.SourceStatus;
import dev.slipway.testkit.MisbehavingServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerLimitsTest extends SourceFixture {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  private final MisbehavingServer server;

  ServerLimitsTest() throws IOException {
    server = new MisbehavingServer();
  }

  @AfterEach
  void stopServer() throws IOException {
    server.close();
  }

  @ParameterizedTest
  @CsvSource({
    "endless, GIT_REFS_BYTES, 1048576",
    "dripping, GIT_FETCH_TIME, 500ms",
    "hung, GIT_FETCH_TIME, 500ms",
    "hung, GIT_SILENCE_TIME, 500ms"
  })
  void aFetchEndsAtItsLimit(String manner, Limit limit, String value) {
    limit(Map.of(limit, value));

    assertFault("git: {url: '" + server.url("http", manner) + "'}")
        .contains("Cannot fetch", limit.setting());
    await().atMost(PATIENCE).until(() -> server.callersWaiting() == 0);
  }

  @ParameterizedTest
  @CsvSource({"GIT_FETCH_BYTES, 100000", "GIT_OBJECT_BYTES, 100000", "GIT_FETCH_OBJECTS, 2"})
  void aPackEndsAtItsLimitAndIsNotTakenForRefs(Limit limit, String value) throws Exception {
    byte[] noise = new byte[1 << 20];
    new Random(1).nextBytes(noise);
    Files.write(repository.folder().resolve("noise.png"), noise);
    repository.write("a.yaml", OBJECT.formatted("a")).commit();
    try (WebServer git = new WebServer(false)) {
      git.serve("/shop.git", repository);
      String source = "git: {url: '" + git.url() + "/shop.git'}";

      limit(Map.of(limit, value));
      assertFault(source).contains(limit.setting());
      limit(Map.of(Limit.GIT_REFS_BYTES, "200000"));
      assertThat(names(source)).containsExactly("a");
    }
  }

  @Test
  void followsARedirectAndCountsRefsAsTheyAreUnpacked() throws Exception {
    limit(Map.of(Limit.GIT_REFS_BYTES, "100000"));
    try (WebServer git = new WebServer(false)) {
      git.serve(
          "/old.git",
          exchange -> {
            exchange.getResponseHeaders().add("Location", git.url() + "/new.git/info/refs");
            exchange.sendResponseHeaders(301, -1);
          });
      git.serve(
          "/new.git",
          exchange -> {
            exchange
                .getResponseHeaders()
                .add("Content-Type", "application/x-git-upload-pack-advertisement");
            exchange.getResponseHeaders().add("Content-Encoding", "gzip");
            exchange.sendResponseHeaders(200, 0);
            try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
              out.write(("000eversion 2\n" + "0009more\n".repeat(100_000)).getBytes(UTF_8));
            }
          });

      assertFault("git: {url: '" + git.url() + "/old.git'}")
          .contains(Limit.GIT_REFS_BYTES.setting());
    }
  }

  @Test
  void saysThatNothingListens() throws IOException {
    server.close();

    assertFault("git: {url: '" + server.url("http", "shop.git") + "'}")
        .contains("nothing accepts a connection");
  }

  @ParameterizedTest
  @CsvSource({
    "http, endless, CHART_INDEX_BYTES, 1048576",
    "http, indexed/hung, CHART_INDEX_BYTES, 10",
    "http, dripping, CHART_TIME, 1s",
    "http, hung, CHART_TIME, 1s",
    "http, indexed/endless, CHART_BYTES, 1048576",
    "http, indexed/dripping, CHART_TIME, 1s",
    "oci, endless, CHART_BYTES, 1048576",
    "oci, dripping, CHART_TIME, 1s",
    "oci, hung, CHART_TIME, 1s"
  })
  void aChartsDownloadEndsAtItsLimit(String scheme, String manner, Limit limit, String value)
      throws IOException {
    limit(Map.of(limit, value));
    try (WebServer certified = new WebServer(true);
        MisbehavingServer registry =
            new MisbehavingServer(certified.tls().getServerSocketFactory())) {
      secret("login", certified.login("unused"));
      String url = (scheme.equals("oci") ? registry : server).url(scheme, manner);

      assertFault(
              "helm: {repository: '"
                  + url
                  + "', chart: web, version: 1.0.0, secretRef: {name: login}}")
          .contains("Cannot pull the chart web", limit.setting());
    }
  }

  @Test
  void chartsThatWaitForADependencyHoldUpNoRenderingAndEndWithTheirApplications() throws Exception {
    int charts = 4;
    for (int n = 0; n < charts; n++) {
      repository.write(
          "chart-" + n + "/Chart.yaml",
          "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: web-%d, version: 1.0.0, repository: '%s'}]}"
              .formatted(n, server.url("http", "hung")));
    }
    repository.write("base/kustomization.yaml", "configMapGenerator: [{name: a}]");
    String kustomization = git("path: base");
    List<SourceFollower> followers = new ArrayList<>();
    for (int n = 0; n < charts; n++) {
      followers.add(follower());
      followers
          .get(n)
          .read(
              spec(kustomization.replace("base}", "chart-" + n + "}")),
              SourceFixture::access,
              false);
    }
    await().atMost(PATIENCE).until(() -> server.callersWaiting() == charts);

    assertThat(names(kustomization)).hasSize(1);
    assertThat(server.callersWaiting()).isEqualTo(charts);

    followers.forEach(SourceFollower::close);
    await().atMost(PATIENCE).until(() -> server.callersWaiting() == 0);
    assertThat(server.calls()).isEqualTo(charts);
  }

  @Test
  void aSourceWhoseServerBeginsToDripIsStaleUntilANewConnectionIsAnswered() throws Exception {
    limit(Map.of(Limit.SOURCE_STALE_TIME, "200ms", Limit.GIT_FETCH_TIME, "5s"));
    String first = repository.write("a.yaml", OBJECT.formatted("a")).commit();
    AtomicBoolean dripping = new AtomicBoolean();
    try (WebServer git = new WebServer(false)) {
      git.serve("/good.git", repository);
      git.serve(
          "/shop.git",
          exchange -> {
            String to = dripping.get() ? server.url("http", "dripping") : git.url() + "/good.git";
            exchange.getResponseHeaders().add("Location", to + "/info/refs");
            exchange.sendResponseHeaders(302, -1);
          });
      ApplicationSpec spec = spec("git: {url: '" + git.url() + "/shop.git'}}, sync: {interval: 1s");
      SourceFollower follower = follower();
      Callable<SourceStatus> read = () -> follower.read(spec, SourceFixture::access, false);
      await().atMost(PATIENCE).until(read, reading -> reading.obstacle() == null);

      dripping.set(true);
      SourceStatus stale =
          await()
              .atMost(PATIENCE)
              .until(read, reading -> reading.obstacle() != null && server.calls() > 0);
      assertThat(stale.obstacle().reason()).isEqualTo("SourceStale");
      assertThat(stale.fetching()).isFalse();
      assertThat(stale.rendering().revision()).isEqualTo(first);

      String second = repository.write("b.yaml", OBJECT.formatted("b")).commit();
      dripping.set(false);
      await()
          .atMost(PATIENCE)
          .until(
              read,
              reading ->
                  reading.obstacle() == null && reading.rendering().revision().equals(second));
    }
  }

  @Test
  void aFetchEndsWhenTheSpecNamesAnotherServer() throws Exception {
    SourceFollower follower = follower();
    follower.read(
        spec("git: {url: '" + server.url("http", "dripping") + "'}"), SourceFixture::access, false);
    await().atMost(PATIENCE).until(() -> server.callersWaiting() == 1);

    follower.read(spec(git("path: .")), SourceFixture::access, false);

    await().atMost(PATIENCE).until(() -> server.callersWaiting() == 0);
  }

  private SourceFollower follower() {
    return sources.follow(
        Kinds.APPLICATION.key(namespace, "shop"),
        () -> ChartInstallState.NONE,
        () -> {},
        any -> {});
  }
}
