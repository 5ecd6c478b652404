package dev.slipway.simulator.traffic;

import java.time.Instant;

/**
 * A ready Pod.
 *
 * @param workload the name of its Deployment or other owner
 * @param image that of its first container
 */
public record ServingPod(
    String cluster,
    String namespace,
    String name,
    String node,
    String workload,
    String image,
    Instant startedAt) {}
