package dev.slipway.talos.cluster;

import dev.slipway.talos.secrets.BootstrapRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a Cluster's database row holds of its secrets Secret, by which a lost, swapped or older one
 * is noticed.
 */
public record Remembered(String fingerprint, @Nullable BootstrapRecord bootstrap) {}
