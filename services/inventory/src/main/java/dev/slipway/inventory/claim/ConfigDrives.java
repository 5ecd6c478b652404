package dev.slipway.inventory.claim;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.model.yaml.YamlWriter;
import io.fabric8.kubernetes.api.model.Secret;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Manages the config drive Secret of a claim. It lives in the host's namespace, because Metal3
 * reads Secrets only from there. It holds the metadata, because Metal3's default lacks the {@code
 * hostname} that Talos reads. For a host in another namespace it also holds a copy of the user
 * data.
 */
final class ConfigDrives {
  private static final String USER_DATA = "userData";
  private static final String CLAIM_ANNOTATION = "slipway.dev/claim";

  private final ManagementCluster management;

  ConfigDrives(ManagementCluster management) {
    this.management = management;
  }

  static ObjectRef secretOf(HostClaim claim, ObjectRef host) {
    ResourceKey key = claim.key();
    return new ObjectRef(
        inOtherNamespace(claim, host)
            ? key.namespace() + "." + key.name() + "-config-drive"
            : key.name() + "-metadata",
        host.namespace());
  }

  /** The Secrets that the host must refer to. A live ISO gets no config drive. */
  static Optional<Metal3Client.ConfigDrive> driveOf(HostClaim claim, ObjectRef host) {
    String own = secretOf(claim, host).name();
    return claim.spec().image().format() == Image.Format.LIVE_ISO
        ? Optional.empty()
        : Optional.of(
            new Metal3Client.ConfigDrive(
                inOtherNamespace(claim, host) ? own : claim.spec().userDataSecret(), own));
  }

  /** Creates or updates the Secret. The user data is copied only if {@code provisioning}. */
  Outcome.Change ensure(HostClaim claim, ObjectRef host, boolean provisioning) {
    ObjectRef ref = secretOf(claim, host);
    Optional<Secret> stored = management.secret(ref.namespace(), ref.name());
    if (stored.filter(secret -> !isFor(claim, secret)).isPresent()) {
      throw new IllegalStateException(
          "The Secret %s/%s is not this claim's, and is left alone: remove it, or rename the Machine"
              .formatted(ref.namespace(), ref.name()));
    }
    Map<String, String> values = new HashMap<>();
    values.put("metaData", YamlWriter.write(Json.object().put("hostname", claim.key().name())));
    if (inOtherNamespace(claim, host) && provisioning) {
      values.put(USER_DATA, userData(claim));
    } else {
      stored
          .flatMap(secret -> ManagementCluster.value(secret, USER_DATA))
          .ifPresent(copy -> values.put(USER_DATA, copy));
    }
    Secret wanted =
        ManagementCluster.ownSecret(
            ref.namespace(),
            ref.name(),
            Map.of(ManagementCluster.OWNER_UID_LABEL, claim.uid()),
            values);
    wanted.getMetadata().setAnnotations(Map.of(CLAIM_ANNOTATION, claim.key().toString()));
    if (stored.isEmpty()) {
      management.createSecret(wanted);
      return Outcome.Change.CREATED;
    }
    Secret secret = stored.get();
    if (owns(claim, secret) && secret.getData().equals(wanted.getData())) {
      return Outcome.Change.UNCHANGED;
    }
    secret.getMetadata().getLabels().putAll(wanted.getMetadata().getLabels());
    secret.setData(wanted.getData());
    management.client().resource(secret).update();
    return Outcome.Change.UPDATED;
  }

  Optional<Secret> owned(HostClaim claim, ObjectRef host) {
    ObjectRef ref = secretOf(claim, host);
    return management.secret(ref.namespace(), ref.name()).filter(stored -> owns(claim, stored));
  }

  /** Returns whether the Secret still existed. */
  boolean delete(Secret secret) {
    return !management.client().resource(secret).lockResourceVersion().delete().isEmpty();
  }

  private String userData(HostClaim claim) {
    String name = claim.spec().userDataSecret();
    return management
        .secretValue(claim.key().namespace(), new SecretKeyRef(name, USER_DATA))
        .orElseThrow(
            () ->
                new IllegalStateException(
                    "The Secret " + name + " with the Machine's config is missing"));
  }

  private static boolean inOtherNamespace(HostClaim claim, ObjectRef host) {
    return !host.namespace().equals(claim.key().namespace());
  }

  /** Whether it was made for this claim, or for an earlier one of its name. */
  private static boolean isFor(HostClaim claim, Secret secret) {
    return claim
        .key()
        .toString()
        .equals(secret.getMetadata().getAnnotations().get(CLAIM_ANNOTATION));
  }

  private static boolean owns(HostClaim claim, Secret secret) {
    return claim
        .uid()
        .equals(secret.getMetadata().getLabels().get(ManagementCluster.OWNER_UID_LABEL));
  }
}
