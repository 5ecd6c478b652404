package dev.slipway.kube.data;

import com.fasterxml.jackson.core.JsonPointer;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.Discovery;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.fields.FieldManager;
import dev.slipway.kube.fields.ManagedFields;
import dev.slipway.kube.fields.SyncOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The one rule for what holds data. Whatever it names is deleted or replaced only after approval,
 * by Applications and add-ons alike. Make one for each decision: it remembers what it has read.
 */
public final class DataGuard {
  private static final String GENERATED_KEY = "a generated key";
  private static final int MAX_OWNER_DEPTH = 5;

  private final KubeApi api;
  private final Discovery discovery;

  /** By namespace; empty if the claims there cannot be listed. */
  private final Map<String, Optional<Map<String, String>>> claimsByOwnerUid = new HashMap<>();

  public DataGuard(KubeApi api, Discovery discovery) {
    this.api = api;
    this.discovery = discovery;
  }

  /**
   * What deleting a live object would destroy, such as "a volume"; empty if nothing.
   *
   * @param byItself what {@link #byItself} says of it
   * @param generated whether a chart generated values in it
   */
  public synchronized Optional<String> lostWith(
      ObjectId id, String uid, @Nullable String byItself, boolean generated) {
    boolean key = generated && id.isSecretOrConfigMap();
    return Optional.ofNullable(key ? GENERATED_KEY : byItself).or(() -> claimOwnedBy(id, uid));
  }

  public Optional<String> lostWith(JsonNode live, boolean generated) {
    return lostWith(
        ObjectId.of(live),
        live.at("/metadata/uid").asText(),
        byItself(live).orElse(null),
        generated);
  }

  /** What deleting the object would destroy, judged without reading other objects. */
  public static Optional<String> byItself(JsonNode object) {
    ObjectId id = ObjectId.of(object);
    String lost =
        switch (id.group() + "/" + id.kind()) {
          case "/Secret" -> filledByController(object) ? GENERATED_KEY : null;
          case "/Namespace" -> "a Namespace";
          case "apiextensions.k8s.io/CustomResourceDefinition" -> "CRDs";
          case "/PersistentVolumeClaim", "/PersistentVolume" -> "a volume";
          case "snapshot.storage.k8s.io/VolumeSnapshot",
              "snapshot.storage.k8s.io/VolumeSnapshotContent" ->
              "a snapshot";
          case "storage.k8s.io/StorageClass", "storage.k8s.io/CSIDriver" -> "a storage engine";
          case "operator.tigera.io/Installation" -> "a CNI";
          case "apps/StatefulSet" -> deletesClaims(object) ? "a volume" : null;
          case "apps/DaemonSet" ->
              mounts(object, "/cni/")
                  ? "a CNI"
                  : mounts(object, "/plugins_registry/") ? "a storage engine" : null;
          default -> null;
        };
    return Optional.ofNullable(lost)
        .or(
            () ->
                Optional.of("an object that asks for confirmation")
                    .filter(asks -> SyncOption.CONFIRM.isIn(object)));
  }

  /** A Secret may also be declared empty, for a controller to put a key into. */
  private static boolean filledByController(JsonNode secret) {
    JsonPointer data = JsonPointer.compile("/data");
    ManagedFields fields = FieldManager.APPLICATION.fields();
    return secret
        .at(data)
        .propertyStream()
        .anyMatch(entry -> fields.setByController(secret, data.appendProperty(entry.getKey())));
  }

  private Optional<String> claimOwnedBy(ObjectId id, String uid) {
    if (id.namespace().isEmpty() && !id.isCustom()) {
      return Optional.empty();
    }
    Optional<Map<String, String>> claims =
        claimsByOwnerUid.computeIfAbsent(
            id.namespace(),
            namespace -> ApiFailure.tolerating(ApiFailure::forbidden, () -> readClaims(namespace)));
    if (claims.isEmpty()) {
      return Optional.of("any volume that it owns (claims cannot be listed)")
          .filter(unknown -> id.isCustom());
    }
    return Optional.ofNullable(claims.get().get(uid)).map(name -> "the claim " + name);
  }

  private Map<String, String> readClaims(String namespace) {
    Map<String, String> byOwner = new HashMap<>();
    for (ObjectNode claim : api.list(ResourceType.CLAIM, namespace, "")) {
      addOwners(claim, ObjectId.of(claim), byOwner, MAX_OWNER_DEPTH);
    }
    return byOwner;
  }

  // The claim of a Pod is an ephemeral volume, which goes whenever the Pod does.
  private void addOwners(JsonNode object, ObjectId claim, Map<String, String> byOwner, int levels) {
    for (JsonNode owner : object.at("/metadata/ownerReferences")) {
      String kind = owner.path("kind").asText();
      if (!kind.equals("Pod")
          && byOwner.putIfAbsent(owner.path("uid").asText(), claim.name()) == null
          && levels > 1) {
        discovery
            .read(
                owner.path("apiVersion").asText(),
                kind,
                claim.namespace(),
                owner.path("name").asText())
            .ifPresent(above -> addOwners(above, claim, byOwner, levels - 1));
      }
    }
  }

  private static boolean deletesClaims(JsonNode set) {
    return set.at("/spec/persistentVolumeClaimRetentionPolicy/whenDeleted")
        .asText()
        .equals("Delete");
  }

  private static boolean mounts(JsonNode daemonSet, String hostFolder) {
    return daemonSet
        .at("/spec/template/spec/volumes")
        .valueStream()
        .anyMatch(volume -> (volume.at("/hostPath/path").asText() + "/").contains(hostFolder));
  }
}
