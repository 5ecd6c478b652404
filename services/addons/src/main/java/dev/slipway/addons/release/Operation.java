package dev.slipway.addons.release;

import dev.slipway.addons.history.History;
import dev.slipway.addons.history.Revision;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmProcess;
import java.time.Instant;

/**
 * A run of helm that this set began. It is recorded before the process starts, and kept until the
 * release is whole again, since it is the proof that an unfinished revision is our own.
 *
 * @param inputs the digest of what it is to deploy
 * @param source the repository and chart that it is to deploy
 * @param baseRevision the latest revision before it, or 0
 * @param baseStatus that revision's status then
 */
public record Operation(
    HelmCommand.Verb verb,
    HelmProcess launch,
    String inputs,
    String source,
    int baseRevision,
    String baseStatus,
    Instant deadline,
    boolean ended) {

  Operation started(HelmProcess withProcess) {
    return new Operation(
        verb, withProcess, inputs, source, baseRevision, baseStatus, deadline, false);
  }

  Operation over() {
    return new Operation(verb, launch, inputs, source, baseRevision, baseStatus, deadline, true);
  }

  /**
   * Whether this run wrote the revision. Someone else's may have taken the number that it was to
   * get.
   */
  boolean made(Revision revision) {
    boolean next = revision.number() == baseRevision + 1;
    return switch (verb) {
      case INSTALL, UPGRADE ->
          next
              && revision.label(Revision.OPERATION_LABEL).equals(launch.id())
              && !revision.is(Revision.UNINSTALLING);
      case ROLLBACK -> next && revision.description().startsWith("Rollback");
      case UNINSTALL -> revision.number() == baseRevision && revision.is(Revision.UNINSTALLING);
    };
  }

  /**
   * Whether the unfinished revision is this run's, or the dead one that this run set out to mend.
   */
  boolean accountsFor(Revision revision) {
    return made(revision) || (revision.number() == baseRevision && revision.is(baseStatus));
  }

  /** Whether the history shows that it did its job. */
  boolean completedIn(History history) {
    return verb == HelmCommand.Verb.UNINSTALL
        ? !history.exists()
        : history.revisions().stream()
            .anyMatch(
                revision ->
                    made(revision)
                        && (revision.is(Revision.DEPLOYED) || revision.is(Revision.SUPERSEDED)));
  }
}
