package dev.slipway.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.printer.Samples;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SpecDocumentsTest {
  private static final String APPLICATION =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata: {name: shop}
      spec:
        clusterRef: edge
        source: {git: {url: "%s"}}
      """;

  @TempDir Path here;

  @Test
  void aFolderIsItsSpecFilesInOrderAndNoDeeper() throws IOException {
    for (String file : List.of("c.yml", "a.yaml", "notes.txt", ".#a.yaml", "deep.yaml/d.yaml")) {
      write("specs/" + file, Samples.externalCluster(file.substring(0, 1)));
    }
    write(
        "specs/b.json",
        Json.text(List.of(Documents.read(Samples.externalCluster("b")).get(0).content())));

    JsonNode sent = sent(read(Samples.externalCluster("z"), "specs", "-"));

    assertThat(sent.findValues("metadata"))
        .map(it -> it.get("name").asText())
        .containsExactly("a", "b", "c", "z");
  }

  @Test
  void everyFaultOfEveryFileHasItsFileAndLine() throws IOException {
    write(
        "a.yaml",
        Samples.externalCluster("one")
            + "---\n"
            + Samples.externalCluster("two")
            + "  colour: red\n");
    write("b.yaml", "a: 1\nb: [\n");

    List<String> faults =
        read(Samples.externalCluster("one"), "a.yaml", "b.yaml", "-").faults("default");

    assertThat(faults).hasSize(3);
    assertThat(faults.get(0)).startsWith("b.yaml:3: not valid YAML");
    assertThat(faults.get(1)).startsWith("a.yaml:14: ExternalCluster two: spec.colour: ");
    assertThat(faults.get(2))
        .isEqualTo(
            "<stdin>:4: ExternalCluster one: metadata.name: this resource is declared twice");
  }

  @Test
  void emptyInputIsAFault() {
    assertThat(read("# nothing\n", "-").faults("default"))
        .containsExactly("there is no resource in the input");
  }

  @Test
  void aMissingFileOrAFolderWithoutSpecsIsNamed() throws IOException {
    write("docs/readme.txt", "");
    assertThatThrownBy(() -> read("", "gone.yaml"))
        .hasMessageStartingWith("cannot read gone.yaml: no such file");
    assertThatThrownBy(() -> read("", "docs")).hasMessageStartingWith("docs holds no *.yaml");
  }

  @ParameterizedTest
  @CsvSource({
    "file:./charts, /my%20specs/in/charts",
    "file:., /my%20specs/in",
    "file:../.., ''",
    "file:a b/c%20d, /my%20specs/in/a%20b/c%20d",
    "file:./100%/c++#?, /my%20specs/in/100%25/c%2B%2B%23%3F",
    "file:./é, /my%20specs/in/%C3%A9"
  })
  void aRelativeFileUrlStartsFromTheSpecFilesFolder(String given, String below) throws IOException {
    write("my specs/in/app.yaml", APPLICATION.formatted(given));

    SpecDocuments specs = read("", "my specs/in/app.yaml");

    assertThat(specs.faults("default")).isEmpty();
    assertThat(sent(specs).at("/0/spec/source/git/url").asText())
        .isEqualTo("file://" + here.toRealPath() + below);
  }

  @Test
  void onStandardInputItStartsFromTheWorkingDirectoryAndOtherUrlsStay() {
    String releases =
        "spec: {releases: [{repository: 'file:charts'}, {repository: 'file:///srv'}, {repository: 'oci://r/c'}, 3]}";

    assertThat(sent(read(releases, "-")).findValuesAsText("repository"))
        .containsExactly("file://" + here + "/charts", "file:///srv", "oci://r/c");
  }

  @Test
  void noFileIsReadOnceTheOthersArePastTheLimit() throws IOException {
    write("a.json", "{\"a\": \"" + "x".repeat(17 << 20) + "\"}");

    assertThat(read("", "a.json", "a.json", "missing.yaml").faults("default"))
        .endsWith("together the files are larger than the limit of 32 MiB");
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(here.resolve(name).getParent());
    Files.writeString(here.resolve(name), text);
  }

  private SpecDocuments read(String stdin, String... arguments) {
    Output nowhere = new Output(OutputStream.nullOutputStream());
    UserShell shell =
        new UserShell(
            Map.of(),
            here,
            new ByteArrayInputStream(stdin.getBytes(UTF_8)),
            nowhere,
            nowhere,
            Optional::empty);
    return SpecDocuments.read(List.of(arguments), shell);
  }

  private static JsonNode sent(SpecDocuments specs) {
    return Json.read(specs.json(), JsonNode.class);
  }
}
