package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.render.manifest.Manifest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An inventory entry: an object that an Application has applied, or was about to.
 *
 * @param firstRound the round that added it
 * @param lastRound the last round that synced it; 0 if none has
 * @param digest of the manifest that was last applied; empty if none is known to have been
 * @param fields the live object's {@link LiveObject#fields} just after that
 * @param generated whether it holds a value that a chart generated
 * @param generatedKeys the keys of its {@code data} that have one
 * @param task for a Job or a Pod, its state when it was last seen
 */
@RecordBuilder
public record OwnedObject(
    ObjectId id,
    String apiVersion,
    int wave,
    int firstRound,
    int lastRound,
    String digest,
    String fields,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) boolean generated,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> generatedKeys,
    @Nullable TaskState task)
    implements OwnedObjectBuilder.With {

  public static OwnedObject intended(SyncPlan.Item item, int round) {
    Manifest manifest = item.manifest();
    return found(item.id(), manifest.apiVersion(), round)
        .withWave(manifest.wave())
        .withGenerated(manifest.holdsGenerated());
  }

  public static OwnedObject found(ObjectId id, String apiVersion, int round) {
    return new OwnedObject(id, apiVersion, 0, round, 0, "", "", false, List.of(), null);
  }

  public OwnedObject reached(Manifest manifest, LiveObject live, int round) {
    return new OwnedObject(
        id,
        manifest.apiVersion(),
        manifest.wave(),
        firstRound,
        round,
        manifest.digest(),
        live.fields(),
        manifest.holdsGenerated(),
        GeneratedField.keysOf(manifest.generated()),
        live.task());
  }

  /** For a hook, whose entry records no round and no digest. */
  public OwnedObject ran(Manifest hook) {
    return withGenerated(hook.holdsGenerated())
        .withGeneratedKeys(GeneratedField.keysOf(hook.generated()));
  }

  public OwnedObject unconfirmed() {
    return withDigest("").withFields("").withGeneratedKeys(List.of()).withTask(null);
  }

  /** Whether it was applied to this cluster, or ran there as a hook with generated keys. */
  public boolean wasWritten() {
    return wasApplied() || !generatedKeys.isEmpty();
  }

  public boolean wasApplied() {
    return !digest.isEmpty();
  }
}
