package dev.slipway.reconciler.render;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.reconciler.source.SourceLimits;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PlainManifestReaderTest extends SourceFixture {
  @Test
  void readsManifestsAndLinksInsideTheRepositoryAndNothingElse() throws Exception {
    repository
        .write("my app/a.yml", OBJECT.formatted("a"))
        .write(
            "my app/deep/b.json",
            "{\n\t\"apiVersion\":\"v1\",\"kind\":\"ConfigMap\",\"metadata\":{\"name\":\"b\"}}")
        .write("my app/.ci/build.yaml", "steps: []")
        .write("my app/README.md", "Hello")
        .write("common/c.yaml", OBJECT.formatted("c"));
    link("my app/c.yaml", "../common/c.yaml");
    assertThat(names(git("path: ./my app/"))).containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aLinkOutOfTheRepositoryIsAnError() throws Exception {
    Path outside = Files.writeString(folder.resolve("outside.yaml"), OBJECT.formatted("a"));
    link("up/a.yaml", "../../outside.yaml");
    link("absolute/a.yaml", outside.toString());
    link("circle/a.yaml", "a.yaml");
    for (String path : List.of("up", "absolute", "circle")) {
      assertFault(git("path: " + path)).contains(path + "/a.yaml is a symbolic link");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "deploy/a.yaml, deplyo, The path deplyo does not exist",
    "deploy/web/Chart.yaml, deploy, deploy/web/Chart.yaml is a Helm chart"
  })
  void aPathThatIsNoPlainTreeIsAnError(String file, String path, String message) throws Exception {
    repository.write(file, OBJECT.formatted("a"));
    assertFault(git("path: " + path)).contains(message);
  }

  @Test
  void anAliasStandsForItsValueAndScalarsMeanWhatTheyMeanToKubectl() throws Exception {
    repository.write(
        "a.yaml",
        """
        apiVersion: example.com/v1
        kind: Widget
        metadata: {name: &n web, labels: {enabled: "on"}}
        spec: {value: *n, mode: 0644, flag: yes, day: 2024-01-02, sign: =, port: "007", time: 12:30}
        """);
    JsonNode widget = object(git(""), "web");
    assertThat(widget.at("/metadata/labels/enabled").textValue()).isEqualTo("on");
    assertThat(widget.path("spec"))
        .hasToString(
            """
            {"value":"web","mode":420,"flag":true,"day":"2024-01-02","sign":"=","port":"007","time":"12:30"}""");
  }

  @Test
  void everyDocumentIsReadAfterABomAndWithCrlf() throws Exception {
    String text =
        "\uFEFF" + OBJECT.formatted("a") + "---\n---\n# nothing\n---\n" + OBJECT.formatted("b");
    repository.write("plain/a.yaml", text.replace("\n", "\r\n"));
    assertThat(names(git("path: plain"))).containsExactly("a", "b");
    repository.write("plain/kustomization.yaml", "\uFEFFresources:\r\n- a.yaml\r\n");
    assertThat(names(git("path: plain"))).containsExactly("a", "b");
  }

  @Test
  void aSourcePastALimitIsRefusedWithTheLimit() throws Exception {
    sources.close();
    sources = sources(true, new SourceLimits(2, 1024));
    repository
        .write("many/a.yaml", OBJECT.formatted("a") + "---\n" + OBJECT.formatted("b"))
        .write("many/c.yaml", OBJECT.formatted("c"))
        .write("large/a.yaml", "#".repeat(2000))
        .write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .write("chart/templates/a.yaml", "a: {{ repeat 2000 \"a\" }}");
    for (String path : List.of("many", "large", "chart")) {
      assertFault(git("path: " + path)).contains("past the limit of 2 objects or 1 KiB");
    }
  }
}
