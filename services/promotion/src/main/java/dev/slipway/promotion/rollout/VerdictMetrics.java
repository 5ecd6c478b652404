package dev.slipway.promotion.rollout;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.RolloutStatus.Readings;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.List;

/** Counts readings and outcomes. */
@Singleton
class VerdictMetrics {
  private final MeterRegistry meters;

  VerdictMetrics(MeterRegistry meters) {
    this.meters = meters;
    // Prometheus sees the first increase only of a counter that it has seen at zero.
    List.of(Verdict.values()).forEach(this::counterOf);
    List.of(Result.values()).forEach(this::counterOf);
  }

  void count(RolloutState before, RolloutState after) {
    for (Readings objective : after.readings()) {
      if (!before.readings().contains(objective) && !objective.readings().isEmpty()) {
        counterOf(objective.readings().get(objective.readings().size() - 1).verdict()).increment();
      }
    }
  }

  void count(Result result) {
    counterOf(result).increment();
  }

  private Counter counterOf(Verdict verdict) {
    return ServiceMetric.READINGS.counter(meters, Json.tree(verdict).asText());
  }

  private Counter counterOf(Result result) {
    return ServiceMetric.ROLLOUTS.counter(meters, result.phase());
  }
}
