package dev.slipway.inventory.claim;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.yaml.YamlWriter;
import io.fabric8.kubernetes.api.model.Secret;
import jakarta.inject.Singleton;
import java.util.Map;

/**
 * The config drive's metadata. Metal3's default has no {@code hostname}, which is the key that
 * Talos reads.
 */
@Singleton
class MetaDataSecrets {
  private final ManagementCluster management;

  MetaDataSecrets(ManagementCluster management) {
    this.management = management;
  }

  static String nameFor(Claim claim) {
    return claim.key().name() + "-metadata";
  }

  Outcome.Change ensure(Claim claim) {
    Secret wanted =
        ManagementCluster.ownSecret(
            claim.key().namespace(),
            nameFor(claim),
            Map.of(ManagementCluster.OWNER_UID_LABEL, claim.uid()),
            Map.of(
                "metaData", YamlWriter.write(Json.object().put("hostname", claim.key().name()))));
    Secret stored = management.secret(claim.key().namespace(), nameFor(claim)).orElse(null);
    if (stored == null) {
      management.createSecret(wanted);
      return Outcome.Change.CREATED;
    }
    if (!ManagementCluster.MANAGED_BY.equals(
        stored.getMetadata().getLabels().get(ManagementCluster.MANAGED_BY_LABEL))) {
      throw new IllegalStateException(
          "The Secret "
              + nameFor(claim)
              + " is not Slipway's, and is left alone: remove it, or rename the Machine");
    }
    if (owns(claim, stored) && stored.getData().equals(wanted.getData())) {
      return Outcome.Change.UNCHANGED;
    }
    stored.getMetadata().getLabels().putAll(wanted.getMetadata().getLabels());
    stored.setData(wanted.getData());
    management.client().resource(stored).update();
    return Outcome.Change.UPDATED;
  }

  /** Whether there was one to delete. */
  boolean delete(Claim claim) {
    return management
        .secret(claim.key().namespace(), nameFor(claim))
        .filter(stored -> owns(claim, stored))
        .map(stored -> !management.client().resource(stored).delete().isEmpty())
        .orElse(false);
  }

  private static boolean owns(Claim claim, Secret secret) {
    return claim
        .uid()
        .equals(secret.getMetadata().getLabels().get(ManagementCluster.OWNER_UID_LABEL));
  }
}
