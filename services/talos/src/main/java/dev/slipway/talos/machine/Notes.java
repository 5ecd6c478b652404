package dev.slipway.talos.machine;

import dev.slipway.common.loop.Run;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import org.jspecify.annotations.Nullable;

/**
 * What a Machine's runs hand on to the next.
 *
 * @param claimAsked a HostClaim has been asked for, and may be on its way
 * @param claimSeen the digest of the claim's spec that a result has accounted for
 * @param etcdMemberId the member that its clean-up set out to remove
 */
record Notes(boolean claimAsked, @Nullable String claimSeen, @Nullable Long etcdMemberId) {
  static Notes of(Run<MachineSpec, MachineStatus> run) {
    return run.progress(Notes.class).orElse(new Notes(false, null, null));
  }

  Notes asked() {
    return new Notes(true, claimSeen, etcdMemberId);
  }

  Notes seen(String digest) {
    return new Notes(true, digest, etcdMemberId);
  }

  Notes removing(long memberId) {
    return new Notes(claimAsked, claimSeen, memberId);
  }
}
