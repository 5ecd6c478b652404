package dev.slipway.addons.progress;

import dev.slipway.addons.history.ReleaseHistory;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.helm.run.HelmCommand;
import dev.slipway.helm.run.HelmProcess;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;

/**
 * One helm command that this set started. It is stored before the process starts, and kept until no
 * revision is unfinished, because it proves that an unfinished revision is this set's own.
 *
 * @param inputs the digest of what it is to deploy
 * @param source the repository and chart that it is to deploy
 * @param baseRevision the latest revision before it, or 0
 * @param baseStatus that revision's status then
 */
@RecordBuilder
public record HelmOperation(
    HelmCommand.Verb verb,
    HelmProcess launch,
    String inputs,
    String source,
    int baseRevision,
    String baseStatus,
    Instant deadline,
    boolean ended)
    implements HelmOperationBuilder.With {

  /** Whether this command wrote the revision. Someone else's helm may have taken its number. */
  public boolean made(ReleaseRevision revision) {
    boolean next = revision.number() == baseRevision + 1;
    return switch (verb) {
      case INSTALL, UPGRADE ->
          next
              && revision.label(ReleaseRevision.OPERATION_LABEL).equals(launch.id())
              && !revision.is(ReleaseRevision.UNINSTALLING);
      case ROLLBACK -> next && revision.description().startsWith("Rollback");
      case UNINSTALL ->
          revision.number() == baseRevision && revision.is(ReleaseRevision.UNINSTALLING);
    };
  }

  /**
   * Whether the unfinished revision is this command's, or the abandoned one that it was started to
   * repair.
   */
  public boolean accountsFor(ReleaseRevision revision) {
    return made(revision) || (revision.number() == baseRevision && revision.is(baseStatus));
  }

  /** Whether the history shows that it did its job. */
  public boolean completedIn(ReleaseHistory history) {
    return verb == HelmCommand.Verb.UNINSTALL
        ? !history.exists()
        : history.revisions().stream()
            .anyMatch(
                revision ->
                    made(revision)
                        && (revision.is(ReleaseRevision.DEPLOYED)
                            || revision.is(ReleaseRevision.SUPERSEDED)));
  }
}
