package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.application.HealthCheck;
import java.util.Map;

/** Health by a user's expressions. */
public final class CelHealth {
  private CelHealth() {}

  /**
   * Never throws for a bad expression: the object is then not healthy, and the message says why.
   */
  public static Health of(HealthCheck check, JsonNode liveObject) {
    JsonNode metadata = liveObject.path("metadata");
    if (metadata.hasNonNull("deletionTimestamp")) {
      return Health.progressing("being deleted");
    }
    JsonNode observed = liveObject.at("/status/observedGeneration");
    if (observed.isIntegralNumber() && observed.asLong() < metadata.path("generation").asLong()) {
      return Health.progressing("its controller has not seen the latest change");
    }
    Map<String, Object> variables = CelExpression.variablesOf(liveObject);
    for (Map.Entry<String, String> expression : check.expressions().entrySet()) {
      String named = "the health check's \"" + expression.getKey() + "\"";
      try {
        if (CelExpression.of(expression.getValue()).holdsFor(variables)) {
          return switch (expression.getKey()) {
            case "healthy" -> Health.HEALTHY;
            case "failed" -> Health.degraded(named + " is true");
            default -> Health.progressing(named + " is true");
          };
        }
      } catch (CelExpression.Fault fault) {
        return Health.progressing(named + " has no answer: " + fault.getMessage());
      }
    }
    return Health.progressing("the health check's \"healthy\" is false");
  }
}
