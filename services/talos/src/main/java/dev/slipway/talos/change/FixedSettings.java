package dev.slipway.talos.change;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.status.MachineReason;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The settings that are fixed when a cluster is created, whatever its spec says later.
 *
 * @param shape the Talos release whose defaults and documents its configs have
 * @param endpoint null until etcd is bootstrapped, as is the network
 */
public record FixedSettings(
    TalosRelease shape, @Nullable String endpoint, ClusterSpec.@Nullable Network network) {
  private static final Pattern VERSION_IN_URL =
      Pattern.compile("(?<![\\w.])v1\\.\\d{1,3}\\.\\d{1,3}");

  /**
   * The shape for a new cluster. A host must be able to read its config with the Talos that it is
   * imaged with.
   */
  public static TalosRelease firstShape(ClusterSpec spec) {
    TalosRelease wanted = TalosRelease.of(spec.talosVersion()).orElseThrow();
    return imagedVersion(spec)
        .flatMap(TalosRelease::of)
        .filter(imaged -> imaged.compareTo(wanted) < 0)
        .orElse(wanted);
  }

  /** Why no node of this cluster can follow the spec, if so. */
  public Optional<Obstacle> objection(ClusterSpec spec) {
    if (endpoint != null && !endpoint.equals(spec.controlPlaneEndpoint().url())) {
      return fixed(
          "controlPlaneEndpoint",
          "it is " + endpoint + ", which certificates and service account tokens name");
    }
    if (network != null && !network.equals(spec.clusterNetwork())) {
      return fixed(
          "clusterNetwork",
          "Pods and Services have their addresses and names from "
              + String.join(", ", network.podSubnets())
              + ", "
              + String.join(", ", network.serviceSubnets())
              + " and "
              + network.dnsDomain());
    }
    if (TalosRelease.of(spec.talosVersion()).orElseThrow().compareTo(shape) < 0) {
      return Optional.of(
          MachineReason.UPGRADE_NOT_SUPPORTED
              .because(
                  "Talos "
                      + spec.talosVersion()
                      + " is older than "
                      + shape.minor()
                      + ", whose shape this cluster's configs have")
              .withAdvice("Set talosVersion to " + shape.minor() + " or later."));
    }
    return Optional.empty();
  }

  /**
   * Why a host must not be imaged now, if so.
   *
   * @param controlPlanes the oldest Kubernetes that a control plane runs
   */
  public Optional<Obstacle> objectionToNewHost(
      ClusterSpec spec, MachineConfig config, @Nullable String controlPlanes) {
    if (spec.talosImage().leftOut()) {
      return Optional.of(
          MachineReason.IMAGE_REQUIRED.because("The Cluster names no image to write to a host"));
    }
    NodeConfig first = new NodeConfig(config.yaml());
    Optional<ReleaseVersion> kubelet = first.versionAt(NodeConfig.KUBELET);
    return objection(spec)
        .or(() -> imagedVersion(spec).flatMap(imaged -> unsuitable(imaged, first, spec)))
        .or(() -> kubelet.flatMap(version -> VersionSkew.ofKubelet(version, controlPlanes)));
  }

  private Optional<Obstacle> unsuitable(String imaged, NodeConfig config, ClusterSpec spec) {
    Optional<ReleaseVersion> kubelet = config.versionAt(NodeConfig.KUBELET);
    String message =
        "talosImage holds Talos %s, which cannot boot with this cluster's config and Kubernetes version"
            .formatted(imaged);
    return TalosRelease.of(imaged)
        .filter(
            release ->
                release.compareTo(shape) < 0
                    || config.objectionOf(release).isPresent()
                    || (kubelet.isPresent() && !release.runs(kubelet.get().toString())))
        .map(release -> MachineReason.IMAGE_NOT_SUITABLE.because(message, spec.talosVersion()));
  }

  /** The Talos version of the disk image. Before it boots, only its URL can tell. */
  public static Optional<String> imagedVersion(ClusterSpec spec) {
    return VERSION_IN_URL
        .matcher(spec.talosImage().url())
        .results()
        .map(found -> found.group())
        .reduce((earlier, later) -> later);
  }

  private static Optional<Obstacle> fixed(String field, String why) {
    return Optional.of(
        MachineReason.CHANGE_NOT_SUPPORTED
            .because("A running cluster cannot take another " + field + ": " + why)
            .withAdvice("Revert the change, or build a new Cluster. No node has been touched."));
  }
}
