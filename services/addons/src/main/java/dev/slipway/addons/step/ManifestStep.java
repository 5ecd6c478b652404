package dev.slipway.addons.step;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.context.SecretReader;
import dev.slipway.addons.context.StepContext;
import dev.slipway.addons.context.StepErrors;
import dev.slipway.addons.graph.StepState;
import dev.slipway.addons.history.ReleaseRevision;
import dev.slipway.addons.plan.PlanItem;
import dev.slipway.addons.progress.TrackedItem;
import dev.slipway.kube.apply.ObjectWriter;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.SyncOption;
import dev.slipway.model.Digests;
import dev.slipway.model.apply.Outcome;
import java.util.Base64;
import java.util.List;
import java.util.Optional;

/** Keeps one object as its manifest says. One that exists already is adopted. */
public record ManifestStep(StepContext context, TrackedItem tracked, PlanItem.Manifest item) {

  /**
   * The manifest with its secret data.
   *
   * @throws IllegalArgumentException saying which Secret or key is missing
   */
  public static ObjectNode withSecretData(PlanItem.Manifest item, SecretReader secrets) {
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

  public static boolean createdBy(String setUid, JsonNode live) {
    return live.at("/metadata/labels")
        .path(ReleaseRevision.INSTALLED_BY_LABEL)
        .asText()
        .equals(setUid);
  }

  public StepState advance(Optional<StepState> blocked) {
    ObjectNode wanted;
    try {
      wanted = withSecretData(item, context.secrets());
    } catch (IllegalArgumentException e) {
      return StepErrors.badSecret(context, AddonReason.SECRET_UNAVAILABLE, e);
    }
    TargetCluster target = context.target();
    ObjectName object = item.object();
    Optional<ObjectNode> live = target.read(object);
    target.watch(object);
    // A Namespace may hold others' objects, so this set never owns or deletes it.
    boolean ours =
        !object.kind().equals("Namespace")
            && live.map(found -> createdBy(context.setUid(), found)).orElse(true);
    tracked.installed = ours && live.isPresent();
    if (live.filter(TargetCluster::isTerminating).isPresent()) {
      return StepState.blocked(AddonReason.BEING_DELETED.because("it is being deleted"));
    }
    if (ours) {
      wanted
          .withObject("/metadata/labels")
          .put(ReleaseRevision.INSTALLED_BY_LABEL, context.setUid());
    }
    if (live.isPresent() && isInSync(wanted, live.get())) {
      return done(live.get());
    }
    if (blocked.isPresent()) {
      return blocked.get();
    }
    tracked.installed |= ours;
    context.commit();
    JsonNode applied;
    try {
      applied =
          target
              .writer(FieldManager.ADDON_SET)
              .apply(target.desiredObject(object, wanted))
              .object();
    } catch (ObjectWriter.LeftAlone asked) {
      return done(asked.live());
    }
    tracked.sound.put(item.ref().key(), fingerprint(wanted, applied));
    tracked.changed(live.isEmpty() ? Outcome.Change.CREATED : Outcome.Change.UPDATED);
    return done(applied);
  }

  /** Whether applying the manifest would change the object. */
  public static boolean differs(
      TargetCluster target, ObjectName object, ObjectNode manifest, ObjectNode live) {
    return !SyncOption.SKIP.isIn(live)
        && target
            .writer(FieldManager.ADDON_SET)
            .differs(target.desiredObject(object, manifest), live);
  }

  private boolean isInSync(ObjectNode wanted, ObjectNode live) {
    boolean sameValues =
        wanted
            .path("data")
            .propertyStream()
            .allMatch(entry -> entry.getValue().equals(live.path("data").get(entry.getKey())));
    String fingerprint = fingerprint(wanted, live);
    if (!(sameValues && fingerprint.equals(tracked.sound.get(item.ref().key())))
        && differs(context.target(), item.object(), wanted, live)) {
      return false;
    }
    tracked.sound.put(item.ref().key(), fingerprint);
    return true;
  }

  /** The fingerprint is stored, so it leaves out a Secret's values. */
  private static String fingerprint(ObjectNode wanted, JsonNode live) {
    return Digests.of(
        List.of(wanted.deepCopy().without("data"), live.at("/metadata/resourceVersion")));
  }

  private StepState done(JsonNode live) {
    String uid = live.at("/metadata/uid").asText();
    return StepState.ready(Outcome.Applied.of(item.ref(), tracked.change, uid), "it is applied");
  }
}
