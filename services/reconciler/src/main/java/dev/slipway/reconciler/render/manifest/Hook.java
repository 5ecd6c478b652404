package dev.slipway.reconciler.render.manifest;

import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Makes an object a step of the sync. It is created anew each time that it is due.
 *
 * @param occasions when each of its phases is due; none for a hook such as a Helm test
 * @param helm whether it runs as Helm runs hooks: one Job at a time, and with no wait for any other
 *     kind
 */
public record Hook(
    Map<Phase, Set<Occasion>> occasions,
    boolean helm,
    boolean deleteOnSuccess,
    boolean deleteOnFailure) {

  /** Where in a sync or a deletion a hook runs. */
  public enum Phase {
    PRE_SYNC,
    /** Beside the objects of its wave. */
    SYNC,
    POST_SYNC,
    ON_FAILURE,
    PRE_DELETE,
    POST_DELETE;

    public boolean isOfDeletion() {
      return this == PRE_DELETE || this == POST_DELETE;
    }

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /**
   * Whether a sync is an install, an upgrade or a rollback, which decides the Helm hooks that run.
   */
  public enum Occasion {
    INSTALL,
    UPGRADE,
    ROLLBACK
  }

  public boolean isDue(Phase phase, Occasion occasion) {
    return occasions.getOrDefault(phase, Set.of()).contains(occasion);
  }
}
