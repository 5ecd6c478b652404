package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;

/** A HorizontalPodAutoscaler is healthy when it can scale its target. */
final class AutoscalerHealth {
  private static final String V1_CONDITIONS = "autoscaling.alpha.kubernetes.io/conditions";

  private AutoscalerHealth() {}

  static Health of(JsonNode autoscaler) {
    Conditions conditions = conditions(autoscaler);
    if (conditions.reason("AbleToScale").startsWith("Failed")) {
      return Health.degraded(conditions.explain("it cannot scale", "AbleToScale"));
    }
    return conditions.isTrue("AbleToScale")
        ? Health.HEALTHY
        : Health.progressing("not able to scale yet");
  }

  // autoscaling/v1 has no field for conditions, and keeps them as JSON in an annotation.
  private static Conditions conditions(JsonNode autoscaler) {
    JsonNode annotation = autoscaler.at("/metadata/annotations").path(V1_CONDITIONS);
    try {
      return annotation.isTextual()
          ? new Conditions(Json.read(annotation.asText(), JsonNode.class))
          : Conditions.of(autoscaler);
    } catch (IllegalArgumentException notJson) {
      return Conditions.of(autoscaler);
    }
  }
}
