package dev.slipway.pools;

import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.pools.probe.Target;
import dev.slipway.pools.probe.Verdict;
import dev.slipway.pools.scale.Decision;
import dev.slipway.pools.scale.ScaledPool;
import dev.slipway.pools.scale.ScalingState;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a pool learns by looking for itself. Neither call waits. */
interface Senses {
  /** Probes just these members from now on, and gives their verdicts. */
  Map<String, Verdict> probe(
      PoolHealthCheck check, Map<String, Integer> namedPorts, Map<String, Target> members);

  void stopProbing();

  Decision scale(ScaledPool pool, @Nullable ScalingState saved, Instant now);

  void stopScaling();
}
