package dev.slipway.addons.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.graph.Step;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.Revision;
import dev.slipway.addons.plan.Item;
import dev.slipway.addons.release.Guard;
import dev.slipway.addons.release.Note;
import dev.slipway.addons.release.Secrets;
import dev.slipway.addons.release.Surroundings;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Keeps one object as its manifest says. One that exists already is adopted. */
public record ManifestStep(Surroundings around, Note note, Item.Manifest item) implements Step {

  @Override
  public ApplyRef ref() {
    return item.ref();
  }

  @Override
  public List<ApplyRef> needs() {
    return item.needs();
  }

  @Override
  public StepState advance(Optional<StepState> blocked) {
    return Guard.run(around, () -> act(blocked));
  }

  /**
   * The manifest with its secret data.
   *
   * @throws IllegalArgumentException saying which Secret or key is missing
   */
  public static ObjectNode filled(Item.Manifest item, Secrets secrets) {
    ObjectNode manifest = item.manifest().deepCopy();
    item.secretData()
        .forEach(
            (key, source) -> {
              String value = secrets.value(source);
              if (value.isBlank()) {
                throw new IllegalArgumentException(
                    "key " + source.key() + " of the Secret " + source.name() + " is empty");
              }
              manifest
                  .withObjectProperty("data")
                  .put(key, Base64.getEncoder().encodeToString(value.getBytes(UTF_8)));
            });
    return manifest;
  }

  public static boolean madeBy(String setUid, JsonNode live) {
    return live.at("/metadata/labels").path(Revision.INSTALLED_BY_LABEL).asText().equals(setUid);
  }

  private StepState act(Optional<StepState> blocked) {
    ObjectNode wanted;
    try {
      wanted = filled(item, around.secrets());
    } catch (IllegalArgumentException e) {
      return Guard.lacks(around, "SecretUnavailable", e, "the spec");
    }
    Target target = around.target();
    ObjectName object = item.object();
    Optional<ObjectNode> live = target.read(object);
    target.watch(object);
    // A namespace holds what others made, so it is never this set's to delete.
    boolean ours =
        !object.kind().equals("Namespace")
            && live.map(found -> madeBy(around.setUid(), found)).orElse(true);
    note.installed = ours && live.isPresent();
    if (live.filter(found -> found.path("metadata").has("deletionTimestamp")).isPresent()) {
      return new StepState.Held(
          Outcome.Reason.DEPENDENCY_FAILED,
          "BeingDeleted",
          "it is being deleted",
          "It is made anew once it has gone. If this lasts, look at its finalizers.");
    }
    if (ours) {
      wanted.withObject("/metadata/labels").put(Revision.INSTALLED_BY_LABEL, around.setUid());
    }
    if (live.isPresent() && isSound(wanted, live.get())) {
      return done(live.get());
    }
    if (blocked.isPresent()) {
      return blocked.get();
    }
    note.installed |= ours;
    around.commit();
    JsonNode applied;
    try {
      applied =
          target
              .writer(FieldManager.ADDON_SET)
              .apply(target.wanted(object, wanted, unmarked -> {}, List.of()))
              .object();
    } catch (ObjectWriter.LeftAlone asked) {
      return done(asked.live());
    }
    note.sound.put(ref().key(), fingerprint(wanted, applied));
    note.changed(live.isEmpty() ? Outcome.Change.CREATED : Outcome.Change.UPDATED);
    return done(applied);
  }

  /** Whether applying the manifest would change the object. */
  public static boolean differs(
      Target target, ObjectName object, ObjectNode manifest, ObjectNode live) {
    return !SyncOption.SKIP.isIn(live)
        && target
            .writer(FieldManager.ADDON_SET)
            .differs(target.wanted(object, manifest, unmarked -> {}, List.of()), live);
  }

  private boolean isSound(ObjectNode wanted, ObjectNode live) {
    boolean sameValues =
        wanted
            .path("data")
            .propertyStream()
            .allMatch(entry -> entry.getValue().equals(live.path("data").get(entry.getKey())));
    String fingerprint = fingerprint(wanted, live);
    if (!(sameValues && fingerprint.equals(note.sound.get(ref().key())))
        && differs(around.target(), item.object(), wanted, live)) {
      return false;
    }
    note.sound.put(ref().key(), fingerprint);
    return true;
  }

  /** It is stored, so it leaves a Secret's values out. */
  private static String fingerprint(ObjectNode wanted, JsonNode live) {
    return Digests.of(
        List.of(wanted.deepCopy().without("data"), live.at("/metadata/resourceVersion")));
  }

  private StepState done(JsonNode live) {
    return new StepState.Done(
        Outcome.Applied.of(ref(), note.change, live.at("/metadata/uid").asText()),
        "Ready",
        "it is applied");
  }
}
