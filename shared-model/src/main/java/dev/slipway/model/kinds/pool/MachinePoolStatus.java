package dev.slipway.model.kinds.pool;

import dev.slipway.model.kinds.promotion.RolloutObservation;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How a pool stands.
 *
 * @param targetSize the spec's, or the autoscaler's
 * @param size the members that there are, with those on their way in or out
 * @param available those that have been healthy for {@code minReadySec}
 * @param updated those that run what their version asks
 * @param clusterGeneration the newest generation of the Cluster that it has nothing more to do
 *     about
 * @param members the first 500, those that are not available first
 * @param rollout the name of its newest Rollout
 * @param rollouts what it sees of the canary of each of its Rollouts
 */
@RecordBuilder
public record MachinePoolStatus(
    int targetSize,
    int size,
    int available,
    int updated,
    long clusterGeneration,
    Map<String, Integer> zones,
    List<Version> versions,
    List<Member> members,
    @Nullable Autoscaling autoscaler,
    @Nullable String rollout,
    List<RolloutObservation> rollouts)
    implements MachinePoolStatusBuilder.With {
  /** A version, and how many members run its template. */
  public record Version(String name, String instanceTemplate, int targetSize, int updated) {}

  /**
   * One member.
   *
   * @param state one word for what it is doing
   * @param message why it is not available
   */
  public record Member(
      String name,
      String zone,
      @Nullable String host,
      String version,
      String instanceTemplate,
      String state,
      @Nullable String message) {}

  /**
   * The autoscaler's last decision.
   *
   * @param recommendedSize what it would make the size in the mode ON
   * @param winner the signal that asks for the most
   * @param limitedBy what keeps the size from being the winner's
   */
  public record Autoscaling(
      int recommendedSize,
      @Nullable String winner,
      @Nullable String limitedBy,
      List<Signal> signals) {}

  /**
   * What one signal asks for.
   *
   * @param recommendedSize none if it has nothing to go by
   * @param value its mean for each member, or its total
   * @param missing what data it lacks; the pool does not shrink meanwhile
   */
  public record Signal(
      String name,
      @Nullable Integer recommendedSize,
      @Nullable Double value,
      @Nullable String missing,
      @Nullable String note) {}
}
