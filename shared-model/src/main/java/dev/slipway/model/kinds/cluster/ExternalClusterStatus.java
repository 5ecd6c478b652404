package dev.slipway.model.kinds.cluster;

import org.jspecify.annotations.Nullable;

/** What an ExternalCluster's API server says of itself. */
public record ExternalClusterStatus(@Nullable String kubernetesVersion) {}
