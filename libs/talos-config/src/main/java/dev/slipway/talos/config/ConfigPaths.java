package dev.slipway.talos.config;

import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.cluster.TalosRelease;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What changing a path of the config means for a running node. */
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

  private static final List<String> LIVE_FROM_1_14 =
      List.of("/machine/udev", "/machine/baseRuntimeSpecOverrides");

  /** Talos accepts these at once, but they take full effect only as it boots. */
  private static final List<String> READ_AT_BOOT =
      List.of("/cluster/etcd", "EnvironmentConfig", "SecurityProfileConfig");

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
          "HostnameConfig",
          "DiscoveryIdentityConfig",
          "KubeClusterConfig/endpoint",
          "KubeNetworkConfig",
          "KubeAPIServerCAConfig/issuingCA",
          "KubeServiceAccountConfig/issuer",
          "KubeEtcdEncryptionConfig",
          "KubeNodeConfig/registerWithFQDN");

  /** A node cannot do without these documents, though parts of them may change. */
  private static final Set<String> KEPT =
      Set.of("KubeClusterConfig", "KubeAPIServerCAConfig", "KubeServiceAccountConfig");

  /** Those that can cut a node off: its links, addresses and routes, and its firewall. */
  private static final Pattern NETWORK =
      Pattern.compile(
          "/machine/network/(interfaces|kubespan).*|(Link|LinkAlias|DummyLink|Bond|Bridge|VLAN|Wireguard|DHCPv[46]|Layer2VIP|Ethernet|VRF|Veth|RoutingRule|BlackholeRoute|BGPInstance|KubeSpan|NetworkRule|NetworkDefaultAction)Config.*");

  private ConfigPaths() {}

  public static boolean touchNetwork(List<String> paths) {
    return paths.stream().anyMatch(NETWORK.asMatchPredicate());
  }

  /**
   * Whether a node on this Talos must reboot. From 1.14 on only this can tell, since the node takes
   * any change at once.
   */
  public static boolean needReboot(List<String> paths, @Nullable String talosVersion) {
    boolean from114 = TalosRelease.V1_14.isReachedBy(talosVersion);
    // A path of another document begins with its kind, and Talos takes those at once.
    return paths.stream()
        .filter(path -> !from114 || !under(LIVE_FROM_1_14, path))
        .anyMatch(
            path -> under(READ_AT_BOOT, path) || (path.startsWith("/") && !under(LIVE, path)));
  }

  public static List<String> fixedAmong(List<String> paths) {
    return paths.stream().filter(path -> under(FIXED, path) || KEPT.contains(path)).toList();
  }

  /** Whether only the installer reads them, so that nothing running can be affected. */
  public static boolean inert(List<String> paths) {
    return !paths.isEmpty()
        && paths.stream()
            .allMatch(path -> under(List.of("/machine/install", "UnattendedInstallConfig"), path));
  }

  public static String describe(List<String> paths) {
    return Excerpts.list(paths, SHOWN);
  }

  private static boolean under(List<String> roots, String path) {
    return roots.stream().anyMatch(root -> (path + "/").startsWith(root + "/"));
  }
}
