package dev.slipway.pools;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.ProbeTarget;
import dev.slipway.pools.probe.ProbeVerdict;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingDecision;
import dev.slipway.pools.scale.ScalingState;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pool's health probes and its autoscaler. Both work in the background, so no call blocks. */
interface PoolSignals {
  /** Probes just these members from now on, and gives their verdicts. */
  Map<String, ProbeVerdict> probe(
      PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, ProbeTarget> members);

  void stopProbing();

  ScalingDecision scale(ScaledPool pool, @Nullable ScalingState saved, Instant now);

  void stopScaling();
}
