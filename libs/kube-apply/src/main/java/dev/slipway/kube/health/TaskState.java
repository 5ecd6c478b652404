package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import org.jspecify.annotations.Nullable;

/** How far a Job has come, or a Pod that is not restarted for ever. */
public enum TaskState {
  RUNNING,
  /** It runs, and will be removed when it has ended, whether or not anyone has seen how. */
  RUNNING_WITH_TTL,
  SUCCEEDED,
  FAILED;

  /** Null for any other object. Unlike its health, this holds while it is being deleted. */
  public static @Nullable TaskState of(JsonNode object) {
    String type = object.path("apiVersion").asText() + "/" + object.path("kind").asText();
    if (type.equals("batch/v1/Job")) {
      Conditions conditions = Conditions.of(object);
      if (conditions.isTrue("Complete") || conditions.isTrue("Failed")) {
        return conditions.isTrue("Complete") ? SUCCEEDED : FAILED;
      }
      return object.path("spec").hasNonNull("ttlSecondsAfterFinished") ? RUNNING_WITH_TTL : RUNNING;
    }
    if (!type.equals("v1/Pod")
        || object.at("/spec/restartPolicy").asText("Always").equals("Always")) {
      return null;
    }
    return switch (object.at("/status/phase").asText()) {
      case "Succeeded" -> SUCCEEDED;
      case "Failed" -> FAILED;
      default -> RUNNING;
    };
  }

  public boolean ended() {
    return this == SUCCEEDED || this == FAILED;
  }
}
