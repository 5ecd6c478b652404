package dev.slipway.model.kinds;

import org.jspecify.annotations.Nullable;

/** What an ExternalCluster's API server says of itself. */
public record ExternalClusterStatus(@Nullable String kubernetesVersion) {}
