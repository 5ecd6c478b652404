package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;

/** Kubernetes' two kinds of label selector. */
final class SelectorMatcher {
  private SelectorMatcher() {}

  /** Matches a Service's selector. An empty one selects nothing. */
  static boolean plainMatches(JsonNode selector, JsonNode labels) {
    return !selector.isEmpty() && hasAll(selector, labels);
  }

  /** Matches {@code matchLabels} and {@code matchExpressions}. An empty selector selects all. */
  static boolean matches(JsonNode selector, JsonNode labels) {
    return hasAll(selector.path("matchLabels"), labels)
        && selector
            .path("matchExpressions")
            .valueStream()
            .allMatch(expression -> holds(expression, labels));
  }

  private static boolean hasAll(JsonNode wanted, JsonNode labels) {
    return wanted
        .propertyStream()
        .allMatch(label -> label.getValue().equals(labels.path(label.getKey())));
  }

  private static boolean holds(JsonNode expression, JsonNode labels) {
    JsonNode value = labels.path(expression.path("key").asText());
    boolean listed = expression.path("values").valueStream().anyMatch(value::equals);
    return switch (expression.path("operator").asText()) {
      case "In" -> listed;
      case "NotIn" -> !listed;
      case "Exists" -> !value.isMissingNode();
      case "DoesNotExist" -> value.isMissingNode();
      default -> false;
    };
  }
}
