package dev.slipway.simulator.traffic;

import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets the load of Pods, if it has a namespace, workload, image or labels, and else of Nodes. A
 * value that is left out stays as it was.
 *
 * @param requestsPerSecond for each Pod or Node
 * @param errorRate the share of requests that get a 500
 * @param burstSeconds all errors come in bursts of this length, and {@code errorRate} is their
 *     mean; 0 spreads them evenly
 * @param burstShare the share of the time that the bursts fill
 * @param latencySeconds the mean; requests spread evenly from half of it to one and a half times it
 * @param cpu the share of each Node's CPU time that is used
 * @param shared the requests and the CPU are totals, which all that the rule covers divide evenly
 */
public record TrafficRule(
    @Nullable String cluster,
    @Nullable String namespace,
    @Nullable String workload,
    @Nullable String image,
    @Nullable Map<String, String> labels,
    @Nullable String node,
    @Nullable Map<String, String> nodeLabels,
    @Nullable Double requestsPerSecond,
    @Nullable Double errorRate,
    @Nullable Double burstSeconds,
    @Nullable Double burstShare,
    @Nullable Double latencySeconds,
    @Nullable Double cpu,
    boolean shared) {
  public TrafficRule {
    requireUpTo("requestsPerSecond", requestsPerSecond, 1_000_000);
    requireUpTo("errorRate", errorRate, 1);
    if (burstSeconds != null
        && burstSeconds != 0
        && !(burstSeconds >= 0.1 && burstSeconds <= 3600)) {
      throw new IllegalArgumentException("burstSeconds must be 0, or from 0.1 to 3600");
    }
    if (burstShare != null && !(burstShare >= 0.001 && burstShare <= 1)) {
      throw new IllegalArgumentException("burstShare must be from 0.001 to 1");
    }
    requireUpTo("latencySeconds", latencySeconds, 3600);
    requireUpTo("cpu", cpu, shared ? 10_000 : 1);
    if (Stream.of(requestsPerSecond, errorRate, burstSeconds, burstShare, latencySeconds, cpu)
        .allMatch(Objects::isNull)) {
      throw new IllegalArgumentException(
          "one of requestsPerSecond, errorRate, burstSeconds, burstShare, latencySeconds and cpu is required");
    }
    if (cpu != null && (namespace != null || workload != null || image != null || labels != null)) {
      throw new IllegalArgumentException(
          "cpu is for Nodes, and does not go with namespace, workload, image or labels");
    }
  }

  boolean covers(TrafficSource source) {
    boolean forPods = namespace != null || workload != null || image != null || labels != null;
    boolean fits =
        source instanceof TrafficSource.Pod pod
            ? forPods
                && allows(namespace, pod.namespace())
                && allows(workload, pod.workload())
                && allows(image, pod.image())
                && among(labels, pod.labels())
            : !forPods;
    return fits
        && allows(cluster, source.node().cluster())
        && allows(node, source.node().name())
        && among(nodeLabels, source.node().labels());
  }

  static boolean among(@Nullable Map<String, String> wanted, Map<String, String> present) {
    return wanted == null || present.entrySet().containsAll(wanted.entrySet());
  }

  private static boolean allows(@Nullable String wanted, String present) {
    return wanted == null || wanted.equals(present);
  }

  private static void requireUpTo(String field, @Nullable Double value, int most) {
    if (value != null && !(value >= 0 && value <= most)) {
      throw new IllegalArgumentException(field + " must be from 0 to " + most);
    }
  }
}
