package dev.slipway.addons.reconcile;

import dev.slipway.addons.AddonReason;
import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.TargetCluster;
import dev.slipway.addons.plan.DesiredAddons;
import dev.slipway.addons.plan.PresetFacts;
import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.kinds.addon.AddonSetSpec;

/**
 * Adds conditions for the Talos settings that a preset needs and cannot make itself. They do not
 * keep a set from being Ready.
 */
final class TalosChecks {
  private static final ObjectName FLANNEL =
      new ObjectName("apps/v1", "DaemonSet", "kube-system", "kube-flannel");

  private TalosChecks() {}

  static Report addTo(Report report, DesiredAddons desired, TargetCluster target) {
    AddonSetSpec spec = desired.spec();
    if (desired.metadata().deleting()) {
      return report;
    }
    Report checked = spec.calico() == null ? report : defaultCni(report, target);
    return spec.openebs() == null || !desired.facts().talos()
        ? checked
        : basePath(checked, spec.openebs().basePath(), desired.facts());
  }

  // Ask the cluster, because Talos leaves flannel running when the config drops it.
  private static Report defaultCni(Report report, TargetCluster target) {
    String type = "DefaultCniAbsent";
    try {
      target.watch(FLANNEL);
      return target.read(FLANNEL).isEmpty()
          ? report.withCondition(
              type, true, AddonReason.NO_FLANNEL.because("Talos' default CNI does not run"))
          : report.withCondition(
              type,
              false,
              AddonReason.FLANNEL_RUNS.because(
                  "The cluster still runs Talos' default CNI beside Calico. Set cluster.network.cni.name to none in the Cluster's controlPlaneConfig (if it began with Talos 1.14, delete the document KubeFlannelCNIConfig there), then delete the DaemonSet kube-system/kube-flannel."));
    } catch (ApiFailure e) {
      e.rethrowIfWholeCluster();
      return report.withCondition(
          type, false, AddonReason.REQUEST_REFUSED.because("It cannot be told: " + e.message()));
    }
  }

  private static Report basePath(Report report, String path, PresetFacts facts) {
    String type = "BasePathMounted";
    return facts.kubeletSees(path)
        ? report.withCondition(
            type, true, AddonReason.MOUNTED.because("The kubelets are given " + path))
        : report.withCondition(
            type,
            false,
            AddonReason.NO_KUBELET_MOUNT.because(
                "No patch of the Cluster gives "
                    + path
                    + " to the kubelets, so Pods cannot mount their volumes. Add it to machine.kubelet.extraMounts, as a bind mount with the options bind, rshared and rw."));
  }
}
