package dev.slipway.common.kube;

import dev.slipway.model.ConditionReason;

/** Why a workload cluster cannot be called. */
public enum ClusterAccessReason implements ConditionReason {
  CLUSTER_NOT_FOUND("Apply it, or check spec.clusterRef."),
  NOT_A_TENANT(
      "Check spec.clusterRef, or ask the cluster's owners to list this namespace under spec.tenants."),
  OUTSIDE_TENANCY("Change the spec, or ask the cluster's owners to change spec.tenants."),
  SHARED_CLUSTER_UNAVAILABLE("Ask the cluster's owners. Its own status says why."),
  WAITING_FOR_CLUSTER("See what it waits for: slipway describe cluster {CLUSTER} -n {NAMESPACE}"),
  KUBECONFIG_MISSING("Apply the Secret with the cluster's kubeconfig."),
  KUBECONFIG_REFUSED("Apply the Secret with a mended kubeconfig."),
  CREDENTIALS_REFUSED("Apply the kubeconfig's Secret with valid credentials."),
  CLUSTER_UNREACHABLE("Check that its API server runs, and that Slipway can reach it.");

  private final String advice;

  ClusterAccessReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
