package dev.slipway.talos.machine;

import dev.slipway.common.loop.Run;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.change.Hold;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine's runs hand on to the next.
 *
 * @param claimAsked a HostClaim has been asked for, and may be on its way
 * @param claimSeen the digest of the claim's spec that a result has accounted for
 * @param etcdMemberId the member that its clean-up set out to remove
 * @param resetAt when the node was reset, for its clean-up or a new image
 * @param installer what the node was last upgraded with
 * @param schematic what its Node last reported while it was Ready
 * @param platform what its Talos last reported
 */
record Notes(
    boolean claimAsked,
    @Nullable String claimSeen,
    @Nullable Long etcdMemberId,
    @Nullable Instant resetAt,
    @Nullable Operation operation,
    @Nullable Failure failure,
    @Nullable String installer,
    @Nullable String schematic,
    @Nullable String platform,
    @Nullable MemberNotes member) {
  static final Notes NONE = new Notes(false, null, null, null, null, null, null, null, null, null);

  /** A change that the node refused or undid. */
  record Failure(String change, Hold hold) {}

  static Notes of(Run<MachineSpec, MachineStatus> run) {
    return run.progress(Notes.class).orElse(NONE);
  }

  Notes asked() {
    return new Notes(
        true,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        installer,
        schematic,
        platform,
        member);
  }

  Notes seen(String digest) {
    return new Notes(
        true,
        digest,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        installer,
        schematic,
        platform,
        member);
  }

  Notes removing(long memberId) {
    return new Notes(
        claimAsked,
        claimSeen,
        memberId,
        resetAt,
        operation,
        failure,
        installer,
        schematic,
        platform,
        member);
  }

  Notes reset(Instant time) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        time,
        operation,
        failure,
        installer,
        schematic,
        platform,
        member);
  }

  Notes doing(@Nullable Operation next) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        next,
        failure,
        installer,
        schematic,
        platform,
        member);
  }

  Notes failed(@Nullable Failure next) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        next,
        installer,
        schematic,
        platform,
        member);
  }

  Notes upgradedWith(String image) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        image,
        schematic,
        platform,
        member);
  }

  Notes sawSchematic(String reported) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        installer,
        reported,
        platform,
        member);
  }

  Notes sawPlatform(String reported) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        installer,
        schematic,
        reported,
        member);
  }

  Notes with(MemberNotes next) {
    return new Notes(
        claimAsked,
        claimSeen,
        etcdMemberId,
        resetAt,
        operation,
        failure,
        installer,
        schematic,
        platform,
        next);
  }

  /** Nothing that was known of the old system holds for the new one. */
  Notes forNewImage(MemberNotes next) {
    return new Notes(claimAsked, claimSeen, null, null, null, null, null, null, null, next);
  }
}
