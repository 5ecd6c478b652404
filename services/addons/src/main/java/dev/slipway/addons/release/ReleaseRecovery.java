package dev.slipway.addons.release;

import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.progress.HelmOperation;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what a release needs next, from the state that its history is in. */
final class ReleaseRecovery {
  private ReleaseRecovery() {}

  sealed interface Decision {}

  /** The latest revision is deployed, so the spec decides. */
  record Deployed(ReleaseRevision latest) implements Decision {}

  /** Install, because an upgrade over a failed first revision would skip the install hooks. */
  record Install() implements Decision {}

  /** A rollback, unlike an upgrade, also removes what only the bad revision made. */
  record RollBack(ReleaseRevision to) implements Decision {}

  /** The rollback has failed, so an upgrade is tried instead. */
  record UpgradeOverFailure() implements Decision {}

  static Decision decide(ReleaseHistory history, boolean rollbackFailed) {
    ReleaseRevision latest = history.latest().orElse(null);
    if (latest == null
        || latest.is(ReleaseRevision.UNINSTALLED)
        || latest.is(ReleaseRevision.PENDING_INSTALL)) {
      return new Install();
    }
    if (latest.is(ReleaseRevision.DEPLOYED)) {
      return new Deployed(latest);
    }
    // An uninstall writes its status over the newest revision, which may be the only good one.
    Optional<ReleaseRevision> good =
        latest.is(ReleaseRevision.UNINSTALLING) ? Optional.of(latest) : history.lastGood();
    if (good.isEmpty()) {
      return new Install();
    }
    return rollbackFailed ? new UpgradeOverFailure() : new RollBack(good.get());
  }

  /**
   * Until when someone else's helm operation is left alone. Helm has no heartbeat, so an operation
   * counts as dead once it is older than the timeout.
   */
  static Optional<Instant> foreignOperationUntil(
      ReleaseHistory history, @Nullable HelmOperation ours, Duration timeout, Instant now) {
    return history
        .latest()
        .filter(ReleaseRevision::unfinished)
        .filter(latest -> ours == null || !ours.accountsFor(latest))
        .map(latest -> latest.begunAt().plus(timeout))
        .filter(now::isBefore);
  }
}
