package dev.slipway.talos.decide;

import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A change to a node that is under way. It is stored ahead of each call, so that a run after a
 * crash goes on where the last one stopped.
 *
 * @param change the id of the change; for an upgrade, the installer
 * @param version the Talos that an upgrade must end on
 * @param settles the node must stay well for a while before it counts as back
 * @param before what worked at the start, and so must work again
 * @param specs the generations that it was planned from
 * @param bootId the boot that is to end
 * @param since when this stage began
 */
@RecordBuilder
public record NodeOperation(
    Step step,
    String change,
    @Nullable String version,
    boolean reboots,
    boolean settles,
    Before before,
    String specs,
    Stage stage,
    @Nullable String bootId,
    Instant since)
    implements NodeOperationBuilder.With {
  public enum Stage {
    /** The node itself is untouched, so the operation may still be dropped. */
    DRAINING,
    /** The node was asked to try new network settings, and no answer is known. */
    TRY_ASKED,
    /** It runs with them, and goes back to its old ones unless they are confirmed. */
    TRYING,
    /** The node may or may not have the config. */
    APPLYING,
    /** The reboot or upgrade has yet to be asked for. */
    PREPARED,
    /** It was asked for, and no answer is known. */
    ASKED,
    /** The new Talos is on disk, and the node has not been heard to take its reboot. */
    INSTALLED,
    RESTARTING,
    VERIFYING
  }

  /** A node's state before Slipway touched it. */
  public record Before(boolean ready, boolean etcdHealthy, boolean schedulable) {}

  boolean begun() {
    return stage != Stage.DRAINING;
  }

  /** Whether the node may be running with the new config, and so be at its addresses. */
  public boolean sendsConfig() {
    return onTrial() || stage == Stage.APPLYING;
  }

  boolean onTrial() {
    return stage == Stage.TRY_ASKED || stage == Stage.TRYING;
  }

  NodeOperation at(Stage next, Instant now) {
    return withStage(next).withSince(now);
  }
}
