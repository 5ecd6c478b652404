package dev.slipway.cli.importer.argocd;

import static dev.slipway.cli.importer.ImportedSpec.putAny;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.cli.importer.ImportRequest;
import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import dev.slipway.cli.importer.Remarks;
import dev.slipway.cli.importer.TrackedFields;
import dev.slipway.model.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Runs the generators of an ApplicationSet that need no server. */
final class ArgoGenerators {
  /** A cluster's address, which has a meaning only as the destination. */
  static final String SERVER = "${cluster.server}";

  static final String CLUSTER = "${cluster.name}";

  /**
   * What a generator gives the template once.
   *
   * @param values by their dotted path
   * @param selector for a generator over clusters, whose values are a Fleet's placeholders
   */
  record GeneratedParameters(Map<String, String> values, @Nullable JsonNode selector) {}

  private final ImportRequest request;
  private final boolean goTemplate;
  private final Remarks remarks;

  ArgoGenerators(ImportRequest request, boolean goTemplate, Remarks remarks) {
    this.request = request;
    this.goTemplate = goTemplate;
    this.remarks = remarks;
  }

  List<GeneratedParameters> run(TrackedFields generator) {
    List<GeneratedParameters> generated;
    if (generator.exists("list")) {
      generated =
          generator.each("list.elements").stream()
              .map(
                  element ->
                      new GeneratedParameters(flat("", element.take(), new HashMap<>()), null))
              .toList();
    } else if (generator.exists("clusters")) {
      generated = List.of(clusters(generator.at("clusters")));
    } else if (generator.exists("git.directories")) {
      generated = directories(generator.at("git"));
    } else if (generator.each("matrix.generators").size() == 2) {
      generated =
          matrix(
              run(generator.each("matrix.generators").get(0)),
              run(generator.each("matrix.generators").get(1)));
    } else {
      String name =
          generator.exists("git.files")
              ? "git files"
              : generator.take().propertyStream().map(Map.Entry::getKey).collect(joining(", "));
      throw ArgoTemplate.notExpanded("its generator (" + name + ") is not converted");
    }
    if (!generator.unread().isEmpty()) {
      throw ArgoTemplate.notExpanded(generator.unread().get(0) + " is not converted");
    }
    return generated;
  }

  private GeneratedParameters clusters(TrackedFields clusters) {
    ObjectNode selector = Json.object();
    Map<String, JsonNode> labels = new TreeMap<>();
    clusters.take("selector.matchLabels").forEachEntry(labels::put);
    labels.remove("argocd.argoproj.io/secret-type");
    putAny(selector, "matchLabels", labels);
    putAny(selector, "matchExpressions", clusters.take("selector.matchExpressions"));
    return new GeneratedParameters(
        withValues(clusters, Map.of("name", CLUSTER, "nameNormalized", CLUSTER, "server", SERVER)),
        selector);
  }

  private List<GeneratedParameters> directories(TrackedFields git) {
    git.skip("revision", "requeueAfterSeconds");
    String url = git.text("repoURL");
    LocalRepository checkout =
        request
            .checkoutOf(url)
            .orElseThrow(
                () ->
                    new NotConvertible(
                        "its generator reads another repository. Give --checkout "
                            + url
                            + "=FOLDER."));
    Set<String> folders = new TreeSet<>();
    Set<String> excluded = new HashSet<>();
    for (TrackedFields entry : git.each("directories")) {
      if (entry.text("path").contains("{{")) {
        throw ArgoTemplate.notExpanded("its folders depend on another generator");
      }
      (entry.flag("exclude") ? excluded : folders)
          .addAll(PathPatterns.folders(checkout, entry.text("path").replaceAll("\\*+", "*")));
    }
    folders.removeAll(excluded);
    remarks.note(
        remarks.subject().title()
            + " is expanded for today's folders. A new folder needs a new spec.");
    String key =
        git.text("pathParamPrefix").isEmpty() ? "path" : git.text("pathParamPrefix") + ".path";
    git.skip("values");
    List<GeneratedParameters> generated = new ArrayList<>();
    for (String folder : folders) {
      String[] segments = folder.split("/", -1);
      String last = segments[segments.length - 1];
      Map<String, String> values = new HashMap<>();
      values.put(goTemplate ? key + ".path" : key, folder);
      values.put(key + ".basename", last);
      values.put(key + ".basenameNormalized", ArgoTemplate.normalized(last));
      for (int i = 0; i < segments.length; i++) {
        values.put(goTemplate ? key + ".segments." + i : key + "[" + i + "]", segments[i]);
      }
      generated.add(new GeneratedParameters(withValues(git, values), null));
    }
    return generated;
  }

  private static List<GeneratedParameters> matrix(
      List<GeneratedParameters> first, List<GeneratedParameters> second) {
    List<GeneratedParameters> pairs = new ArrayList<>();
    for (GeneratedParameters left : first) {
      for (GeneratedParameters right : second) {
        Map<String, String> values = new HashMap<>(right.values());
        values.putAll(left.values());
        JsonNode selector = left.selector() == null ? right.selector() : left.selector();
        if (String.valueOf(selector).contains("\"{{") || right.values().toString().contains("{{")) {
          throw ArgoTemplate.notExpanded("one generator of its matrix depends on the other");
        }
        pairs.add(new GeneratedParameters(values, selector));
      }
    }
    return pairs;
  }

  private Map<String, String> withValues(TrackedFields generator, Map<String, String> own) {
    Map<String, String> all = new HashMap<>(own);
    ArgoTemplate template = new ArgoTemplate(goTemplate, own);
    return flat("values.", template.fill(generator.take("values")), all);
  }

  private static Map<String, String> flat(
      String prefix, JsonNode mapping, Map<String, String> into) {
    mapping.forEachEntry(
        (key, value) -> {
          if (value.isValueNode()) {
            into.put(prefix + key, value.asText());
          }
          flat(prefix + key + ".", value, into);
        });
    return into;
  }
}
