package dev.slipway.cli.command.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.cli.command.BaseCommand;
import dev.slipway.cli.terminal.Output;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import picocli.CommandLine;

/** One run of an import in a folder. Each also checks that the folder is left as it was. */
record ImportRun(int exitCode, String out, String err) {
  static ImportRun of(BaseCommand command, Path folder, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    UserShell shell =
        new UserShell(
            System.getenv(),
            folder,
            InputStream.nullInputStream(),
            new Output(out),
            new Output(err),
            Optional::empty);
    List<String> before = listing(folder);
    int exitCode = new CommandLine(command.in(shell)).execute(arguments);
    assertThat(listing(folder)).isEqualTo(before);
    return new ImportRun(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  static void write(Path folder, String file, String... documents) {
    try {
      Files.createDirectories(folder.resolve(file).getParent());
      Files.writeString(folder.resolve(file), String.join("\n---\n", documents) + "\n");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static JsonNode yaml(String text) {
    return Documents.read(text).get(0).content();
  }

  /** The specs that are not commented out, as {@code Kind/name}. They are valid together. */
  List<String> written() {
    List<Document> documents = Documents.read(out);
    if (!documents.isEmpty()) {
      assertThat(
              Validation.of(documents, Channel.forUsers("default", InputLimits.DEFAULT))
                  .violations())
          .isEmpty();
    }
    return documents.stream().map(document -> titleOf(document.content())).toList();
  }

  JsonNode spec(String title) {
    assertThat(written()).as(err).contains(title);
    return Documents.read(out).get(written().indexOf(title)).content().path("spec");
  }

  List<String> dependsOn(String title) {
    return spec(title)
        .path("dependsOn")
        .valueStream()
        .map(each -> each.path("kind").asText() + "/" + each.path("name").asText())
        .toList();
  }

  List<String> leftOver() {
    return err.lines().filter(line -> line.startsWith("Left over: ")).toList();
  }

  private static String titleOf(JsonNode document) {
    return document.path("kind").asText() + "/" + document.at("/metadata/name").asText();
  }

  private static List<String> listing(Path folder) {
    try (Stream<Path> all = Files.walk(folder)) {
      return all.sorted().map(path -> path + " " + path.toFile().lastModified()).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
