package dev.slipway.simulator.traffic;

import java.time.Instant;
import java.util.Map;

/** Something that serves requests. */
public sealed interface TrafficSource {
  /** Its counters last as long as this stays the same. */
  String id();

  /** The Node that it is, or runs on. */
  Node node();

  /**
   * A Node whose kubelet runs.
   *
   * @param id changes with each boot
   */
  record Node(String id, String cluster, String name, Map<String, String> labels, int cpus)
      implements TrafficSource {
    @Override
    public Node node() {
      return this;
    }
  }

  /**
   * A ready Pod.
   *
   * @param workload the name of its Deployment or other owner
   * @param image that of its first container
   */
  record Pod(
      String id,
      Node node,
      String namespace,
      String name,
      String workload,
      String image,
      Map<String, String> labels,
      Instant startedAt)
      implements TrafficSource {}
}
