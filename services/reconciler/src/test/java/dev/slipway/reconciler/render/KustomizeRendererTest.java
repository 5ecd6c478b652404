package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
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
              "resources: [" + url + "]",
              "Resources: [" + url + "]",
              "bases: ['" + repository.url() + "']",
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
      refusals.put("helmCharts: [{name: web}]", "--enable-helm");

      for (Map.Entry<String, String> refusal : refusals.entrySet()) {
        repository.write("kustomization.yaml", refusal.getKey());
        assertFault(git("")).as(refusal.getKey()).contains(refusal.getValue());
      }
      assertThat(server.fetches).hasValue(0);
    }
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
