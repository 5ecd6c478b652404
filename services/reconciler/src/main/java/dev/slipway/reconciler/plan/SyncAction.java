package dev.slipway.reconciler.plan;

import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.render.manifest.Manifest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a sync does with one declared object. */
public enum SyncAction {
  NOTHING,
  /** Its manifest has changed. */
  APPLY,
  /** It has drifted from what was applied. */
  HEAL,
  /** It has drifted, and that is only to be reported. */
  REPORT_DRIFT,
  /** Its manifest has changed, but it waits for a dependency, a hook or an earlier wave. */
  WAIT,
  /** An annotation says not to write it. */
  LEAVE,
  /** It is a Job or Pod that has run for this manifest, and has been removed since. */
  ENDED,
  /** Another Application owns it. */
  CONFLICT;

  /**
   * The circumstances of a decision.
   *
   * @param mayApply whether the dependencies and the earlier waves are ready
   * @param asked whether a person asked for this round
   * @param stillExists whether an Application that has marked an object is still there
   */
  @RecordBuilder
  public record Situation(
      OwnerMark owner,
      int round,
      boolean mayApply,
      boolean selfHeal,
      boolean asked,
      Predicate<OwnerMark> stillExists)
      implements SyncActionSituationBuilder.With {}

  /** Decides from memory alone. {@code valuesMatch} is false only for a Secret. */
  public static SyncAction of(
      Manifest manifest,
      @Nullable OwnedObject owned,
      @Nullable LiveObject live,
      boolean valuesMatch,
      Situation situation) {
    if (manifest.options().contains(SyncOption.SKIP)) {
      return LEAVE;
    }
    if (live != null && !live.owner().is(situation.owner())) {
      // A deleted Application's object may be adopted. One that was taken from us is never taken
      // back: the taker may belong to another Slipway, which would do the same.
      if ((owned != null && owned.wasApplied()) || situation.stillExists().test(live.owner())) {
        return CONFLICT;
      }
    }
    boolean applied = owned != null && owned.digest().equals(manifest.digest());
    if (applied
        && owned != null
        && live != null
        && valuesMatch
        && !live.editedByHand()
        && live.manifestDigest().equals(owned.digest())
        && live.fields().equals(owned.fields())) {
      return NOTHING;
    }
    if (live != null && ObjectWriter.leavesAlone(manifest.options(), live.options())) {
      return LEAVE;
    }
    if (owned == null || !applied) {
      return situation.mayApply() ? APPLY : WAIT;
    }
    if (live == null && owned.task() != null && owned.task() != TaskState.RUNNING) {
      boolean again =
          owned.task() != TaskState.SUCCEEDED
              && situation.asked()
              && owned.lastRound() != situation.round();
      return again && situation.mayApply() ? APPLY : ENDED;
    }
    if (owned.lastRound() != situation.round()) {
      if (situation.mayApply()) {
        return APPLY;
      }
      if (!valuesMatch) {
        return WAIT;
      }
    }
    if (manifest.options().contains(SyncOption.NO_HEALING)
        || (live != null && live.options().contains(SyncOption.NO_HEALING))) {
      return LEAVE;
    }
    return situation.selfHeal() ? HEAL : REPORT_DRIFT;
  }
}
