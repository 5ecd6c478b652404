package dev.slipway.model.kinds.fleet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The part of a Fleet's spec that each cluster's children are made from. */
public record FleetTemplate(
    ObjectNode values,
    FleetSpec.@Nullable Versions versions,
    @Nullable ObjectNode addonSet,
    List<ObjectNode> applications) {

  public static String nameOf(ObjectNode application) {
    return application.path("name").isTextual() ? application.path("name").asText() : "";
  }

  /** An entry as the spec of a child, still with its placeholders. */
  public static ObjectNode specFor(String cluster, ObjectNode entry, boolean named) {
    ObjectNode spec = entry.deepCopy().put("clusterRef", cluster);
    return named ? spec.without("name") : spec;
  }

  /** The file:// URLs that its children may have. Only an admin can name one, so no value can. */
  public List<String> fileUrls() {
    return Stream.concat(Stream.ofNullable(addonSet), applications.stream())
        .flatMap(FleetTemplate::fileUrlsIn)
        .toList();
  }

  /** Those of an Application's or an AddonSet's spec, whose presets are its direct fields. */
  public static Stream<String> fileUrlsIn(JsonNode spec) {
    Stream<JsonNode> charts =
        Stream.of(
                Stream.of(spec.at("/source/helm")),
                spec.valueStream(),
                spec.path("releases").valueStream())
            .flatMap(each -> each);
    return Stream.concat(
            Stream.of(spec.at("/source/git/url"), spec.at("/source/helm/valuesGit/url")),
            charts.map(chart -> chart.path("repository")))
        .map(JsonNode::asText)
        .filter(url -> url.startsWith("file:"));
  }
}
