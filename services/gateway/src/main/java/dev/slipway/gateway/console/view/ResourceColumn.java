package dev.slipway.gateway.console.view;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Resource;
import java.util.function.Function;

/** A labelled value of a resource: a column of a table, or a line on the resource's own page. */
record ResourceColumn(String label, Function<Resource, String> read) {
  static final ResourceColumn CLUSTER = spec("Cluster", "/clusterRef");

  static ResourceColumn spec(String label, String pointer) {
    return new ResourceColumn(label, resource -> text(resource.spec().at(pointer)));
  }

  static ResourceColumn status(String label, String pointer) {
    return new ResourceColumn(label, resource -> text(resource.status().details().at(pointer)));
  }

  static ResourceColumn ratio(String label, String part, String whole) {
    return new ResourceColumn(
        label,
        resource -> {
          JsonNode details = resource.status().details();
          return details.has(whole)
              ? details.path(part).asInt() + " of " + details.path(whole).asInt()
              : PageText.NOTHING;
        });
  }

  private static String text(JsonNode value) {
    if (value.isFloatingPointNumber()) {
      return PageText.number(value.asDouble());
    }
    return value.isMissingNode() ? PageText.NOTHING : PageText.revision(value.asText());
  }
}
