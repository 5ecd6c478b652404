package dev.slipway.addons.release;

import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what a release needs next, from the state that its history is in. */
final class Recovery {
  private Recovery() {}

  sealed interface Decision {}

  /** The latest revision is deployed, so the spec decides. */
  record Whole(Revision latest) implements Decision {}

  /**
   * An install runs the install hooks, which an upgrade over a failed first revision would skip.
   */
  record Install() implements Decision {}

  /** A rollback, unlike an upgrade, also removes what only the bad revision made. */
  record RollBack(Revision to) implements Decision {}

  /** The way back has failed, so the way forward is tried. */
  record UpgradeOverFailure() implements Decision {}

  static Decision decide(History history, boolean rollbackFailed) {
    Revision latest = history.latest().orElse(null);
    if (latest == null || latest.is(Revision.UNINSTALLED) || latest.is(Revision.PENDING_INSTALL)) {
      return new Install();
    }
    if (latest.is(Revision.DEPLOYED)) {
      return new Whole(latest);
    }
    // An uninstall writes its status over the newest revision, which may be the only good one.
    Optional<Revision> good =
        latest.is(Revision.UNINSTALLING) ? Optional.of(latest) : history.lastGood();
    if (good.isEmpty()) {
      return new Install();
    }
    return rollbackFailed ? new UpgradeOverFailure() : new RollBack(good.get());
  }

  /**
   * Until when an operation that is not ours is left alone. Helm has no heartbeat, so age must
   * stand for death.
   */
  static Optional<Instant> othersAtWorkUntil(
      History history, @Nullable Operation ours, Duration timeout, Instant now) {
    return history
        .latest()
        .filter(Revision::unfinished)
        .filter(latest -> ours == null || !ours.accountsFor(latest))
        .map(latest -> latest.begunAt().plus(timeout))
        .filter(now::isBefore);
  }
}
