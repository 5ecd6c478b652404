package dev.slipway.talos.change;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.talos.status.MachineReason;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far apart versions may be. Each method is empty when all is well, or when a version is
 * unknown.
 */
public final class VersionSkew {
  private static final int KUBELET_LAG = 3;

  private VersionSkew() {}

  /** Talos' installer goes up by at most two minor releases, and down by one. */
  static Optional<Obstacle> ofTalos(@Nullable String running, String wanted) {
    int to = ReleaseVersion.of(wanted).orElseThrow().minor();
    return ReleaseVersion.of(running)
        .filter(from -> to - from.minor() > ReleaseVersion.TALOS_STEP || to - from.minor() < -1)
        .map(
            from ->
                MachineReason.UPGRADE_NOT_SUPPORTED.because(
                    "Talos cannot go from " + running + " to " + wanted + " in one step",
                    (from.minor() + (to > from.minor() ? ReleaseVersion.TALOS_STEP : -1))));
  }

  /**
   * Going back to the release that another control plane still runs ends an upgrade that failed.
   */
  static Optional<Obstacle> ofControlPlane(
      ReleaseVersion wanted, @Nullable String oldestControlPlane) {
    return ReleaseVersion.of(oldestControlPlane)
        .filter(
            from ->
                wanted.minor() < from.minor()
                    || wanted.minor() > from.minor() + ReleaseVersion.KUBERNETES_STEP)
        .map(
            from ->
                MachineReason.UPGRADE_NOT_SUPPORTED
                    .because(
                        "Kubernetes cannot go from "
                            + from
                            + " to "
                            + wanted
                            + ": it moves up one minor release at a time, and never down")
                    .withAdvice(
                        "Set kubernetesVersion to a v1."
                            + from.minor()
                            + " or v1."
                            + (from.minor() + 1)
                            + " release."));
  }

  static Optional<Obstacle> ofOldestKubelet(ReleaseVersion wanted, @Nullable String oldestKubelet) {
    return ReleaseVersion.of(oldestKubelet)
        .filter(kubelet -> wanted.minor() - kubelet.minor() > KUBELET_LAG)
        .map(
            kubelet ->
                "A kubelet runs %s, more than %s minor releases behind %s"
                    .formatted(kubelet, KUBELET_LAG, wanted))
        .map(MachineReason.UPGRADE_NOT_SUPPORTED::because)
        .map(why -> why.withAdvice("Bring that Machine up to date, or delete it."));
  }

  public static Optional<Obstacle> ofKubelet(
      ReleaseVersion wanted, @Nullable String oldestControlPlane) {
    return ReleaseVersion.of(oldestControlPlane)
        .filter(controlPlane -> wanted.minor() > controlPlane.minor())
        .map(
            controlPlane ->
                MachineReason.WAITING_FOR_CONTROL_PLANES.because(
                    "Its kubelet cannot run "
                        + wanted
                        + " while a control plane runs "
                        + controlPlane));
  }
}
