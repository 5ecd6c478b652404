package dev.slipway.talos.decide;

import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A restart or a re-imaging that a pool has ordered, from its drain until the node is back. It is
 * stored ahead of each call, so that a crash repeats none.
 *
 * @param restarts the pool's count of restarts that it carries out
 * @param talosBoot the boot that a reboot was asked of
 * @param since when this stage began
 */
@RecordBuilder
public record PlannedOutage(
    Step step, int restarts, Before before, Stage stage, @Nullable String talosBoot, Instant since)
    implements PlannedOutageBuilder.With {
  public enum Stage {
    /** The node itself is untouched. */
    DRAINING,
    /** Talos wipes the system disk, ahead of a new image. */
    WIPING,
    /** Talos was asked to reboot, and no answer is known. */
    ASKED,
    /** Metal3 is to cycle the power. */
    CYCLING,
    /** All that is left is to come back. */
    AWAY
  }

  /**
   * Its Node at the start.
   *
   * @param working it was Ready, so the outage needs a turn and keeps that until it is over
   * @param schedulable the cordon is Slipway's to lift
   */
  public record Before(
      @Nullable String node, @Nullable String bootId, boolean working, boolean schedulable) {}

  /** A Node goes on saying Ready for a while after its host went down. */
  public boolean hasEnded(@Nullable String bootId) {
    return stage != Stage.DRAINING && bootId != null && bootId.equals(before.bootId());
  }

  PlannedOutage at(Stage next, Instant now) {
    return withStage(next).withSince(now);
  }
}
