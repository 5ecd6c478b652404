package dev.slipway.reconciler.canary.model;

import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.Optional;

/**
 * An Application's Rollouts. One that is read or asked for wakes the Application when it changes.
 */
public interface Rollouts {
  /** Empty until the promotion service has reported on this attempt. */
  Optional<RolloutStatus> status(Attempt attempt);

  boolean exists(String name);

  /** Whether it exists, and has no outcome yet. */
  boolean runs(String name);

  /** Whether it exists, and has yet to show that its canary has stopped serving. */
  boolean showsCanary(String name);

  void request(String name, RolloutSpec spec);

  void delete(String name);
}
