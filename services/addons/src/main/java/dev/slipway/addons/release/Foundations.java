package dev.slipway.addons.release;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.history.History;
import dev.slipway.addons.history.ReleaseRecords;
import dev.slipway.addons.history.Revision;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Finds in a release what other workloads stand on, and lose when it is uninstalled. */
public final class Foundations {
  private Foundations() {}

  /** All that an uninstall must be approved for; empty if nothing. */
  static Optional<String> lostByUninstall(History history, ReleaseRecords records) {
    return lostWith(revision -> true, history, records);
  }

  /** The same, if only the objects of some revisions go. */
  static Optional<String> lostWith(
      Predicate<Revision> counts, History history, ReleaseRecords records) {
    List<String> lost = new ArrayList<>();
    in(history, counts).ifPresent(lost::add);
    List<String> claimed =
        history.possiblyLive().stream()
            .filter(counts)
            .flatMap(revision -> records.claimedByOthers(revision).stream())
            .distinct()
            .toList();
    if (!claimed.isEmpty()) {
      lost.add(String.join(", ", claimed) + " (now another owner's, or marked to be kept)");
    }
    return lost.isEmpty() ? Optional.empty() : Optional.of(String.join(" and ", lost));
  }

  /** Such as "a CNI and CRDs", in the revisions that count; empty if they hold none. */
  private static Optional<String> in(History history, Predicate<Revision> counts) {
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
