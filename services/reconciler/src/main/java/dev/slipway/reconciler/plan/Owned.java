package dev.slipway.reconciler.plan;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.slipway.helm.generated.GeneratedField;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.TaskState;
import dev.slipway.kube.watch.LiveObject;
import dev.slipway.reconciler.manifest.Manifest;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An object that an Application has applied, or was about to. A round is the sync of one rendering,
 * or one that a person asked for.
 *
 * @param firstRound the round that added it
 * @param lastRound the last round that reached it; 0 if none has
 * @param digest of the manifest that was last applied; empty if none is known to have been
 * @param fields the live object's {@link LiveObject#fields} just after that
 * @param generated whether a chart has made up a value in it
 * @param generatedKeys the keys of its {@code data} that have one
 * @param task how far it had come when it was last seen, if it runs once
 */
@RecordBuilder
public record Owned(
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
    implements OwnedBuilder.With {

  public static Owned intended(Plan.Item item, int round) {
    Manifest manifest = item.manifest();
    return new Owned(
        item.id(),
        manifest.apiVersion(),
        manifest.wave(),
        round,
        0,
        "",
        "",
        manifest.holdsGenerated(),
        List.of(),
        null);
  }

  public static Owned found(ObjectId id, String apiVersion, int round) {
    return new Owned(id, apiVersion, 0, round, 0, "", "", false, List.of(), null);
  }

  public Owned reached(Manifest manifest, LiveObject live, int round) {
    return new Owned(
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

  /** For a Job or a Pod that is gone. */
  public Owned departed(@Nullable TaskState last) {
    return withTask(last);
  }

  /** For a hook, which no round reaches. */
  public Owned ran(Manifest hook) {
    return withGenerated(hook.holdsGenerated())
        .withGeneratedKeys(GeneratedField.keysOf(hook.generated()));
  }

  public Owned unconfirmed() {
    return new Owned(
        id, apiVersion, wave, firstRound, lastRound, "", "", generated, List.of(), null);
  }

  /** Whether this cluster has had it, be it as a hook with generated keys. */
  public boolean wasWritten() {
    return wasApplied() || !generatedKeys.isEmpty();
  }

  public boolean wasApplied() {
    return !digest.isEmpty();
  }
}
