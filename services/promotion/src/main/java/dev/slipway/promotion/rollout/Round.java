package dev.slipway.promotion.rollout;

import dev.slipway.promotion.reading.Readout;
import java.time.Instant;
import java.util.Map;

/**
 * One reading of every check.
 *
 * @param after the {@link Trial#readUntil} that it was begun from, and that alone it may follow
 */
public record Round(Instant after, Instant end, Map<Check, Readout> readouts) {}
