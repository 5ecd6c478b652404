package dev.slipway.talos.config;

import dev.slipway.model.Excerpts;
import java.util.List;
import java.util.regex.Pattern;

/** What changing a path of the config means for a running node, from Talos 1.9 to 1.12. */
public final class ConfigPaths {
  private static final int SHOWN = 12;

  private static final List<String> LIVE =
      List.of(
          "/debug",
          "/cluster",
          "/machine/ca",
          "/machine/acceptedCAs",
          "/machine/time",
          "/machine/certSANs",
          "/machine/install",
          "/machine/network",
          "/machine/sysfs",
          "/machine/sysctls",
          "/machine/logging",
          "/machine/controlPlane",
          "/machine/kubelet",
          "/machine/kernel",
          "/machine/registries",
          "/machine/pods",
          "/machine/seccompProfiles",
          "/machine/nodeAnnotations",
          "/machine/nodeLabels",
          "/machine/nodeTaints",
          "/machine/features/kubernetesTalosAPIAccess",
          "/machine/features/kubePrism",
          "/machine/features/hostDNS",
          "/machine/features/imageCache",
          "/machine/features/nodeAddressSortAlgorithm");

  /** Talos accepts these at once, but reads them only as it boots. */
  private static final List<String> READ_AT_BOOT = List.of("/cluster/etcd");

  /** Talos would take these, and the cluster would lose the node, its addresses or its data. */
  private static final List<String> FIXED =
      List.of(
          "/cluster/network/podSubnets",
          "/cluster/network/serviceSubnets",
          "/cluster/network/dnsDomain",
          "/cluster/controlPlane/endpoint",
          "/cluster/id",
          "/cluster/secret",
          "/cluster/ca",
          "/cluster/etcd/ca",
          "/cluster/serviceAccount",
          "/cluster/secretboxEncryptionSecret",
          "/cluster/aescbcEncryptionSecret",
          "/machine/ca",
          "/machine/type",
          "/machine/network/hostname",
          "/machine/kubelet/registerWithFQDN",
          "/machine/systemDiskEncryption",
          "HostnameConfig");

  /** Those that can cut a node off: its links, addresses and routes, and its firewall. */
  private static final Pattern NETWORK =
      Pattern.compile(
          "/machine/network/(interfaces|kubespan).*|(Link|LinkAlias|DummyLink|Bond|Bridge|VLAN|Wireguard|DHCPv[46]|Layer2VIP|Ethernet|NetworkRule|NetworkDefaultAction)Config.*");

  private ConfigPaths() {}

  public static boolean touchNetwork(List<String> paths) {
    return paths.stream().anyMatch(NETWORK.asMatchPredicate());
  }

  public static boolean needReboot(List<String> paths) {
    // A path of another document begins with its kind, and Talos takes those at once.
    return paths.stream()
        .anyMatch(
            path -> path.startsWith("/") && (!under(LIVE, path) || under(READ_AT_BOOT, path)));
  }

  public static List<String> fixedAmong(List<String> paths) {
    return paths.stream().filter(path -> under(FIXED, path)).toList();
  }

  /** Whether only the installer reads them, so that nothing running can be affected. */
  public static boolean inert(List<String> paths) {
    return !paths.isEmpty()
        && paths.stream().allMatch(path -> under(List.of("/machine/install"), path));
  }

  public static String describe(List<String> paths) {
    return Excerpts.list(paths, SHOWN);
  }

  private static boolean under(List<String> roots, String path) {
    return roots.stream().anyMatch(root -> (path + "/").startsWith(root + "/"));
  }
}
