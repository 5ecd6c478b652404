package dev.slipway.simulator.traffic;

import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A series with a value that a user sets.
 *
 * @param nodeLabels if given, each Node that has these reports the series, labelled {@code node}
 * @param value left out, the series ends
 */
public record GaugeSetting(
    String name,
    Map<String, String> labels,
    @Nullable Map<String, String> nodeLabels,
    @Nullable Double value) {
  private static final Set<String> OF_NODES = Set.of("node", "cluster");

  public GaugeSetting {
    labels = Objects.requireNonNullElse(labels, Map.of());
    if (!Objects.toString(name, "").matches("[a-zA-Z_:][\\w:]*")) {
      throw new IllegalArgumentException("name must be a metric's name, such as queue_depth");
    }
    if (name.startsWith("http_request") || name.equals(MetricsText.CPU)) {
      throw new IllegalArgumentException("name is that of a metric which traffic rules set");
    }
    for (String label : labels.keySet()) {
      if (!label.matches("(?!__)[a-zA-Z_]\\w*")
          || labels.get(label) == null
          || (nodeLabels != null && OF_NODES.contains(label))) {
        throw new IllegalArgumentException("labels cannot have " + label);
      }
    }
  }

  boolean replaces(GaugeSetting earlier) {
    return name.equals(earlier.name)
        && labels.equals(earlier.labels)
        && Objects.equals(nodeLabels, earlier.nodeLabels);
  }
}
