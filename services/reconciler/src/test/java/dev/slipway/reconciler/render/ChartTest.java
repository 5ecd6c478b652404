package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.application.ApplicationSpec;
import dev.slipway.reconciler.source.git.TestRepository;
import dev.slipway.servers.toolchain.Tool;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ChartTest extends SourceFixture {
  private static final String TEMPLATE =
      """
      apiVersion: v1
      kind: ConfigMap
      metadata:
        name: {{ .Release.Name }}-{{ .Chart.Name }}
      data:
        version: {{ .Chart.Version }}
        namespace: {{ .Release.Namespace }}
        values: {{ toJson .Values | quote }}
        kubernetes: {{ .Capabilities.KubeVersion.Version }}
        hasKind: {{ .Capabilities.APIVersions.Has "apps/v1/Deployment" | quote }}
      """;

  @Test
  void rendersAChartInGitForItsCluster() throws Exception {
    String hook =
        "{apiVersion: v1, kind: Pod, metadata: {name: %s, annotations: {helm.sh/hook: %s}}}";
    chart("web", "1.0.0")
        .write("web/values.yaml", "{a: chart, b: chart, c: chart}")
        .write("live.yaml", "{b: file, c: file}")
        .write("web/crds/crd.yaml", OBJECT.formatted("from-crds"))
        .write("web/templates/test.yaml", hook.formatted("tested", "test"))
        .write("web/templates/hook.yaml", hook.formatted("migrate", "pre-upgrade"));
    String source =
        git("path: web, chart: {valuesFiles: [../live.yaml], values: {c: 'on', d: '007'}}");

    assertThat(names(source)).containsExactlyInAnyOrder("from-crds", "shop-web", "migrate");
    assertThat(object(source, "migrate").at("/metadata/annotations").path("helm.sh/hook").asText())
        .isEqualTo("pre-upgrade");
    JsonNode data = object(source, "shop-web").path("data");
    assertThat(data.path("values").asText())
        .isEqualTo("{\"a\":\"chart\",\"b\":\"file\",\"c\":\"on\",\"d\":\"007\"}");
    assertThat(data.path("namespace").asText()).isEqualTo("shop");
    assertThat(data.path("kubernetes").asText())
        .isEqualTo(client.getKubernetesVersion().getGitVersion());
    assertThat(data.path("hasKind").asText()).isEqualTo("true");
    assertThat(names(git("path: web, chart: {releaseName: other}"))).contains("other-web");
  }

  @Test
  void keepsEachTextAsHelmWouldAndRendersKindsThatTheClusterLacks() throws Exception {
    String map =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: %s}\ndata:\n  text: |\n    line\n";
    chart("web", "1.0.0")
        .write("web/templates/two.yaml", map.formatted("first") + "---\n" + map.formatted("second"))
        .write(
            "web/templates/thing.yaml",
            "{apiVersion: nowhere.example.com/v1, kind: Thing, metadata: {name: \"thing{{ len (lookup `nowhere.example.com/v1` `Thing` `` ``) }}\"}}");
    String source = git("path: web");

    assertThat(object(source, "first").at("/data/text").asText()).isEqualTo("line\n");
    assertThat(names(source)).contains("thing0");
  }

  @Test
  void aChartWaitsForItsClusterAndIsRenderedWhenThatComes() throws Exception {
    chart("web", "1.0.0");
    ApplicationSpec spec = spec(git("path: web"));
    SourceFollower follower =
        sources.follow(
            Kinds.APPLICATION.key(namespace, "shop"),
            () -> ChartInstallState.NONE,
            () -> {},
            any -> {});
    ClusterAccess denied =
        new ClusterAccess.Denied(
            Outcome.Reason.NO_CREDENTIALS, new Obstacle("NoCluster", "No cluster yet", "Wait."));
    await()
        .atMost(Duration.ofSeconds(30))
        .until(
            () ->
                follower
                    .read(spec, () -> denied, false)
                    .obstacle()
                    .message()
                    .equals("No cluster yet"));
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> follower.read(spec, SourceFixture::access, false).rendering() != null);
  }

  @Test
  void bringsDependenciesFromTheSameCommitAndFromRepositories() throws Exception {
    try (WebServer server = new WebServer(false)) {
      serveRepository(server);
      chart("local", "0.1.0");
      String dependency = "{name: web, version: %s, repository: '" + server.url() + "'}";
      repository
          .write(
              "all/Chart.yaml",
              "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [%s, %s]}"
                  .formatted(
                      dependency.formatted("1.x"),
                      "{name: local, version: 0.1.0, repository: 'file://../local'}"))
          .write("all/Chart.lock", "dependencies: [" + dependency.formatted("1.0.0") + "]");
      String source = git("path: all");
      assertThat(names(source)).containsExactlyInAnyOrder("shop-web", "shop-local");
      assertThat(object(source, "shop-web").at("/data/version").asText()).isEqualTo("1.0.0");
    }
  }

  @Test
  void refusesValuesThatItsSchemaForbidsAndASchemaThatRefersOutsideItself() throws Exception {
    chart("web", "1.0.0")
        .write(
            "web/values.schema.json",
            "{\"additionalProperties\": false, \"properties\": {\"replicas\": {\"$ref\": \"#/$defs/n\"}}, \"$defs\": {\"n\": {}}}");
    assertThat(names(git("path: web, chart: {values: {replicas: 2}}"))).containsExactly("shop-web");
    assertFault(git("path: web, chart: {values: {replcas: 2}}")).contains("replcas");

    try (WebServer server = new WebServer(false)) {
      server.serve("/", "application/json", "{}".getBytes(UTF_8));
      chart("web/charts/sub", "1.0.0")
          .write(
              "web/charts/sub/values.schema.json", "{\"$ref\": \"" + server.url() + "/a.json\"}");
      assertFault(git("path: web")).contains("charts/sub/values.schema.json refers outside itself");
      assertThat(server.fetches).hasValue(0);
    }
  }

  @Test
  void whatCannotBeReadOrMustBeGuessedAtIsAnErrorThatNamesTheFile() throws Exception {
    String pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    chart("both", "1.0.0").write("both/kustomization.yaml", "resources: []");
    chart("logo", "1.0.0").write("logo/logo.png", pointer);
    chart("reads", "1.0.0")
        .write("reads/data.bin", pointer)
        .write(
            "reads/templates/data.yaml",
            OBJECT.formatted("\"a{{ .Files.Get `data.bin` | len }}\""));
    repository
        .write("jsonnet/main.jsonnet", "{}")
        .write("cue/main.cue", "a: 1")
        .write("lfs/a.yaml", pointer)
        .write("generated/data.bin", pointer)
        .write(
            "generated/kustomization.yaml", "configMapGenerator: [{name: a, files: [data.bin]}]");

    assertFault(git("path: both")).contains("both/Chart.yaml", "both/kustomization.yaml");
    assertThat(names(git("path: both, chart: {}"))).hasSize(1);
    assertThat(names(git("path: logo"))).hasSize(1);
    assertFault(git("path: reads")).contains("reads/data.bin is a Git LFS pointer");
    assertFault(git("path: lfs")).contains("lfs/a.yaml is a Git LFS pointer");
    assertFault(git("path: generated")).contains("generated/data.bin is a Git LFS pointer");
    assertFault(git("path: jsonnet")).contains("jsonnet/main.jsonnet");
    assertFault(git("path: cue")).contains("cue/main.cue");
  }

  @Test
  void reachesNothingOutsideItsRepository() throws Exception {
    Path outside = Files.writeString(folder.resolve("outside.yaml"), "a: b");
    chart("linked", "1.0.0");
    link("linked/files/a", outside.toString());
    assertFault(git("path: linked")).contains("linked/files/a is a symbolic link");
    chart("web", "1.0.0");
    assertFault(git("path: web, chart: {valuesFiles: [../../outside.yaml]}"))
        .contains("does not exist");
    repository.write("web/templates/env.yaml", "a: {{ env \"HOME\" }}");
    assertFault(git("path: web")).contains("web/templates/env.yaml", "not defined");
    repository.write(
        "all/Chart.yaml",
        "{apiVersion: v2, name: all, version: 1.0.0, dependencies: [{name: a, repository: 'file://%s'}]}"
            .formatted(folder));
    assertFault(git("path: all")).contains("is no folder of this repository");
  }

  @Test
  void pullsFromARepositoryWithTheSecretAndKeepsEachVersion() throws Exception {
    String source;
    try (WebServer server = new WebServer(true)) {
      serveRepository(server);
      source =
          "helm: {repository: '"
              + server.url()
              + "', chart: web, version: %s, values: {a: b}, secretRef: {name: login}}";
      secret("login", server.login("hunter2"));
      assertFault(source.formatted("1.0.0"))
          .contains("Cannot pull the chart web", "401")
          .doesNotContain("hunter2");
      secret("login", server.login(WebServer.PASSWORD));
      assertThat(render(source.formatted("1.x")).revision()).isEqualTo("1.1.0");
      assertThat(object(source.formatted("1.0.0"), "shop-web").at("/data/values").asText())
          .isEqualTo("{\"a\":\"b\"}");
      assertFault(source.formatted("3.0.0")).contains("3.0.0");
      assertFault(source.formatted("1.0.0").replace(", secretRef: {name: login}", ""))
          .contains("Cannot pull");
    }
    assertThat(render(source.formatted("1.x"), "1.0.0").revision()).isEqualTo("1.0.0");
  }

  @Test
  void pullsFromAnOciRegistry() throws Exception {
    byte[] archive = packaged("1.0.0");
    byte[] config =
        "{\"apiVersion\":\"v2\",\"name\":\"web\",\"version\":\"1.0.0\"}".getBytes(UTF_8);
    String type = "application/vnd.oci.image.manifest.v1+json";
    try (WebServer server = new WebServer(true)) {
      byte[] manifest =
          Json.bytes(
              Map.of(
                  "schemaVersion",
                  2,
                  "mediaType",
                  type,
                  "config",
                  blob(server, "application/vnd.cncf.helm.config.v1+json", config),
                  "layers",
                  List.of(
                      blob(
                          server,
                          "application/vnd.cncf.helm.chart.content.v1.tar+gzip",
                          archive))));
      server.serve("/v2/charts/web/manifests/", type, manifest);
      server.serve(
          "/v2/charts/web/tags/list", "application/json", "{\"tags\":[\"1.0.0\"]}".getBytes(UTF_8));
      secret("login", server.login(WebServer.PASSWORD));
      String source =
          "helm: {repository: '%s/charts', chart: web, secretRef: {name: login}}"
              .formatted(server.url().replace("https", "oci"));
      assertThat(object(source, "shop-web").at("/data/version").asText()).isEqualTo("1.0.0");
    }
  }

  @Test
  void readsAChartFromAFolderOfThisMachine() throws Exception {
    chart("web", "1.0.0");
    String source =
        "helm: {repository: '"
            + repository.url().replace("%", "%%")
            + "', chart: web, version: %s}";
    assertThat(names(source.formatted("1.0.0"))).containsExactly("shop-web");
    assertFault(source.formatted("2.0.0")).contains("has version 1.0.0, not 2.0.0");
  }

  private TestRepository chart(String name, String version) throws IOException {
    return repository
        .write(
            name + "/Chart.yaml",
            "{apiVersion: v2, name: %s, version: %s}".formatted(name, version))
        .write(name + "/templates/map.yaml", TEMPLATE);
  }

  private byte[] packaged(String version) throws Exception {
    chart("web", version);
    run(Tool.HELM, "package", repository.folder().resolve("web").toString());
    return Files.readAllBytes(folder.resolve("web-" + version + ".tgz"));
  }

  private void serveRepository(WebServer server) throws Exception {
    List<Object> entries = new ArrayList<>();
    for (String version : List.of("1.0.0", "1.1.0")) {
      server.serve("/" + version + ".tgz", "application/gzip", packaged(version));
      entries.add(
          Map.of(
              "apiVersion",
              "v2",
              "name",
              "web",
              "version",
              version,
              "urls",
              List.of(version + ".tgz")));
    }
    server.serve(
        "/index.yaml",
        "text/yaml",
        Json.bytes(Map.of("apiVersion", "v1", "entries", Map.of("web", entries))));
  }

  private static Map<String, Object> blob(WebServer server, String type, byte[] content) {
    String digest = "sha256:" + Digests.sha256(content);
    server.serve("/v2/charts/web/blobs/" + digest, type, content);
    return Map.of("mediaType", type, "digest", digest, "size", content.length);
  }
}
