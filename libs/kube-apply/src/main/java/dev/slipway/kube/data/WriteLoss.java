package dev.slipway.kube.data;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.IgnoredFields;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * Data that an update would destroy. It waits for approval, like the deletions that {@link
 * DataGuard} names.
 *
 * @param action follows "it would", as in "drop the generated key password"
 */
public record WriteLoss(String action) {
  private static final String WHEN_SCALED = "/spec/persistentVolumeClaimRetentionPolicy/whenScaled";

  /** Whether a write could lose data at all, so that the live object must be read. */
  public static boolean isPossible(ObjectId id, Collection<String> generatedKeys) {
    return !generatedKeys.isEmpty() || isStatefulSet(id);
  }

  /**
   * Empty if nothing would go.
   *
   * @param ignored pointers to the fields that keep their live value
   */
  public static Optional<WriteLoss> of(
      JsonNode live, JsonNode manifest, Collection<String> generatedKeys, List<String> ignored) {
    if (isStatefulSet(ObjectId.of(live))) {
      return scaleDown(live, manifest, ignored.contains(IgnoredFields.REPLICAS));
    }
    List<String> dropped =
        generatedKeys.stream()
            .filter(key -> live.path("data").has(key) && !manifest.path("data").has(key))
            .toList();
    return dropped.isEmpty()
        ? Optional.empty()
        : Optional.of(new WriteLoss("drop the generated key " + String.join(", ", dropped)));
  }

  /** As a line of a held plan. */
  public String lineFor(String object) {
    return action + " of " + object;
  }

  /** As the detail of an object in a status or a diff. */
  public String asHold() {
    return "it waits for approval, since it would " + action;
  }

  private static Optional<WriteLoss> scaleDown(
      JsonNode live, JsonNode manifest, boolean keepsReplicas) {
    // A policy that the manifest does not name may be another manager's, and stay.
    if (!manifest.at(WHEN_SCALED).asText(live.at(WHEN_SCALED).asText()).equals("Delete")
        || live.at("/spec/volumeClaimTemplates").isEmpty()) {
      return Optional.empty();
    }
    long count = live.at(IgnoredFields.REPLICAS).asLong();
    long first = live.at("/spec/ordinals/start").asLong();
    long nextCount = keepsReplicas ? count : manifest.at(IgnoredFields.REPLICAS).asLong(count);
    long nextFirst = manifest.at("/spec/ordinals/start").asLong();
    long staying =
        Math.max(0, Math.min(first + count, nextFirst + nextCount) - Math.max(first, nextFirst));
    return staying >= count
        ? Optional.empty()
        : Optional.of(
            new WriteLoss(
                "delete the claims of %d of the %d Pods".formatted(count - staying, count)));
  }

  private static boolean isStatefulSet(ObjectId id) {
    return id.group().equals("apps") && id.kind().equals("StatefulSet");
  }
}
