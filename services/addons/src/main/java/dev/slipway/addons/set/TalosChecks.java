package dev.slipway.addons.set;

import dev.slipway.addons.cluster.ObjectName;
import dev.slipway.addons.cluster.Target;
import dev.slipway.addons.plan.Ground;
import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.model.kinds.addon.AddonSetSpec;

/**
 * Conditions for what a preset needs of Talos and cannot supply. They do not keep a set from being
 * Ready.
 */
final class TalosChecks {
  private static final ObjectName FLANNEL =
      new ObjectName("apps/v1", "DaemonSet", "kube-system", "kube-flannel");

  private TalosChecks() {}

  static Report addTo(Report report, Assignment assignment, Target target) {
    AddonSetSpec spec = assignment.spec();
    if (assignment.metadata().deleting()) {
      return report;
    }
    Report checked = spec.calico() == null ? report : defaultCni(report, target);
    return spec.openebs() == null || !assignment.ground().talos()
        ? checked
        : basePath(checked, spec.openebs().basePath(), assignment.ground());
  }

  // The cluster is asked, not its config: Talos leaves flannel running when the config drops it.
  private static Report defaultCni(Report report, Target target) {
    String type = "DefaultCniAbsent";
    try {
      target.watch(FLANNEL);
      return target.read(FLANNEL).isEmpty()
          ? report.withCondition(type, true, "NoFlannel", "Talos' default CNI does not run")
          : report.withCondition(
              type,
              false,
              "FlannelRuns",
              "The cluster still runs Talos' default CNI beside Calico. Set cluster.network.cni.name to none in the Cluster's controlPlaneConfig, then delete the DaemonSet kube-system/kube-flannel.");
    } catch (ApiFailure e) {
      if (e.concernsWholeCluster()) {
        throw e;
      }
      return report.withCondition(
          type, false, "RequestRefused", "It cannot be told: " + e.message());
    }
  }

  private static Report basePath(Report report, String path, Ground ground) {
    String type = "BasePathMounted";
    return ground.kubeletSees(path)
        ? report.withCondition(type, true, "Mounted", "The kubelets are given " + path)
        : report.withCondition(
            type,
            false,
            "NoKubeletMount",
            "No patch of the Cluster gives "
                + path
                + " to the kubelets, so Pods cannot mount their volumes. Add it to machine.kubelet.extraMounts, as a bind mount with the options bind, rshared and rw.");
  }
}
