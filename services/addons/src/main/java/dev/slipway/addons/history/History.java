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
public record History(List<Revision> revisions) {
  static final String INTERRUPTED = "Interrupted before it finished";

  /** How the description of a revision starts that never became deployed. */
  private static final List<String> NEVER_DEPLOYED =
      List.of(
          INTERRUPTED,
          "Initial install underway",
          "Preparing upgrade",
          "Release \"",
          "Upgrade \"",
          "Rollback \"",
          "Deletion in progress");

  public Optional<Revision> latest() {
    return revisions.isEmpty()
        ? Optional.empty()
        : Optional.of(revisions.get(revisions.size() - 1));
  }

  /**
   * Whether there is a release, in whatever state. Helm may keep the history of one that is gone.
   */
  public boolean exists() {
    return latest().filter(revision -> !revision.is(Revision.UNINSTALLED)).isPresent();
  }

  public boolean installedBy(String setUid) {
    return exists() && latest().orElseThrow().label(Revision.INSTALLED_BY_LABEL).equals(setUid);
  }

  /**
   * The revision to go back to. A failed rollback marks a bad revision superseded, so that status
   * proves nothing.
   */
  public Optional<Revision> lastGood() {
    List<Revision> candidates = sinceLastUninstall();
    return candidates.stream()
        .filter(revision -> revision.is(Revision.DEPLOYED))
        .findFirst()
        .or(() -> candidates.stream().filter(History::wasGood).findFirst());
  }

  /** Every revision that may have objects in the cluster, the latest first. */
  public List<Revision> possiblyLive() {
    return Stream.concat(latest().stream(), possiblyOrphaning().stream()).toList();
  }

  /**
   * The earlier revisions that may have objects in the cluster which the latest lacks. Helm
   * compares a revision with only one other, so it loses track of those after a failure.
   */
  public List<Revision> possiblyOrphaning() {
    List<Revision> found = new ArrayList<>();
    for (Revision revision : sinceLastUninstall().stream().skip(1).toList()) {
      boolean good =
          revision.is(Revision.DEPLOYED)
              || (wasGood(revision) && !revision.description().startsWith("Rollback"));
      if (!good || !found.isEmpty() || !latest().orElseThrow().is(Revision.DEPLOYED)) {
        found.add(revision);
      }
      if (good) {
        break;
      }
    }
    return found;
  }

  /** Newest first. */
  private List<Revision> sinceLastUninstall() {
    List<Revision> newestFirst = new ArrayList<>(revisions);
    Collections.reverse(newestFirst);
    return newestFirst.stream()
        .takeWhile(
            revision ->
                !revision.is(Revision.UNINSTALLED)
                    && !(revision.is(Revision.SUPERSEDED)
                        && revision.description().equals("superseded by new release")))
        .toList();
  }

  private static boolean wasGood(Revision revision) {
    return revision.is(Revision.SUPERSEDED)
        && NEVER_DEPLOYED.stream().noneMatch(revision.description()::startsWith);
  }
}
