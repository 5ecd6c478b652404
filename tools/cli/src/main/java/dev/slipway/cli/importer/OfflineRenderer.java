package dev.slipway.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.application.Kustomize;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs kustomize and helm on a checkout, to see what it declares. Neither reaches a network. */
public final class OfflineRenderer {
  private static final int LIMIT_SECONDS = 120;
  private static final Pattern SEPARATOR = Pattern.compile("(?m)^---\n");
  private static final Pattern ORIGIN = Pattern.compile("(?m)^(?:path|configuredIn): (.*)$");
  private static final Pattern SECRET = Pattern.compile("kind\\W+Secret\\b|[sS]ecretGenerator");

  /**
   * A folder's objects.
   *
   * @param files those that went into them
   * @param remotes the references that were left out, because they are not in the checkout
   */
  public record BuiltFolder(
      List<DeclaredObject> objects, List<String> files, List<String> remotes) {
    public static final BuiltFolder UNREAD = new BuiltFolder(List.of(), List.of(), List.of());
  }

  private record ProgramOutput(boolean succeeded, String out, String err) {}

  private final Toolchain tools;

  public OfflineRenderer(Toolchain tools) {
    this.tools = tools;
  }

  /** Builds a folder. One without a kustomization is read as Flux reads it. */
  public BuiltFolder kustomize(LocalRepository repository, String folder, ObjectNode changes) {
    Optional<String> own = repository.kustomizationIn(folder);
    ObjectNode kustomization = own.map(repository::mappingIn).orElseGet(Json::object);
    if (own.isEmpty()) {
      ArrayNode resources = kustomization.putArray("resources");
      manifestsBelow(repository, folder)
          .forEach(path -> resources.add("./" + LocalRepository.relative(folder, path)));
    }
    try {
      Json.read(changes, Kustomize.class).applyTo(kustomization);
    } catch (IllegalArgumentException e) {
      throw new NotConvertible("its patches, images or replicas are malformed. Correct them.");
    }
    return inPrivateFolder(
        home -> {
          Path stage = home.resolve("repository");
          KustomizationStager stager = new KustomizationStager(repository, stage);
          stager.stage(folder, kustomization.deepCopy());
          ProgramOutput result =
              run(
                  Tool.KUSTOMIZE,
                  home,
                  List.of(
                      "build",
                      "--load-restrictor=LoadRestrictionsNone",
                      stage.resolve(folder).toString()));
          if (!result.succeeded()) {
            throw buildFailure(
                repository, folder, stager, kustomization, result.err().replace(stage + "/", ""));
          }
          return new BuiltFolder(
              objects(
                  result.out(),
                  json -> repository.label() + LocalRepository.join(folder, takeOrigin(json))),
              stager.files(),
              stager.remotes());
        });
  }

  /** The values files are from the repository's root, and {@code values} win over them. */
  public List<DeclaredObject> helm(
      LocalRepository repository,
      String folder,
      String release,
      String namespace,
      List<String> valuesFiles,
      JsonNode values) {
    return inPrivateFolder(
        home -> {
          // Helm would fetch what a schema refers to.
          List<String> arguments =
              new ArrayList<>(
                  List.of("template", "--skip-schema-validation", "--namespace=" + namespace));
          int count = 0;
          for (String file : valuesFiles) {
            arguments.add(
                "--values="
                    + Files.write(home.resolve("values-" + count++), repository.read(file)));
          }
          arguments.add(
              "--values="
                  + Files.writeString(
                      home.resolve("values"), values.isObject() ? YamlWriter.write(values) : ""));
          arguments.addAll(List.of("--", release, repository.resolve(folder).toString()));
          ProgramOutput result = run(Tool.HELM, home, arguments);
          if (!result.succeeded()) {
            throw new NotConvertible(
                "helm cannot render the chart in %s offline. Run helm template there to see why, and helm dependency build if it lacks a sub-chart."
                    .formatted(folder));
          }
          return objects(result.out(), unused -> repository.label() + folder);
        });
  }

  /** The YAML files at any depth, and the folders that have a kustomization. */
  private static List<String> manifestsBelow(LocalRepository repository, String folder) {
    List<String> found = new ArrayList<>();
    for (String child : repository.children(folder)) {
      if (child.matches("(.*/)?\\.[^/]*")) {
        continue;
      }
      if (repository.isFolder(child)) {
        found.addAll(
            repository.kustomizationIn(child).isPresent()
                ? List.of(child)
                : manifestsBelow(repository, child));
      } else if (child.matches(".*\\.ya?ml")) {
        found.add(child);
      }
    }
    return found;
  }

  private static NotConvertible buildFailure(
      LocalRepository repository,
      String folder,
      KustomizationStager stager,
      ObjectNode kustomization,
      String message) {
    // A file with bad syntax is reported with its line, by the exception that this throws.
    stager.files().stream()
        .filter(file -> file.matches(".*\\.ya?ml"))
        .forEach(repository::documentsIn);
    boolean secret =
        Stream.concat(
                Stream.of(kustomization.toString()),
                stager.files().stream().map(file -> new String(repository.read(file), UTF_8)))
            .anyMatch(SECRET.asPredicate());
    return new NotConvertible(
        "kustomize cannot build %s%s. %s"
            .formatted(
                repository.label() + folder,
                stager.remotes().isEmpty() ? "" : " without " + String.join(", ", stager.remotes()),
                secret
                    ? "Its message could quote a Secret: run kustomize build there to see it."
                    : message
                            .lines()
                            .filter(line -> !line.startsWith("#"))
                            .collect(joining(" "))
                            .strip()
                        + "."));
  }

  private static List<DeclaredObject> objects(String output, Function<JsonNode, String> fileOf) {
    List<DeclaredObject> objects = new ArrayList<>();
    try {
      for (String text : SEPARATOR.split(output, -1)) {
        for (Document document : Documents.readAsHelm(text)) {
          objects.add(
              new DeclaredObject(fileOf.apply(document.content()), document.content(), text));
        }
      }
    } catch (UnreadableText e) {
      throw new NotConvertible(
          "what it renders cannot be read: " + e.withoutQuotes() + ". Correct the source.");
    }
    return objects;
  }

  /** Removes the annotation that kustomize was asked to add, and returns the file that it names. */
  public static String takeOrigin(JsonNode object) {
    if (!(object.at("/metadata/annotations") instanceof ObjectNode annotations)) {
      return ".";
    }
    JsonNode origin = annotations.remove("config.kubernetes.io/origin");
    Matcher file = ORIGIN.matcher(origin == null ? "" : origin.asText());
    return file.find() ? file.group(1) : ".";
  }

  private ProgramOutput run(Tool tool, Path home, List<String> arguments) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Stream.concat(Stream.of(tools.find(tool).toString()), arguments.stream()).toList())
            .directory(home.toFile())
            .redirectOutput(home.resolve("out").toFile())
            .redirectError(home.resolve("err").toFile());
    // With no PATH there is no git, and with this HOME no plugin and no kubeconfig.
    builder.environment().clear();
    builder.environment().put("HOME", home.toString());
    Process process = builder.start();
    try {
      process.getOutputStream().close();
      if (!process.waitFor(LIMIT_SECONDS, TimeUnit.SECONDS)) {
        throw new NotConvertible(
            "%s took more than %d seconds. Write this spec by hand."
                .formatted(tool.program(), LIMIT_SECONDS));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CommandFailure("interrupted");
    } finally {
      process.destroyForcibly();
    }
    return new ProgramOutput(
        process.exitValue() == 0,
        new String(Files.readAllBytes(home.resolve("out")), UTF_8),
        new String(Files.readAllBytes(home.resolve("err")), UTF_8));
  }

  private interface FolderWork<T> {
    T in(Path folder) throws IOException;
  }

  private static <T> T inPrivateFolder(FolderWork<T> work) {
    try {
      Path folder = Files.createTempDirectory("slipway-import-").toRealPath();
      try {
        return work.in(folder);
      } finally {
        try (Stream<Path> all = Files.walk(folder)) {
          for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
            Files.delete(path);
          }
        }
      }
    } catch (IOException e) {
      throw new CommandFailure("cannot render in a temporary folder: " + ErrorMessages.describe(e));
    }
  }
}
