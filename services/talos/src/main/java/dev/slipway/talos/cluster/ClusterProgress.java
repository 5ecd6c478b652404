package dev.slipway.talos.cluster;

import dev.slipway.talos.secrets.BootstrapRecord;
import org.jspecify.annotations.Nullable;

/**
 * What a Cluster's runs store about its secrets bundle, to notice a Secret that was lost, swapped
 * or restored from an older backup.
 */
public record ClusterProgress(String fingerprint, @Nullable BootstrapRecord bootstrap) {}
