package dev.slipway.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import dev.slipway.model.yaml.YamlWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * Copies a kustomization and what it names into a private folder, without its remote references. So
 * kustomize can neither reach a network nor see or change anything else.
 */
final class KustomizationStager {
  private static final Pattern REMOTE =
      Pattern.compile(
          "(git::|[^/\\s]+://|[^/\\s]+@[^/\\s]+:|github\\.com[/:]).*", Pattern.CASE_INSENSITIVE);
  private static final List<String> PLUGINS = List.of("generators", "transformers", "validators");
  private static final List<String> CHARTS = List.of("helmCharts", "helmChartInflationGenerator");

  /** The keys under which a kustomization, or a built-in plugin's config, names files. */
  private static final Set<String> PATH_KEYS =
      Set.of(
          "resources",
          "bases",
          "components",
          "crds",
          "configurations",
          "generators",
          "transformers",
          "validators",
          "patchesstrategicmerge",
          "path",
          "paths",
          "files",
          "envs",
          "env",
          "targetfilepath");

  /** The keys under which {@code path} is that of a field, or keys are the user's own. */
  private static final Set<String> OTHER_KEYS =
      Set.of(
          "fieldspecs",
          "fields",
          "metadata",
          "labels",
          "annotations",
          "commonlabels",
          "commonannotations",
          "options",
          "generatoroptions");

  private final LocalRepository repository;
  private final Path stage;
  private final Set<String> folders = new HashSet<>();
  private final Set<String> files = new TreeSet<>();
  private final Set<String> remotes = new TreeSet<>();

  KustomizationStager(LocalRepository repository, Path stage) {
    this.repository = repository;
    this.stage = stage;
  }

  List<String> files() {
    return List.copyOf(files);
  }

  List<String> remotes() {
    return List.copyOf(remotes);
  }

  void stage(String folder, ObjectNode kustomization) {
    folders.add(folder);
    for (String field : CHARTS) {
      kustomization
          .path(field)
          .forEach(chart -> remotes.add("the chart " + chart.path("name").asText()));
      kustomization.remove(field);
    }
    for (String field : List.of("resources", "bases", "components")) {
      if (kustomization.get(field) instanceof ArrayNode list) {
        list.valueStream()
            .map(JsonNode::asText)
            .filter(REMOTE.asMatchPredicate())
            .forEach(remotes::add);
        list.removeIf(entry -> remotes.contains(entry.asText()));
      }
    }
    // This also keeps kustomize from refusing a kustomization that is empty now.
    kustomization.putArray("buildMetadata").add("originAnnotations");
    stageNamed(folder, "", kustomization);
    write(
        LocalRepository.join(folder, "kustomization.yaml"),
        YamlWriter.write(kustomization).getBytes(UTF_8));
  }

  private void stageNamed(String folder, String key, JsonNode value) {
    if (value.isArray()) {
      value.forEach(item -> stageNamed(folder, key, item));
    } else if (value.isObject() && !OTHER_KEYS.contains(key)) {
      // Kustomize ignores the case of a key.
      value.forEachEntry((inner, item) -> stageNamed(folder, inner.toLowerCase(Locale.ROOT), item));
    } else if (value.isTextual() && PATH_KEYS.contains(key)) {
      stageEntry(folder, key, value.asText());
    }
  }

  private void stageEntry(String folder, String key, String entry) {
    if (entry.contains("\n") || entry.startsWith("{")) {
      if (PLUGINS.contains(key)) {
        inline(entry).forEach(config -> stageNamed(folder, "", config.content()));
      }
      return;
    }
    String name =
        key.equals("files") && !REMOTE.matcher(entry.split("=", 2)[0]).matches()
            ? entry.substring(entry.indexOf('=') + 1)
            : entry;
    if (REMOTE.matcher(name).matches() || name.startsWith("/")) {
      throw new NotConvertible(
          "the kustomization in %s needs %s, which is outside the checkout. Copy it into the repository."
              .formatted(folder, name));
    }
    String path = LocalRepository.join(folder, name);
    if (!repository.isFolder(path)) {
      files.add(path);
      // A generator may name a kustomization as data, which must not bring its remote parts back.
      if (!Files.exists(stage.resolve(path))) {
        write(path, repository.read(path));
      }
      if (PLUGINS.contains(key)) {
        repository.documentsIn(path).forEach(config -> stageNamed(folder, "", config.json()));
      }
    } else if (PLUGINS.contains(key)) {
      stageFolder(path);
      // The folder's patches could turn a config's paths into URLs, so every file is searched.
      for (String file : files) {
        if (repository.mentions(file, "://")
            && (file.startsWith(path + "/") || repository.mentions(file, "builtin"))) {
          throw new NotConvertible(
              file + " configures a plugin, and may name a URL. Write this spec by hand.");
        }
      }
    } else {
      stageFolder(path);
    }
  }

  private void stageFolder(String folder) {
    if (!folders.contains(folder)) {
      String file =
          repository
              .kustomizationIn(folder)
              .orElseThrow(() -> new NotConvertible(folder + " has no kustomization. Add one."));
      files.add(file);
      stage(folder, repository.mappingIn(file));
    }
  }

  private static List<Document> inline(String config) {
    try {
      return Documents.readAsHelm(config);
    } catch (UnreadableText e) {
      throw new NotConvertible(
          "a plugin's config in a kustomization is not valid YAML. Correct it.");
    }
  }

  private void write(String file, byte[] content) {
    try {
      Files.createDirectories(stage.resolve(file).getParent());
      Files.write(stage.resolve(file), content);
    } catch (IOException e) {
      throw new CommandFailure("cannot write to " + stage + ": " + ErrorMessages.describe(e));
    }
  }
}
