package dev.slipway.reconciler.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.process.PrivateFolder;
import dev.slipway.reconciler.render.manifest.ManifestParser;
import dev.slipway.reconciler.source.SourceException;
import dev.slipway.reconciler.source.SourcePrograms;
import dev.slipway.reconciler.source.chart.ChartRepositories;
import dev.slipway.reconciler.source.git.CommitTree;
import dev.slipway.reconciler.status.SourceReason;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Renders the {@code helmCharts} of one kustomization, as {@code kustomize build --enable-helm}
 * would. Kustomize itself would fetch them with no limit, and pass any of their fields to helm.
 */
record KustomizeCharts(
    CommitTree tree,
    CommitTree.Entry folder,
    String file,
    SourcePrograms programs,
    Dependencies dependencies) {
  private static final Map<String, String> FLAGS =
      Map.of(
          "namespace", "--namespace=",
          "kubeVersion", "--kube-version=",
          "apiVersions", "--api-versions=",
          "nameTemplate", "--name-template=",
          "includeCRDs", "--include-crds=",
          "skipHooks", "--no-hooks=",
          "skipTests", "--skip-tests=");
  private static final Set<String> OTHER_FIELDS =
      Set.of(
          "name",
          "repo",
          "version",
          "releaseName",
          "valuesFile",
          "additionalValuesFiles",
          "valuesInline",
          "valuesMerge",
          "debug");

  /** Removes the charts from a kustomization, and returns the objects of each. */
  List<byte[]> takeFrom(ObjectNode kustomization) {
    String home = kustomization.at("/helmGlobals/chartHome").asText("charts");
    List<JsonNode> charts = kustomization.path("helmCharts").valueStream().toList();
    kustomization.remove(List.of("helmCharts", "helmGlobals"));
    List<byte[]> rendered = new ArrayList<>();
    for (JsonNode chart : charts) {
      String name = chart.path("name").asText();
      if (!(chart instanceof ObjectNode fields) || !name.matches("\\w[-.\\w]*")) {
        throw SourceException.invalid(file + ": each of helmCharts needs the name of a chart");
      }
      fields
          .fieldNames()
          .forEachRemaining(
              field -> {
                if (!FLAGS.containsKey(field) && !OTHER_FIELDS.contains(field)) {
                  throw invalid(
                      name,
                      "has the field "
                          + Excerpts.text(field, 40)
                          + ", which Slipway does not know");
                }
              });
      if (!chart.has("namespace") && kustomization.has("namespace")) {
        fields.set("namespace", kustomization.get("namespace"));
      }
      try (PrivateFolder scratch = programs.scratch()) {
        find(chart, home, scratch).ifPresent(path -> rendered.add(render(chart, path, scratch)));
      }
    }
    return rendered;
  }

  /** A chart in the repository wins, as in kustomize. Empty while it is yet to be fetched. */
  private Optional<Path> find(JsonNode chart, String home, PrivateFolder scratch) {
    String name = chart.path("name").asText();
    String version = chart.path("version").asText(null);
    boolean versioned = version != null && chart.has("repo");
    Optional<CommitTree.Entry> local =
        tree.find(folder.child(home + "/" + (versioned ? name + "-" + version + "/" : "") + name))
            .filter(CommitTree.Entry::isFolder);
    if (local.isPresent()) {
      return Optional.of(
          GitChartCopier.copy(tree, local.get(), List.of(), programs, dependencies, scratch)
              .chart());
    }
    if (!chart.has("repo")) {
      throw invalid(name, "has no repo, and is not in the folder " + home);
    }
    return dependencies
        .chart(chart.path("repo").asText(), name, version)
        .map(ChartRepositories.Archive::path);
  }

  private byte[] render(JsonNode chart, Path path, PrivateFolder scratch) {
    String name = chart.path("name").asText();
    List<String> words = new ArrayList<>(List.of("template"));
    FLAGS.forEach(
        (field, flag) -> texts(chart.path(field)).forEach(value -> words.add(flag + value)));
    List<String> values = valuesOf(chart);
    for (String text : values) {
      String copy = "values-" + words.size() + ".yaml";
      scratch.write(copy, text);
      words.add("--values=" + copy);
    }
    words.add("--");
    words.addAll(texts(chart.path("releaseName")));
    words.add(path.toAbsolutePath().toString());
    byte[] objects = helm(name, words, scratch);
    // Each restart would change such a value, and with it perhaps a password.
    if (ChartTraits.of(path, values).generates()
        && !Arrays.equals(objects, helm(name, words, scratch))) {
      throw new SourceException(
          SourceReason.INVALID_SOURCE,
          "%s: the chart %s generates a value that is new at each rendering".formatted(file, name),
          "Give it that value, or deploy the chart with source.helm, which keeps generated values.");
    }
    return marked(name, objects);
  }

  /**
   * With this annotation, kustomize's {@code namespace} leaves a chart's objects where they are.
   */
  private byte[] marked(String chart, byte[] output) {
    List<JsonNode> objects =
        ManifestParser.documents(file + ": the output of " + chart, output, programs.limits());
    for (JsonNode object : objects) {
      if (object.path("metadata") instanceof ObjectNode metadata) {
        metadata
            .withObjectProperty("annotations")
            .put("internal.config.kubernetes.io/helm-generated", "true");
      }
    }
    return YamlWriter.writeAll(objects).getBytes(UTF_8);
  }

  /** Later ones win. */
  private List<String> valuesOf(JsonNode chart) {
    List<String> inline =
        chart.hasNonNull("valuesInline")
            ? List.of(Json.textForYaml(chart.get("valuesInline")))
            : List.of();
    List<String> main = files(chart.path("valuesFile"));
    Stream<List<String>> merged =
        switch (chart.path("valuesMerge").asText("override")) {
          case "override" -> Stream.of(main, inline);
          case "merge" -> Stream.of(inline, main);
          case "replace" -> Stream.of(inline.isEmpty() ? main : inline);
          default ->
              throw invalid(
                  chart.path("name").asText(),
                  "must have override, merge or replace as its valuesMerge");
        };
    return Stream.concat(merged, Stream.of(files(chart.path("additionalValuesFiles"))))
        .flatMap(List::stream)
        .toList();
  }

  private List<String> files(JsonNode names) {
    return List.copyOf(ValuesFiles.read(tree, folder, texts(names), programs.limits()).values());
  }

  private byte[] helm(String name, List<String> words, PrivateFolder scratch) {
    return programs
        .helm()
        .run(scratch, words, Map.of())
        .orThrow(
            message ->
                new SourceException(
                    SourceReason.RENDER_FAILED,
                    "%s: helm template failed for %s: %s".formatted(file, name, message)));
  }

  private static List<String> texts(JsonNode value) {
    return (value.isArray() ? value.valueStream() : Stream.of(value))
        .map(each -> each.asText(""))
        .filter(text -> !text.isEmpty())
        .toList();
  }

  private SourceException invalid(String chart, String problem) {
    return SourceException.invalid(file + ": the chart " + chart + " " + problem);
  }
}
