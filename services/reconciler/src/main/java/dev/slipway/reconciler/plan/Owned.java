package dev.slipway.reconciler.plan;

import dev.slipway.reconciler.cluster.Live;
import dev.slipway.reconciler.cluster.ObjectId;
import dev.slipway.reconciler.manifest.Manifest;

/**
 * An object that an Application has applied, or was about to. A round is the sync of one revision,
 * or one that a person asked for.
 *
 * @param firstRound the round that added it
 * @param lastRound the last round that reached it; 0 if none has
 * @param digest of the manifest that was last applied; empty if none is known to have been
 * @param fields the live object's {@link Live#fields} just after that
 */
public record Owned(
    ObjectId id,
    String apiVersion,
    int wave,
    int firstRound,
    int lastRound,
    String digest,
    String fields) {

  public static Owned intended(Plan.Item item, int round) {
    return new Owned(
        item.id(), item.manifest().apiVersion(), item.manifest().wave(), round, 0, "", "");
  }

  public Owned reached(Manifest manifest, Live live, int round) {
    return new Owned(
        id,
        manifest.apiVersion(),
        manifest.wave(),
        firstRound,
        round,
        manifest.digest(),
        live.fields());
  }

  public Owned unconfirmed() {
    return new Owned(id, apiVersion, wave, firstRound, lastRound, "", "");
  }

  public boolean wasApplied() {
    return !digest.isEmpty();
  }
}
