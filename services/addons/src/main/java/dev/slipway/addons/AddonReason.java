package dev.slipway.addons;

import dev.slipway.model.ConditionReason;

/** The reasons that an AddonSet gives in its conditions, and for each of its releases and steps. */
public enum AddonReason implements ConditionReason {
  // Order and ownership
  WAITING_FOR_DEPENDENCY("It starts by itself after that."),
  DEGRADED("It was ready. Look at that Pod with kubectl describe and kubectl logs."),
  DEPENDENCY_FAILED("See to that first."),
  QUEUED("It starts by itself."),
  RELEASE_CLAIMED("Take it out of one of the two sets."),
  NAME_TAKEN("Choose another name, or uninstall that release."),
  CHART_CHANGED(
      "Set chart back, or give the release another name. The old one is then uninstalled after approval."),
  AWAITING_APPROVAL("To {VERB} it, run `slipway approve addonset {NAME}`."),

  // Inputs
  VALUES_UNAVAILABLE(
      "Apply the Secret that valuesFrom or substitute names, or give the variable a value."),
  CREDENTIALS_UNAVAILABLE("Apply the Secret that credentialsSecretRef names."),
  SECRET_UNAVAILABLE("Apply the Secret that the spec names."),
  DOWNLOADING("If this lasts, check that the service can reach {REPOSITORY}."),
  CHART_UNAVAILABLE("Check the release's repository, chart, version and credentialsSecretRef."),
  RENDERING("Nothing; helm starts next."),

  // Helm
  INSTALLING(AddonReason.HOOKS),
  UPGRADING(AddonReason.HOOKS),
  ROLLING_BACK(AddonReason.HOOKS),
  UNINSTALLING(AddonReason.HOOKS),
  OPERATION_IN_PROGRESS(
      "It is left to finish. If it has not by {TIME}, Slipway recovers the release."),
  HELM_FAILED(
      "Mend what the error names. Slipway keeps trying; to try now, run `slipway sync addonset {NAME}`."),
  RECORD_UNREADABLE("Restore that Secret, or delete it."),
  STORED_VERSION_DROPPED(
      "Migrate its objects, and take that version out of the CRD's status.storedVersions."),

  // Objects in the cluster
  WAITING_FOR_OBJECTS(
      "Look at it with `kubectl describe`. Slipway goes on as soon as that is healthy."),
  WAITING_FOR_DELETION("Look at its finalizers. Slipway goes on as soon as it is gone."),
  TIMED_OUT("Look at it with `kubectl describe`. Slipway goes on as soon as that is healthy."),
  BEING_DELETED("It is made anew once it has gone. If this lasts, look at its finalizers."),
  REQUEST_REFUSED(
      "Check the cluster, and what the user of its kubeconfig may do. Slipway keeps trying."),

  // A release that is ready, with a caveat in its message
  DRIFT_NOT_HEALED(""),
  DRIFT_CONTESTED(""),
  VALUES_MADE_ANEW(""),
  CHANGE_LEFT_OUT(""),

  // Presets
  POD_SUBNETS_UNKNOWN("Set spec.calico.podSubnets."),
  BASE_PATH_READ_ONLY("Set spec.openebs.basePath to a folder under /var."),
  SCANNING_HOST_KEY(
      "Check the URL, or give the server's keys in spec.argocd.gitRepository.knownHosts."),
  HOST_KEY_UNAVAILABLE(
      "Check the URL, or give the server's keys in spec.argocd.gitRepository.knownHosts. Slipway keeps trying."),
  HOST_KEY_CHANGED(
      "Ask the server's owner. If the change is meant, put the new keys in spec.argocd.gitRepository.knownHosts."),

  // The conditions DefaultCniAbsent and BasePathMounted, whose messages say what to do
  NO_FLANNEL(""),
  FLANNEL_RUNS(""),
  MOUNTED(""),
  NO_KUBELET_MOUNT("");

  private static final String HOOKS =
      "Helm waits for the chart's hooks. If this lasts, look at the Jobs in the namespace {NAMESPACE}.";

  private final String advice;

  AddonReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
