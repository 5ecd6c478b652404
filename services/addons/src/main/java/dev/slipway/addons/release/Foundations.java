package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Finds in a release what other workloads stand on, and lose when it is uninstalled. */
public final class Foundations {
  private Foundations() {}

  /** What an uninstall must be approved for; empty if nothing. */
  static Optional<String> lostByUninstall(History history, ReleaseRecords records) {
    return in(history, revision -> true)
        .or(
            () ->
                records.claimedByOthers(history).stream()
                    .findFirst()
                    .map(
                        object ->
                            object + ", which has another owner now or is marked to be kept"));
  }

  /** Such as "a CNI and CRDs", in the revisions that count; empty if they hold none. */
  static Optional<String> in(History history, Predicate<Revision> counts) {
    Set<String> found = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (Revision revision : history.possiblyLive().stream().filter(counts).toList()) {
      revision.manifests().forEach(manifest -> of(manifest).ifPresent(found::add));
      if (revision.hasCrdFolder()) {
        found.add("CRDs");
      }
    }
    return found.isEmpty() ? Optional.empty() : Optional.of(String.join(" and ", found));
  }

  /** What one object is a part of; empty if nothing stands on it. */
  public static Optional<String> of(JsonNode manifest) {
    return switch (ObjectName.of(manifest, "").groupKind()) {
      case "apiextensions.k8s.io/CustomResourceDefinition" -> Optional.of("CRDs");
      case "storage.k8s.io/StorageClass", "storage.k8s.io/CSIDriver" ->
          Optional.of("a storage engine");
      case "operator.tigera.io/Installation" -> Optional.of("a CNI");
      case "apps/DaemonSet" ->
          mounts(manifest, "/cni/")
              ? Optional.of("a CNI")
              : mounts(manifest, "/plugins_registry/")
                  ? Optional.of("a storage engine")
                  : Optional.empty();
      default -> Optional.empty();
    };
  }

  private static boolean mounts(JsonNode daemonSet, String hostFolder) {
    return daemonSet
        .at("/spec/template/spec/volumes")
        .valueStream()
        .anyMatch(volume -> (volume.at("/hostPath/path").asText() + "/").contains(hostFolder));
  }
}
