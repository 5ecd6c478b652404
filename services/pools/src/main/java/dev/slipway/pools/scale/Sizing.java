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

/** Makes one size of what the signals ask for. */
record Sizing(int size, Autoscaling status, Trail asked, Trail sizes) {
  /** A size, and the last rule that moved it. */
  private record Wish(int size, @Nullable String limitedBy) {
    Wish atLeast(int floor, String rule) {
      return floor > size ? new Wish(floor, rule) : this;
    }

    Wish atMost(int ceiling, String rule) {
      return ceiling < size ? new Wish(ceiling, rule) : this;
    }
  }

  static Sizing of(
      PoolAutoscaler spec, int size, List<Signal> signals, ScalingState state, Instant now) {
    Optional<Signal> winner =
        signals.stream()
            .filter(signal -> signal.recommendedSize() != null)
            .max(Comparator.comparing(signal -> requireNonNull(signal.recommendedSize())));
    boolean blind = signals.stream().anyMatch(signal -> signal.missing() != null);
    // A time without data counts as one that needed the whole pool, so stabilisation outlasts it.
    Wish wish =
        new Wish(winner.map(Signal::recommendedSize).orElse(0), null)
            .atLeast(spec.minReplicas(), "minReplicas")
            .atLeast(blind ? size : 0, "missingData")
            .atMost(spec.maxReplicas(), "maxReplicas");

    Trail asked = state.asked().with(wish.size(), now, Duration.ofSeconds(spec.stabilizationSec()));
    Optional<ScaleIn> control = spec.scalingControl().limit();
    Duration window = Duration.ofSeconds(control.map(ScaleIn::timeWindowSec).orElse(0));
    Trail sizes = state.sizes().with(size, now, window);
    int floor = control.map(limit -> sizes.highest() - limit.allowance(sizes.highest())).orElse(0);
    Wish recommended =
        wish.atLeast(asked.highest(), "stabilization")
            .atLeast(Math.min(floor, size), "scalingControl")
            .atMost(spec.maxReplicas(), "maxReplicas");

    Wish granted =
        switch (spec.mode()) {
          case ON -> recommended;
          case ONLY_UP, ONLY_SCALE_OUT -> recommended.atLeast(size, "mode");
          case OFF -> recommended.atLeast(size, "mode").atMost(size, "mode");
        };
    return new Sizing(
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
