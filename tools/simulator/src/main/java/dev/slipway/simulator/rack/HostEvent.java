package dev.slipway.simulator.rack;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One entry of the record that outlives the simulator's process.
 *
 * @param event {@code bootstrap}, {@code reboot}, {@code wipe}, {@code wipe-interrupted}, {@code
 *     data-erased}, {@code boot-failed} or {@code quorum-lost}
 * @param cluster the name in the host's machine config, if it had one
 */
public record HostEvent(
    String event, String host, Instant time, @Nullable String cluster, String cause) {}
