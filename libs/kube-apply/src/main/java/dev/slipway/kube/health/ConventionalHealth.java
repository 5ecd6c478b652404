package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Judges a kind that has no rule of its own, by the status conventions of the Kubernetes API. */
final class ConventionalHealth {
  static final Health NOT_OBSERVED =
      Health.progressing("its controller has not seen the newest spec yet");

  private static final List<String> FAILURES = List.of("Stalled", "Degraded", "Failed");

  /** The first of these that an object has is the one that counts. */
  private static final List<String> READINESS =
      List.of("Ready", "Available", "Programmed", "Accepted");

  private ConventionalHealth() {}

  static Health of(JsonNode object) {
    if (behind(object.path("status"), object)) {
      return NOT_OBSERVED;
    }
    Conditions conditions = Conditions.of(object);
    for (String failure : FAILURES) {
      if (conditions.isTrue(failure)) {
        return Health.degraded(conditions.explain(failure.toLowerCase(Locale.ROOT), failure));
      }
    }
    if (conditions.isTrue("Reconciling")) {
      return Health.progressing(conditions.explain("reconciling", "Reconciling"));
    }
    for (String type : READINESS) {
      Optional<JsonNode> condition = conditions.find(type);
      if (condition.isPresent()) {
        return behind(condition.get(), object) ? NOT_OBSERVED : conditions.healthBy(type);
      }
    }
    return Health.HEALTHY;
  }

  private static boolean behind(JsonNode report, JsonNode object) {
    JsonNode observed = report.path("observedGeneration");
    return observed.isNumber() && observed.asLong() < object.at("/metadata/generation").asLong();
  }
}
