package dev.slipway.inventory;

import dev.slipway.model.ConditionReason;

/** The reasons that a Host or a HostClaim gives for not being Ready. */
public enum InventoryReason implements ConditionReason {
  READING_HOSTS("If this lasts, check that the management cluster answers."),
  METAL3_NOT_INSTALLED("Install Metal3 there, or point Slipway at the cluster that has it."),
  MANAGEMENT_CLUSTER_UNAVAILABLE(
      "Check that the management cluster answers, and that Slipway may list and watch BareMetalHosts."),
  WAITING_FOR_METAL3(
      "In the management cluster, see: kubectl describe baremetalhost -n {NAMESPACE} {HOST}"),
  HOST_GONE("Nothing: this Host goes too."),
  HOST_ERROR(
      "Check the image's URL and checksum, and the host's BMC. In the management cluster, see: kubectl describe baremetalhost -n {NAMESPACE} {HOST}"),
  HOST_PAUSED("Remove its baremetalhost.metal3.io/paused or /detached annotation."),
  HOST_SET_ASIDE(
      "Mend it, then: kubectl annotate baremetalhost -n {NAMESPACE} {HOST} slipway.dev/set-aside-"),
  NO_HOST_FITS(
      "Add or free a host, or loosen hostSelector or rootDisk. See: slipway get hosts -n {NAMESPACE}"),
  HOST_NOT_FOUND(
      "Register it with Metal3, or check bareMetalHostRef against: slipway get hosts -n {NAMESPACE}"),
  HOST_IN_OTHER_NAMESPACE(
      "Its owner can open it; the Machine's config is then stored there. Run: kubectl annotate baremetalhost -n {HOST_NAMESPACE} {HOST} slipway.dev/open-to={NAMESPACE}"),
  HOST_NOT_AVAILABLE("See: slipway describe host {HOST} -n {NAMESPACE}"),
  HOST_CHANGED("Nothing: Slipway looks again."),
  DISK_AT_RISK(
      "Mend the pool's disks, or the host's rootDeviceHints. See: slipway describe host {HOST} -n {NAMESPACE}"),
  WAITING_FOR_CONFIG("If this lasts, see: slipway describe machine {MACHINE}"),
  PROVISIONING(
      "In the management cluster, see: kubectl describe baremetalhost -n {NAMESPACE} {HOST}"),
  DEPROVISIONING("See: slipway describe host -n {NAMESPACE} {HOST}"),
  CHANGE_NOT_SUPPORTED("Revert the change, or delete the Machine and apply it again."),
  HOST_DEPROVISIONED("Delete the Machine and apply it again."),
  HOST_LOST("Delete the Machine and apply it again. A claim never takes a second host.");

  private final String advice;

  InventoryReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
