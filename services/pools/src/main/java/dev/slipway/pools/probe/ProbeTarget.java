package dev.slipway.pools.probe;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A member to probe. When either part changes, its verdict starts again as unknown.
 *
 * @param address an IP address
 * @param startedAt when it last came up, so that it inherits no verdict from before a reboot
 */
public record ProbeTarget(String address, @Nullable Instant startedAt) {}
