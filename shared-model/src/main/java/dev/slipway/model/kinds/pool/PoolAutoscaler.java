package dev.slipway.model.kinds.pool;

import dev.slipway.model.Default;
import dev.slipway.model.Field;
import dev.slipway.model.kinds.promotion.PrometheusRef;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Sizes a pool by its signals.
 *
 * @param minReplicas the least size
 * @param maxReplicas the greatest size
 * @param cooldownPeriod the seconds for which a new member's data is no cause to scale out
 * @param stabilizationSec the size serves the peak of so many seconds
 * @param windowSec the seconds that rates and averages are taken over
 * @param nodeLabel the label under which Prometheus has a series' Node name
 * @param scalingControl how fast the pool may shrink; give {@code in} or {@code down}
 */
public record PoolAutoscaler(
    int minReplicas,
    int maxReplicas,
    @Default("\"ON\"") Mode mode,
    @Default("60") int cooldownPeriod,
    @Default("600") int stabilizationSec,
    @Default("60") int windowSec,
    @Default("{}") PrometheusRef prometheus,
    @Default("\"node\"") String nodeLabel,
    @Default("{}") Control scalingControl,
    @Default("{}") ScalingSignals scalingSignals) {
  private static final int DAY_SEC = 86_400;

  /** Which recommendations are acted on. */
  public enum Mode {
    ON,
    OFF,
    ONLY_UP,
    ONLY_SCALE_OUT
  }

  /** Two names for one thing. */
  public record Control(@Nullable ScaleIn in, @Nullable ScaleIn down) {
    public Optional<ScaleIn> limit() {
      return Optional.ofNullable(in != null ? in : down);
    }
  }

  /**
   * How far the size may fall below its peak of the window.
   *
   * @param maxReplicasFixed by so many members
   * @param maxReplicasPercent by this share of the peak
   * @param timeWindowSec the window's length
   */
  public record ScaleIn(
      @Nullable Integer maxReplicasFixed,
      @Nullable Integer maxReplicasPercent,
      @Default("600") int timeWindowSec) {
    /** A percent rounds up, or a small pool could never shrink. */
    public int allowance(int peak) {
      return new FixedOrPercent(maxReplicasFixed, maxReplicasPercent).roundedUp(peak);
    }

    void check(Field limit) {
      limit.require(
          (maxReplicasFixed == null) != (maxReplicasPercent == null),
          "needs exactly one of maxReplicasFixed and maxReplicasPercent");
      limit.at("maxReplicasFixed").within(maxReplicasFixed, 0, FixedOrPercent.MOST_MEMBERS);
      limit.at("maxReplicasPercent").within(maxReplicasPercent, 0, 100);
      limit.at("timeWindowSec").within(timeWindowSec, 1, DAY_SEC);
    }
  }

  /** What its bounds alone make of a size, as far as its mode lets them. */
  public int bounded(int size) {
    int atLeastMin = Math.max(minReplicas, size);
    return switch (mode) {
      case ON -> Math.min(maxReplicas, atLeastMin);
      case ONLY_UP, ONLY_SCALE_OUT -> atLeastMin;
      case OFF -> size;
    };
  }

  void check(Field autoscaler) {
    autoscaler.at("minReplicas").within(minReplicas, 0, FixedOrPercent.MOST_MEMBERS);
    autoscaler
        .at("maxReplicas")
        .require(
            maxReplicas >= minReplicas && maxReplicas <= FixedOrPercent.MOST_MEMBERS,
            "must be from minReplicas to " + FixedOrPercent.MOST_MEMBERS);
    autoscaler.at("cooldownPeriod").within(cooldownPeriod, 0, DAY_SEC);
    autoscaler.at("stabilizationSec").within(stabilizationSec, 0, DAY_SEC);
    autoscaler.at("windowSec").within(windowSec, 1, 3600);
    prometheus.check(autoscaler.at("prometheus"));
    autoscaler
        .at("nodeLabel")
        .require(
            ScalingSignals.LABEL.matcher(nodeLabel).matches(),
            "must be the name of a Prometheus label");
    Field control = autoscaler.at("scalingControl");
    control
        .at("down")
        .require(
            scalingControl.in() == null || scalingControl.down() == null,
            "is another name for in; give one of them");
    scalingControl
        .limit()
        .ifPresent(limit -> limit.check(control.at(scalingControl.in() != null ? "in" : "down")));
    scalingSignals.check(autoscaler.at("scalingSignals"));
  }
}
