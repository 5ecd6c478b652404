package dev.slipway.pools;

import dev.slipway.model.Obstacle;
import dev.slipway.pools.plan.PoolReason;

/** The resources that a pool's spec names, or the one that is missing. */
sealed interface ResolvedReferences permits PoolReferences, ResolvedReferences.Missing {

  record Missing(Obstacle obstacle) implements ResolvedReferences {
    static Missing template(String name) {
      return new Missing(
          PoolReason.TEMPLATE_NOT_FOUND.because("There is no MachineTemplate named " + name));
    }
  }
}
