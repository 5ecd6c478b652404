package dev.slipway.pools.scale;

import dev.slipway.model.kinds.pool.PoolAutoscaler;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A pool as its autoscaler sees it.
 *
 * @param size its target size so far: the last decision's, or what it had before the autoscaler
 * @param members those that have a Node and are not on their way out
 */
public record ScaledPool(
    String namespace,
    String name,
    String cluster,
    PoolAutoscaler spec,
    int size,
    List<Member> members) {
  /**
   * One member.
   *
   * @param address by which its series are found if they do not name its Node
   * @param startedAt when it last came up; null while it is coming up
   */
  public record Member(String node, @Nullable String address, @Nullable Instant startedAt) {}
}
