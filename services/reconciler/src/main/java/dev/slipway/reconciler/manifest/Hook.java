package dev.slipway.reconciler.manifest;

import java.util.Locale;
import java.util.Set;

/**
 * Makes an object a step of the sync, which is made anew for each revision.
 *
 * @param phases empty for a hook of an occasion that Slipway does not have, such as a Helm test
 */
public record Hook(Set<Phase> phases, boolean deleteOnSuccess, boolean deleteOnFailure) {
  /** When a hook runs. */
  public enum Phase {
    PRE_SYNC,
    POST_SYNC,
    ON_FAILURE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }
}
