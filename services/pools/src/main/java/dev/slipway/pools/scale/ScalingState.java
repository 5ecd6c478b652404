package dev.slipway.pools.scale;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;

/**
 * What the autoscaler remembers: a plain record, to be kept as JSON in the pool's progress. It
 * stays equal while nothing changes.
 *
 * @param asked what the signals have asked for, over the stabilisation period
 * @param sizes the pool's target sizes, over the window of the scale-in control
 * @param memberships who was a member when, for the forecast
 */
public record ScalingState(
    RecentPeaks asked,
    RecentPeaks sizes,
    @JsonProperty("tenures") List<MembershipPeriod> memberships) {
  /** Nothing is known of the time before, so the pool may have needed all that it had. */
  static ScalingState startingAt(int size) {
    return new ScalingState(RecentPeaks.of(size), RecentPeaks.of(size), List.of());
  }
}
