package dev.slipway.reconciler.sync;

import dev.slipway.reconciler.plan.Owned;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an Application between runs.
 *
 * @param syncAsked a {@code sync} was acknowledged, and waits for git's answer
 * @param unfinished a digest of what the last result left undone
 */
public record Progress(
    Round round,
    boolean syncAsked,
    @Nullable Wait waiting,
    String unfinished,
    List<Owned> inventory) {
  static final Progress NONE = new Progress(new Round(0, "", "", ""), false, null, "", List.of());

  /** The sync of one revision to one cluster. */
  public record Round(int number, String sourceKey, String revision, String clusterUid) {}

  /** Since when a wave has been unhealthy. */
  public record Wait(int wave, Instant since) {}
}
