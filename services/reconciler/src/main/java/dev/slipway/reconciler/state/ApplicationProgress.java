package dev.slipway.reconciler.state;

import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.reconciler.canary.model.CanaryProgress;
import dev.slipway.reconciler.canary.model.SourceRevision;
import dev.slipway.reconciler.plan.OwnedObject;
import dev.slipway.reconciler.render.Rendering;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What is stored for an Application between runs.
 *
 * @param syncAsked a {@code sync} was acknowledged, and waits for the source to be fetched
 */
public record ApplicationProgress(
    Round round,
    boolean syncAsked,
    @Nullable Wait waiting,
    List<OwnedObject> inventory,
    @Nullable Notes notes) {
  public static final ApplicationProgress NONE =
      new ApplicationProgress(new Round(0, "", "", ""), false, null, List.of(), null);

  /** Whether the status lists a sync that this progress lacks, as after a database restore. */
  public boolean isBehind(List<ApplicationStatus.Synced> reported) {
    return !reported.isEmpty()
        && notes != null
        && notes.history().stream()
            .noneMatch(known -> known.revision().equals(reported.get(0).revision()));
  }

  /** The sync of one revision to one cluster. */
  public record Round(int number, String sourceKey, String revision, String clusterUid) {}

  /** Since when a wave has been unhealthy. */
  public record Wait(int wave, Instant since) {}

  /**
   * The stored form of {@link SyncTracker} and {@link RevisionHistory}.
   *
   * @param trigger what began this round
   * @param onlyAsked the selection of a {@code sync} that waits for its round
   * @param only the selection of this round
   * @param unknown those of its keys that named no object
   * @param notices warnings about generated values that may not match each other
   * @param approved the deletions and replacements that were approved, and are under way
   * @param manual with {@code sync.manual}, the revision that was last let through
   * @param labelled whether the target namespace may have labels of {@code spec.namespaceLabels}
   */
  @RecordBuilder
  public record Notes(
      String trigger,
      List<String> onlyAsked,
      List<String> only,
      List<String> unknown,
      boolean completed,
      List<HookRun> hooks,
      List<Ignored> ignored,
      List<ApplicationStatus.Synced> history,
      @Nullable Rollback rollback,
      @Nullable CanaryProgress canaries,
      @Nullable StoredRendering rendering,
      @Nullable Renewal renewal,
      List<String> notices,
      List<String> approved,
      @Nullable SourceRevision manual,
      boolean labelled)
      implements ApplicationProgressNotesBuilder.With {
    public static final Notes NONE =
        new Notes(
            "spec", List.of(), List.of(), List.of(), false, List.of(), List.of(), List.of(), null,
            null, null, null, List.of(), List.of(), null, false);
  }

  /**
   * The last {@code sync --regenerate}, and whether it is still to be applied in full.
   *
   * @param done the objects that have their new values
   */
  @RecordBuilder
  public record Renewal(String id, boolean underWay, List<ObjectId> done)
      implements ApplicationProgressRenewalBuilder.With {}

  /** Fields of an object that keep their live value. */
  public record Ignored(ObjectId id, List<String> pointers) {}

  /**
   * A rollback to the revision {@code to}. It lasts while the source declares what it did at {@code
   * from}.
   */
  public record Rollback(String to, String from, String sourceKey, @Nullable String fromDigest) {
    public boolean appliesTo(Rendering head) {
      return head.is(from, fromDigest, sourceKey);
    }
  }
}
