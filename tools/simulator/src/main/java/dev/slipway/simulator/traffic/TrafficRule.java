package dev.slipway.simulator.traffic;

import org.jspecify.annotations.Nullable;

/**
 * Sets the load of a workload's Pods. What is left out stays as it was.
 *
 * @param cluster narrows the rule to one cluster
 * @param image narrows the rule to Pods that run exactly this image
 * @param requestsPerSecond for each Pod
 * @param errorRate the share of requests that get a 500
 * @param latencySeconds the mean; requests spread evenly from half of it to one and a half times it
 */
public record TrafficRule(
    @Nullable String cluster,
    String namespace,
    String workload,
    @Nullable String image,
    @Nullable Double requestsPerSecond,
    @Nullable Double errorRate,
    @Nullable Double latencySeconds) {
  public TrafficRule {
    requireText("namespace", namespace);
    requireText("workload", workload);
    requireUpTo("requestsPerSecond", requestsPerSecond, 1_000_000);
    requireUpTo("errorRate", errorRate, 1);
    requireUpTo("latencySeconds", latencySeconds, 3600);
  }

  boolean covers(ServingPod pod) {
    return namespace.equals(pod.namespace())
        && workload.equals(pod.workload())
        && (cluster == null || cluster.equals(pod.cluster()))
        && (image == null || image.equals(pod.image()));
  }

  private static void requireText(String field, @Nullable String value) {
    if (value == null || value.isBlank()) {
      throw new IllegalArgumentException(field + " is required");
    }
  }

  private static void requireUpTo(String field, @Nullable Double value, int most) {
    if (value != null && !(value >= 0 && value <= most)) {
      throw new IllegalArgumentException(field + " must be from 0 to " + most);
    }
  }
}
