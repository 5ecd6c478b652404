package dev.slipway.addons.history;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The revisions of one release.
 *
 * @param revisions oldest first
 */
public record ReleaseHistory(List<ReleaseRevision> revisions) {
  static final String INTERRUPTED = "Interrupted before it finished";

  /** The prefixes of Helm's description for a revision that was never deployed. */
  private static final List<String> NEVER_DEPLOYED =
      List.of(
          INTERRUPTED,
          "Initial install underway",
          "Preparing upgrade",
          "Release \"",
          "Upgrade \"",
          "Rollback \"",
          "Deletion in progress");

  public Optional<ReleaseRevision> latest() {
    return revisions.isEmpty()
        ? Optional.empty()
        : Optional.of(revisions.get(revisions.size() - 1));
  }

  /**
   * Whether there is a release, in whatever state. Helm may keep the history of one that is gone.
   */
  public boolean exists() {
    return latest().filter(revision -> !revision.is(ReleaseRevision.UNINSTALLED)).isPresent();
  }

  public boolean installedBy(String setUid) {
    return exists()
        && latest().orElseThrow().label(ReleaseRevision.INSTALLED_BY_LABEL).equals(setUid);
  }

  /**
   * The revision to roll back to. A failed rollback marks a bad revision as superseded, so that
   * status alone does not show that it was good.
   */
  public Optional<ReleaseRevision> lastGood() {
    List<ReleaseRevision> candidates = sinceLastUninstall();
    return candidates.stream()
        .filter(revision -> revision.is(ReleaseRevision.DEPLOYED))
        .findFirst()
        .or(() -> candidates.stream().filter(ReleaseHistory::wasGood).findFirst());
  }

  /** Every revision that may have objects in the cluster, the latest first. */
  public List<ReleaseRevision> possiblyLive() {
    return Stream.concat(latest().stream(), possiblyOrphaning().stream()).toList();
  }

  /**
   * The earlier revisions that may have objects in the cluster which the latest lacks. Helm
   * compares a revision with only one other, so it loses track of those after a failure.
   */
  public List<ReleaseRevision> possiblyOrphaning() {
    List<ReleaseRevision> found = new ArrayList<>();
    for (ReleaseRevision revision : sinceLastUninstall().stream().skip(1).toList()) {
      boolean good =
          revision.is(ReleaseRevision.DEPLOYED)
              || (wasGood(revision) && !revision.description().startsWith("Rollback"));
      if (!good || !found.isEmpty() || !latest().orElseThrow().is(ReleaseRevision.DEPLOYED)) {
        found.add(revision);
      }
      if (good) {
        break;
      }
    }
    return found;
  }

  /** Newest first. */
  private List<ReleaseRevision> sinceLastUninstall() {
    List<ReleaseRevision> newestFirst = new ArrayList<>(revisions);
    Collections.reverse(newestFirst);
    return newestFirst.stream()
        .takeWhile(
            revision ->
                !revision.is(ReleaseRevision.UNINSTALLED)
                    && !(revision.is(ReleaseRevision.SUPERSEDED)
                        && revision.description().equals("superseded by new release")))
        .toList();
  }

  private static boolean wasGood(ReleaseRevision revision) {
    return revision.is(ReleaseRevision.SUPERSEDED)
        && NEVER_DEPLOYED.stream().noneMatch(revision.description()::startsWith);
  }
}
