package dev.slipway.kube.health;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Excerpts;

/**
 * The verdict on a live Kubernetes object.
 *
 * @param message one line without the object's name, which stays the same while the object's
 *     situation does
 */
public record Health(State state, String message) {
  private static final int LONGEST_MESSAGE = 300;
  public static final Health HEALTHY = new Health(State.HEALTHY, "healthy");

  /** The overall state of an object. */
  public enum State {
    HEALTHY,
    /** Not healthy yet, and may get there by itself. */
    PROGRESSING,
    /** It has failed, or keeps failing. */
    DEGRADED,
    /** Paused on purpose. */
    SUSPENDED
  }

  /**
   * Judges an object as the API server returns it, with its {@code apiVersion} and {@code kind}. An
   * object that reports nothing about itself, such as a ConfigMap, is healthy by existing.
   */
  public static Health of(JsonNode liveObject) {
    if (liveObject.path("metadata").hasNonNull("deletionTimestamp")) {
      return progressing("being deleted");
    }
    String group = ObjectId.groupOf(liveObject.path("apiVersion").asText());
    return switch (group + "/" + liveObject.path("kind").asText()) {
      case "apps/Deployment" -> WorkloadHealth.deployment(liveObject);
      case "apps/StatefulSet" -> WorkloadHealth.statefulSet(liveObject);
      case "apps/DaemonSet" -> WorkloadHealth.daemonSet(liveObject);
      case "apps/ReplicaSet", "/ReplicationController" -> WorkloadHealth.replicaSet(liveObject);
      case "batch/Job" -> WorkloadHealth.job(liveObject);
      case "/Pod" -> PodHealth.of(liveObject);
      case "/Node" -> InfrastructureHealth.node(liveObject);
      case "/PersistentVolumeClaim" -> InfrastructureHealth.volumeClaim(liveObject);
      case "/Service" -> InfrastructureHealth.service(liveObject);
      case "networking.k8s.io/Ingress" -> InfrastructureHealth.loadBalancer(liveObject);
      case "apiregistration.k8s.io/APIService" -> InfrastructureHealth.apiService(liveObject);
      case "apiextensions.k8s.io/CustomResourceDefinition" ->
          InfrastructureHealth.definition(liveObject);
      case "autoscaling/HorizontalPodAutoscaler" -> AutoscalerHealth.of(liveObject);
      default -> ConventionalHealth.of(liveObject);
    };
  }

  public boolean healthy() {
    return state == State.HEALTHY;
  }

  static Health progressing(String message) {
    return new Health(State.PROGRESSING, oneLine(message));
  }

  static Health degraded(String message) {
    return new Health(State.DEGRADED, oneLine(message));
  }

  static Health suspended(String message) {
    return new Health(State.SUSPENDED, oneLine(message));
  }

  private static String oneLine(String text) {
    String line = text.strip().lines().findFirst().orElse("");
    return Excerpts.text(line, LONGEST_MESSAGE);
  }
}
