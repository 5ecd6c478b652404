package dev.slipway.reconciler.plan;

import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.manifest.Manifest;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What one declared object needs. */
public enum Need {
  NOTHING,
  /** The source has something new for it. */
  APPLY,
  /** It has drifted from what was applied. */
  HEAL,
  /** It has drifted, and that is only to be reported. */
  REPORT_DRIFT,
  /** The source has something new for it, but its turn has not come. */
  WAIT,
  /** It asks not to be written. */
  LEAVE,
  /** It has run for this manifest, and has been removed since. */
  ENDED,
  /** It is another Application's. */
  CONFLICT;

  /**
   * The circumstances of a decision.
   *
   * @param itsTurn whether the dependencies and the earlier waves are ready
   * @param asked whether a person asked for this round
   * @param stillExists whether an Application that has marked an object is still there
   */
  public record Situation(
      OwnerMark owner,
      int round,
      boolean itsTurn,
      boolean selfHeal,
      boolean asked,
      Predicate<OwnerMark> stillExists) {
    /** For an object that moves a canary's traffic, which nothing may hold up. */
    public Situation atOnce() {
      return new Situation(owner, round, true, true, asked, stillExists);
    }

    public Situation outOfTurn() {
      return new Situation(owner, round, false, selfHeal, asked, stillExists);
    }
  }

  /** Decides from memory alone. {@code valuesMatch} is false only for a Secret. */
  public static Need of(
      Manifest manifest,
      @Nullable Owned owned,
      @Nullable LiveObject live,
      boolean valuesMatch,
      Situation situation) {
    if (manifest.options().contains(SyncOption.SKIP)) {
      return LEAVE;
    }
    if (live != null && !live.owner().is(situation.owner())) {
      // What a vanished Application left is free. What was taken from us is never taken back, since
      // the taker may belong to another Slipway, which would do the same.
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
      return situation.itsTurn() ? APPLY : WAIT;
    }
    if (live == null && owned.task() != null && owned.task() != TaskState.RUNNING) {
      boolean again =
          owned.task() != TaskState.SUCCEEDED
              && situation.asked()
              && owned.lastRound() != situation.round();
      return again && situation.itsTurn() ? APPLY : ENDED;
    }
    if (owned.lastRound() != situation.round()) {
      if (situation.itsTurn()) {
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
