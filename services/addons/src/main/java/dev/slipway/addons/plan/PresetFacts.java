package dev.slipway.addons.plan;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What the presets need to know about their cluster.
 *
 * @param talos whether Slipway built it. Nothing is known about an ExternalCluster.
 * @param kubeletMounts the host folders that the Cluster's config patches mount into its kubelets
 */
public record PresetFacts(boolean talos, List<String> podSubnets, List<String> kubeletMounts) {
  public static final PresetFacts UNKNOWN = new PresetFacts(false, List.of(), List.of());

  // Matches a config patch in any of its forms: a tree, or YAML or JSON as text.
  private static final Pattern MOUNT =
      Pattern.compile("destination[\\\\\"']*:[\\s\\\\\"']*(/[-./\\w]+)");

  /** Talos gives these to every kubelet. A user volume is mounted under the first. */
  private static final List<String> ALWAYS_MOUNTED = List.of("/var/mnt", "/var/lib/kubelet");

  public static PresetFacts of(ClusterSpec cluster) {
    String patches =
        Json.text(
            List.of(
                cluster.strategicPatches(), cluster.controlPlaneConfig(), cluster.workerConfig()));
    return new PresetFacts(
        true,
        cluster.clusterNetwork().podSubnets(),
        MOUNT.matcher(patches).results().map(found -> found.group(1)).toList());
  }

  /** Talos' root file system is read-only, except for /var. */
  boolean readOnly(String path) {
    return talos && !within(path, "/var");
  }

  public boolean kubeletSees(String path) {
    return Stream.concat(ALWAYS_MOUNTED.stream(), kubeletMounts.stream())
        .anyMatch(mount -> within(path, mount));
  }

  private static boolean within(String path, String folder) {
    return (path + "/").startsWith(folder.replaceAll("/+$", "") + "/");
  }
}
