package dev.slipway.pools.scale;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.pool.MachinePoolStatus.Autoscaling;
import dev.slipway.model.kinds.pool.MachinePoolStatus.Signal;
import dev.slipway.model.kinds.pool.PoolAutoscaler;
import dev.slipway.model.kinds.pool.PoolAutoscaler.ScaleIn;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Takes the largest size that a signal asks for, and applies the autoscaler's limits to it. */
record ScalingPolicy(int size, Autoscaling status, RecentPeaks asked, RecentPeaks sizes) {
  /** A size, and the last rule that moved it. */
  private record LimitedSize(int size, @Nullable String limitedBy) {
    LimitedSize atLeast(int floor, String rule) {
      return floor > size ? new LimitedSize(floor, rule) : this;
    }

    LimitedSize atMost(int ceiling, String rule) {
      return ceiling < size ? new LimitedSize(ceiling, rule) : this;
    }
  }

  static ScalingPolicy of(
      PoolAutoscaler spec, int size, List<Signal> signals, ScalingState state, Instant now) {
    Optional<Signal> winner =
        signals.stream()
            .filter(signal -> signal.recommendedSize() != null)
            .max(Comparator.comparing(signal -> requireNonNull(signal.recommendedSize())));
    boolean blind = signals.stream().anyMatch(signal -> signal.missing() != null);
    // A time without data counts as one that needed the whole pool, so stabilisation outlasts it.
    LimitedSize bounded =
        new LimitedSize(winner.map(Signal::recommendedSize).orElse(0), null)
            .atLeast(spec.minReplicas(), "minReplicas")
            .atLeast(blind ? size : 0, "missingData")
            .atMost(spec.maxReplicas(), "maxReplicas");

    RecentPeaks asked =
        state.asked().with(bounded.size(), now, Duration.ofSeconds(spec.stabilizationSec()));
    Optional<ScaleIn> control = spec.scalingControl().limit();
    Duration window = Duration.ofSeconds(control.map(ScaleIn::timeWindowSec).orElse(0));
    RecentPeaks sizes = state.sizes().with(size, now, window);
    int floor = control.map(limit -> sizes.highest() - limit.allowance(sizes.highest())).orElse(0);
    LimitedSize recommended =
        bounded
            .atLeast(asked.highest(), "stabilization")
            .atLeast(Math.min(floor, size), "scalingControl")
            .atMost(spec.maxReplicas(), "maxReplicas");

    LimitedSize granted =
        switch (spec.mode()) {
          case ON -> recommended;
          case ONLY_UP, ONLY_SCALE_OUT -> recommended.atLeast(size, "mode");
          case OFF -> recommended.atLeast(size, "mode").atMost(size, "mode");
        };
    return new ScalingPolicy(
        granted.size(),
        new Autoscaling(
            recommended.size(),
            winner.map(Signal::name).orElse(null),
            granted.limitedBy(),
            signals),
        asked,
        sizes.with(granted.size(), now, window));
  }
}
