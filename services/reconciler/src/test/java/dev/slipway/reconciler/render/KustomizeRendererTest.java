package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.reconciler.render.manifest.Manifest;
import dev.slipway.reconciler.source.git.TestRepository;
import dev.slipway.servers.toolchain.Tool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KustomizeRendererTest extends SourceFixture {
  @Test
  void buildsAnOverlayWithBasesComponentsPatchesAndGenerators() throws Exception {
    repository
        .write("base/kustomization.yaml", "resources: [a.yaml]")
        .write("common/a.yaml", OBJECT.formatted("a"))
        .write(
            "extra/kustomization.yaml",
            "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, nameSuffix: -x}")
        .write(
            "live/patch.yaml",
            "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {enabled: 'on'}}")
        .write("live/conf/app.ini", "size=3\n")
        .write("live/plugins/kustomization.yaml", "resources: [labels.yaml]")
        .write(
            "live/plugins/labels.yaml",
            """
            {apiVersion: builtin, kind: LabelTransformer, metadata: {name: l}, labels: {team: shop},
             fieldSpecs: [{path: metadata/labels, create: true}]}""")
        .write(
            "live/kustomization.yaml",
            """
            resources: [linked]
            components: [../extra]
            patches: [{path: patch.yaml}]
            configMapGenerator: [{name: settings, files: [ini=conf/app.ini]}]
            transformers:
              - plugins
              - |
                apiVersion: builtin
                kind: PrefixTransformer
                metadata: {name: p}
                prefix: my-
                fieldSpecs: [{path: metadata/name}]
            """);
    link("base/a.yaml", "../common/a.yaml");
    link("live/linked", "../base");
    String source = git("path: live");

    JsonNode patched = object(source, "my-a-x");
    assertThat(patched.at("/data/enabled").textValue()).isEqualTo("on");
    assertThat(patched.at("/metadata/labels/team").asText()).isEqualTo("shop");
    assertThat(object(source, "my-settings").at("/data/ini").asText()).isEqualTo("size=3\n");
    assertThat(folder.resolve("work/rendering")).isEmptyDirectory();
  }

  @Test
  void reachesNothingOutsideItsRepository() throws Exception {
    Path outside = Files.createDirectories(folder.resolve("outside"));
    Files.writeString(outside.resolve("a.yaml"), OBJECT.formatted("a"));
    Files.writeString(outside.resolve("kustomization.yaml"), "resources: [a.yaml]");
    link("linked", outside.toString());
    try (WebServer server = new WebServer(false)) {
      server.serve("/", "text/plain", OBJECT.formatted("a").getBytes(UTF_8));
      String url = "'" + server.url() + "/a.yaml'";
      String plugin =
          "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: " + url + "}";
      repository.write("plugin.yaml", plugin);
      repository.write("exec.yaml", "{apiVersion: example.com/v1, kind: Run, metadata: {name: r}}");
      repository.write("made/kustomization.yaml", "{resources: [], namePrefix: a}");
      Map<String, String> refusals = new LinkedHashMap<>();
      Stream.of(
              "transformers: [" + url + "]",
              "patches: [{path: " + url + "}]",
              "patchesStrategicMerge: [" + url + "]",
              "configMapGenerator: [{name: a, files: [" + url.replace("'http", "'key=http") + "]}]",
              "openapi: {path: " + url + "}",
              "transformers: [plugin.yaml]",
              "transformers: [\"" + plugin + "\"]")
          .forEach(text -> refusals.put(text, "which is remote"));
      Stream.of("../../../../outside", outside.toString(), "linked", "linked/a.yaml")
          .forEach(
              path -> refusals.put("resources: [" + path + "]", "which is not in the repository"));
      refusals.put("generators: [exec.yaml]", "Run is a plugin");
      refusals.put("transformers: [made]", "may only have resources");
      refusals.put("helmCharts: [{name: web}]", "has no repo, and is not in the folder charts");
      refusals.put(
          "helmCharts: [{name: web, repo: 'file:///charts'}]", "file:///charts, which must");
      refusals.put("helmCharts: [{name: web, postRenderer: sh}]", "which Slipway does not know");
      refusals.put("helmCharts: [{name: '--post-renderer=sh'}]", "needs the name of a chart");

      for (Map.Entry<String, String> refusal : refusals.entrySet()) {
        repository.write("kustomization.yaml", refusal.getKey());
        assertFault(git("")).as(refusal.getKey()).contains(refusal.getValue());
      }
      assertThat(server.fetches).hasValue(0);
    }
  }

  @Test
  void theSpecsChangesGoIntoTheKustomizationOrOnTopOfPlainFiles() throws Exception {
    repository
        .write(
            "plain/pod.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: a, image: 'web:1'}]}}")
        .write(
            "extra/kustomization.yaml",
            "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [a.yaml]}")
        .write("extra/a.yaml", OBJECT.formatted("extra"))
        .write(
            "live/kustomization.yaml",
            "{namespace: old, resources: [../plain/pod.yaml], images: [{name: web, newName: shop/web, newTag: '2'}]}");
    String changes =
        """
        kustomize: {namespace: new, images: [{name: web, newTag: '3'}], components: [../extra],
          patches: [{target: {kind: Pod}, patch: '[{"op": "add", "path": "/spec/priority", "value": 1}]'}]}""";

    for (var image :
        Map.of("live", "shop/web:3", "plain", "web:3", "plain/pod.yaml", "web:3").entrySet()) {
      String source = git("path: " + image.getKey() + ", " + changes);
      JsonNode pod = object(source, "web");
      assertThat(pod.at("/spec/containers/0/image").asText()).isEqualTo(image.getValue());
      assertThat(pod.at("/spec/priority").asInt()).isOne();
      assertThat(object(source, "extra").at("/metadata/namespace").asText()).isEqualTo("new");
    }
  }

  @Test
  void aFolderOfKustomizationsIsBuiltAsFluxBuildsIt() throws Exception {
    repository
        .write("apps/loose.yaml", OBJECT.formatted("loose"))
        .write(
            "apps/team/web/kustomization.yaml",
            "{namePrefix: web-, resources: [a.yaml], configMapGenerator: [{name: conf, files: [../../../conf/app.ini]}]}")
        .write("apps/team/web/a.yaml", OBJECT.formatted("a"))
        .write("apps/team/web/unlisted.yaml", OBJECT.formatted("unlisted"))
        .write("conf/app.ini", "size=3");
    String source = git("path: apps");

    assertThat(names(source)).hasSize(3).contains("loose", "web-a");
    assertThat(object(source, "web-conf").at("/data/app.ini").asText()).isEqualTo("size=3");
  }

  @Test
  void helmChartsGiveWhatKustomizeItselfGives() throws Exception {
    // The real helm takes a path with a '%' for a broken URL.
    repository = new TestRepository(folder.resolve("plain"));
    repository
        .write("charts/web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .write("charts/web/values.yaml", "{a: chart, b: chart, c: chart, d: chart}")
        .write(
            "charts/web/templates/a.yaml",
            """
            apiVersion: v1
            kind: ConfigMap
            metadata:
              name: {{ .Release.Name }}-a
            data: {{ merge (dict "in" .Release.Namespace) .Values | toJson }}
            ---
            {apiVersion: v1, kind: ConfigMap, metadata: {name: b-{{ .Release.Name }}, namespace: kube-system}}
            """)
        .write("file.yaml", "{b: file, c: file}")
        .write("more.yaml", "{d: more}")
        .write(
            "kustomization.yaml",
            """
            namespace: outer
            nameSuffix: -x
            helmCharts:
              - {name: web, valuesFile: file.yaml, valuesInline: {c: inline, d: inline}, additionalValuesFiles: [more.yaml]}
              - {name: web, releaseName: two, namespace: inner, valuesFile: file.yaml, valuesInline: {c: inline}, valuesMerge: merge}
            """);
    String expected =
        run(
            Tool.KUSTOMIZE,
            "build",
            "--enable-helm",
            "--helm-command=" + tool(Tool.HELM),
            repository.folder().toString());

    assertThat(render(git("")).manifests())
        .hasSize(4)
        .<JsonNode>extracting(Manifest::tree)
        .containsExactlyInAnyOrderElementsOf(
            Documents.read(expected).stream().map(Document::content).toList());

    repository.write("charts/web/templates/b.yaml", OBJECT.formatted("{{ randAlpha 9 | lower }}"));
    assertFault(git("")).contains("the chart web generates a value");
  }

  @Test
  void aFailureIsToldInKustomizesWordsWithPathsOfTheRepository() throws Exception {
    repository
        .write("deploy/a.yaml", OBJECT.formatted("a"))
        .write("deploy/b.yaml", OBJECT.formatted("a"))
        .write("deploy/kustomization.yaml", "resources: [a.yaml, b.yaml]");
    assertFault(git("path: deploy"))
        .contains("kustomize build failed", "b.yaml", "already registered")
        .doesNotContain(folder.toString());
  }
}
