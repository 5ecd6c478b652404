package dev.slipway.helm.render;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.helm.chart.ChartTraits;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What a chart sees of its cluster as {@code .Capabilities}.
 *
 * @param kinds by group version, such as {@code apps/v1}
 */
record Capabilities(JsonNode version, NavigableMap<String, NavigableSet<String>> kinds) {
  /**
   * Prefixes made-up resource names, so that helm's own existence checks can be told from lookups.
   */
  static final String FAKE_RESOURCE_PREFIX = "not-asked-";

  static final String WHOLE_DISCOVERY =
      "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

  /**
   * Reads the cluster's discovery. An aggregated API whose Pod is down lists no kinds. It is
   * assumed to have those that the chart names, or each outage would change the rendering.
   */
  static Capabilities of(KubeApi api, ChartTraits chart) {
    Capabilities found = new Capabilities(api.get("/version"), new TreeMap<>());
    for (String root : List.of("/api", "/apis")) {
      JsonNode discovery = api.get(root, WHOLE_DISCOVERY + ",application/json");
      for (JsonNode group : discovery.path("items")) {
        String name = group.at("/metadata/name").asText();
        for (JsonNode version : group.path("versions")) {
          String groupVersion =
              (name.isEmpty() ? "" : name + "/") + version.path("version").asText();
          found.add(
              groupVersion,
              version
                  .path("resources")
                  .valueStream()
                  .map(each -> each.at("/responseKind/kind").asText()));
          if (version.path("freshness").asText().equals("Stale")) {
            found.assume(groupVersion, chart);
          }
        }
      }
      // Before Kubernetes 1.30 each group version has to be asked.
      discovery.path("versions").forEach(version -> found.ask(api, root, version.asText(), chart));
      discovery
          .path("groups")
          .valueStream()
          .flatMap(group -> group.path("versions").valueStream())
          .forEach(version -> found.ask(api, root, version.path("groupVersion").asText(), chart));
    }
    return found;
  }

  /** Each as {@code group/version/Kind}. */
  static List<String> definedBy(List<ObjectNode> objects) {
    return objects.stream()
        .filter(object -> ObjectId.of(object).isDefinition())
        .map(definition -> definition.path("spec"))
        .flatMap(Capabilities::servedBy)
        .toList();
  }

  boolean has(String kind) {
    int slash = kind.lastIndexOf('/');
    return kinds
        .getOrDefault(kind.substring(0, slash), new TreeSet<>())
        .contains(kind.substring(slash + 1));
  }

  /** With further kinds, each as {@code group/version/Kind}. */
  Capabilities with(List<String> defined) {
    Capabilities more = new Capabilities(version, new TreeMap<>());
    kinds.forEach((groupVersion, names) -> more.add(groupVersion, names.stream()));
    for (String kind : defined) {
      int slash = kind.lastIndexOf('/');
      more.add(kind.substring(0, slash), Stream.of(kind.substring(slash + 1)));
    }
    return more;
  }

  /** Covers only the groups that the chart names, so that an unrelated CRD does not change it. */
  String digestFor(ChartTraits chart) {
    Map<String, NavigableSet<String>> named = new TreeMap<>(kinds);
    named
        .keySet()
        .removeIf(
            groupVersion -> {
              String group = ObjectId.groupOf(groupVersion);
              return !chart.has(ChartTraits.Trait.APIS)
                  || (group.contains(".") && !chart.apis().contains(group));
            });
    return Digests.of(List.of(version.path("gitVersion"), named));
  }

  /** As an API server lists them at {@code /api}, which has the core group, or at {@code /apis}. */
  ObjectNode discovery(boolean core) {
    ObjectNode list =
        Json.object()
            .put("apiVersion", "apidiscovery.k8s.io/v2")
            .put("kind", "APIGroupDiscoveryList");
    ArrayNode items = list.putArray("items");
    Map<String, ObjectNode> groups = new HashMap<>();
    kinds.forEach(
        (groupVersion, names) -> {
          String group = ObjectId.groupOf(groupVersion);
          if (group.isEmpty() == core) {
            String version = groupVersion.substring(groupVersion.indexOf('/') + 1);
            ObjectNode item = groups.computeIfAbsent(group, unused -> items.addObject());
            item.putObject("metadata").put("name", group);
            ArrayNode resources =
                item.withArrayProperty("versions")
                    .addObject()
                    .put("version", version)
                    .putArray("resources");
            for (String kind : names) {
              // Helm takes only the kinds from here. A lookup asks the group version for the rest.
              ObjectNode resource =
                  resources
                      .addObject()
                      .put("resource", FAKE_RESOURCE_PREFIX + kind.toLowerCase(Locale.ROOT))
                      .put("scope", "Cluster");
              resource
                  .putObject("responseKind")
                  .put("group", group)
                  .put("version", version)
                  .put("kind", kind);
            }
          }
        });
    return list;
  }

  private static Stream<String> servedBy(JsonNode crdSpec) {
    String group = crdSpec.path("group").asText();
    String kind = crdSpec.at("/names/kind").asText();
    return crdSpec
        .path("versions")
        .valueStream()
        .filter(version -> version.path("served").asBoolean())
        .map(version -> group + "/" + version.path("name").asText() + "/" + kind);
  }

  private void ask(KubeApi api, String root, String groupVersion, ChartTraits chart) {
    try {
      add(
          groupVersion,
          api.get(root + "/" + groupVersion)
              .path("resources")
              .valueStream()
              .map(each -> each.path("kind").asText()));
    } catch (ApiFailure failure) {
      failure.rethrowIfWholeCluster();
      assume(groupVersion, chart);
    }
  }

  private void assume(String groupVersion, ChartTraits chart) {
    String prefix = groupVersion + "/";
    add(
        groupVersion,
        chart.apis().stream()
            .filter(word -> word.startsWith(prefix))
            .map(word -> word.substring(prefix.length())));
  }

  private void add(String groupVersion, Stream<String> names) {
    names
        .filter(name -> !name.isEmpty())
        .forEach(kinds.computeIfAbsent(groupVersion, unused -> new TreeSet<>())::add);
  }
}
