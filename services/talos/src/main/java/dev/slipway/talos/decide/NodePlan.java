package dev.slipway.talos.decide;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a node differs from its specs.
 *
 * @param running the config that it last took
 * @param upgradesAgain if the upgrade under way has taken, the specs ask for another
 * @param mayNeedUpgrade it has not joined, and only seems up to date until it has
 * @param identityTaken why it must not take the hostname or an address that the next step gives it
 * @param objectionToImage why the new image that its pool has ordered would not boot
 */
@RecordBuilder
public record NodePlan(
    ChangePlanner.Decision next,
    @Nullable NodeConfig running,
    boolean upgradesAgain,
    boolean mayNeedUpgrade,
    @Nullable Obstacle identityTaken,
    @Nullable Obstacle objectionToImage)
    implements NodePlanBuilder.With {
  public static final NodePlan NONE =
      NodePlanBuilder.builder().next(new ChangePlanner.UpToDate()).build();

  /** The operation's change of config, unless the specs have moved on from it. */
  public Optional<ChangePlanner.Configure> changeOf(NodeOperation operation) {
    return next instanceof ChangePlanner.Configure configure
            && configure.id().equals(operation.change())
        ? Optional.of(configure)
        : Optional.empty();
  }
}
