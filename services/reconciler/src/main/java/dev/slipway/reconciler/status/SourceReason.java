package dev.slipway.reconciler.status;

import dev.slipway.model.ConditionReason;

/** Why an Application's source gives no manifests, or not the newest ones. */
public enum SourceReason implements ConditionReason {
  FETCHING("If this lasts, check that server."),
  RENDERING("Renderings share the reconciler's cores. If this lasts, give it more."),
  SOURCE_STALE("Check that server. Slipway keeps asking, and heals to the last good revision."),
  SOURCE_UNAVAILABLE("Check the source's server and credentials."),
  SOURCE_TOO_LARGE("Split it into several Applications."),
  FILE_SOURCE_REFUSED("Serve the {WHAT} over https and change {FIELD}."),
  REVISION_NOT_FOUND("Set spec.source.git.revision to a branch, tag, commit or semver range."),
  PATH_NOT_FOUND("Check spec.source.git.path."),
  INVALID_SOURCE("Mend it in the source."),

  RENDER_FAILED("Mend the chart, or its values."),
  SUBSTITUTION_FAILED(
      "Check spec.substitute. The annotation kustomize.toolkit.fluxcd.io/substitute: disabled leaves an object as it is."),
  DECRYPTION_FAILED(
      "Check that sops decrypt works on it with the Secret's key, and edit it only with sops."),
  SECRET_MISSING("Apply the Application again, with the Secret's values."),
  WAITING_FOR_CLUSTER("Check that the cluster's API server answers.");

  private final String advice;

  SourceReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
