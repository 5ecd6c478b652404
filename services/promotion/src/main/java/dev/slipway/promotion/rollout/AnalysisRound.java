package dev.slipway.promotion.rollout;

import dev.slipway.promotion.query.ObjectiveReading;
import java.time.Instant;
import java.util.Map;

/**
 * One reading of every objective on every target.
 *
 * @param after it counts only while {@link StepAnalysis#readUntil} is still this
 */
public record AnalysisRound(
    Instant after, Instant end, Map<ObjectiveCheck, ObjectiveReading> results) {}
