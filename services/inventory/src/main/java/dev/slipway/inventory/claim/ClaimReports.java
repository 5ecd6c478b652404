package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Report;
import dev.slipway.inventory.InventoryReason;
import dev.slipway.inventory.address.AddressAllocator;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostSelector;
import java.time.Duration;
import java.util.Optional;

/** Builds the report of a claim from the state of its host. */
final class ClaimReports {
  static final String PHASE = "Provisioning";

  /** Nothing wakes a claim when another Machine's own address becomes free. */
  private static final Duration ADDRESS_RETRY = Duration.ofSeconds(15);

  private ClaimReports() {}

  static Report report(HostClaim claim, HostBinding binding, Metal3Host host) {
    String phase = host.isIn(Metal3Host.PROVISIONED) ? "Provisioned" : PHASE;
    return obstacle(claim, binding, host)
        .map(
            obstacle -> Report.waiting(hasFailed(host, obstacle) ? Status.FAILED : phase, obstacle))
        .orElseGet(() -> Report.ready(phase, "Host " + host.name() + " is provisioned"))
        .withDetails(status(claim, host));
  }

  /** Whether the host was provisioned, and that no longer holds or helps. */
  private static boolean hasFailed(Metal3Host host, Obstacle obstacle) {
    return obstacle.is(InventoryReason.HOST_DEPROVISIONED)
        || (obstacle.is(InventoryReason.HOST_ERROR) && host.isIn(Metal3Host.PROVISIONED));
  }

  static Report deprovisioning(String phase, HostClaim claim, Metal3Host host) {
    String action = host.cleans() ? "clean" : "take the image off";
    Obstacle waiting =
        InventoryReason.DEPROVISIONING.because(
            "Waiting for Metal3 to " + action + " host " + host.name(),
            host.ref().namespace(),
            host.name());
    Obstacle obstacle = host.paused() ? paused(host) : waiting;
    if (host.error() != null) {
      obstacle = hostError(host, "reports " + host.error()).withAdvice(waiting.advice());
    }
    return Report.waiting(phase, obstacle).withDetails(status(claim, host));
  }

  static Report diskAtRisk(Metal3Host host, String risk) {
    return Report.waiting("Blocked", risk(host, risk));
  }

  private static Obstacle risk(Metal3Host host, String risk) {
    return InventoryReason.DISK_AT_RISK.because(
        "Host " + host.name() + " is not imaged, since it " + risk,
        host.name(),
        host.ref().namespace());
  }

  static HostClaimStatus status(HostClaim claim, Metal3Host host) {
    return new HostClaimStatus(
        host.ref(),
        host.hardware().addresses(),
        host.isIn(Metal3Host.PROVISIONED),
        host.imaging(),
        host.annotations().reimages(),
        ProvisioningRules.powerCyclesDone(host),
        ProvisioningRules.diskRisk(claim, host).orElse(null),
        !host.poweredOn(),
        null);
  }

  /** Adds the network to a report that has details, and says if the claim waits for it. */
  static Report withNetwork(
      Report report, HostClaim claim, Metal3Host host, AddressAllocator.Allocation allocation) {
    if (!(report.details() instanceof HostClaimStatus status)) {
      return report;
    }
    HostClaimStatus details = status.withNetwork(allocation.assignment());
    if (allocation.refusal().isPresent()) {
      return Report.waiting(report.phase(), allocation.refusal().get())
          .withDetails(details)
          .recheckAfter(ADDRESS_RETRY);
    }
    boolean waits =
        !host.hasImage()
            && host.isIn(Metal3Host.AVAILABLE)
            && host.error() == null
            && !allocation.isConfiguredIn(claim.spec());
    Obstacle reserved =
        InventoryReason.WAITING_FOR_CONFIG.because(
            "Host "
                + host.name()
                + " is reserved, and waits for a config with its NICs and addresses",
            claim.key().name());
    return (waits ? Report.waiting(PHASE, reserved) : report).withDetails(details);
  }

  private static Optional<Obstacle> obstacle(
      HostClaim claim, HostBinding binding, Metal3Host host) {
    String name = "Host " + host.name();
    boolean wasProvisioned = binding.stage() == HostBinding.Stage.PROVISIONED;
    if (host.error() != null) {
      return Optional.of(hostError(host, "reports " + host.error()));
    }
    if (host.cleaningAfterFailure() && !wasProvisioned) {
      return Optional.of(hostError(host, "failed to write it, and cleans it for another try"));
    }
    if (wasProvisioned && !host.isIn(Metal3Host.PROVISIONED)) {
      return Optional.of(
          InventoryReason.HOST_DEPROVISIONED.because(
              "%s was provisioned, and is now %s by no request of Slipway's"
                  .formatted(name, host.stateInWords())));
    }
    Optional<String> risk = ProvisioningRules.diskRisk(claim, host);
    if (!host.hasImage() && risk.isPresent()) {
      return Optional.of(risk(host, risk.get()));
    }
    if (!claim.imaging().equals(host.imaging())) {
      return Optional.of(
          InventoryReason.CHANGE_NOT_SUPPORTED.because(
              name
                  + " is written with another image or config than is now asked for, and only a pool has a host imaged again"));
    }
    HostSelector selector = claim.spec().hostSelector();
    if (selector != null
        && !selector.equals(binding.selector())
        && HostMatcher.selectorMismatch(selector, host).isPresent()) {
      return Optional.of(
          InventoryReason.CHANGE_NOT_SUPPORTED.because(
              name
                  + " does not fit the changed hostSelector, and a Machine never moves to another host"));
    }
    if (!host.hardware().limits().admits(claim.spec().rootDisk(), host.hardware().disks())) {
      return Optional.of(
          InventoryReason.CHANGE_NOT_SUPPORTED.because(
              name
                  + " has its image on a disk that does not fit rootDisk, and an image never moves to another disk"));
    }
    if (host.isIn(Metal3Host.PROVISIONED)) {
      return Optional.empty();
    }
    String writing = "Waiting for Metal3 to write the image to host " + host.name();
    return Optional.of(
        host.paused()
            ? paused(host)
            : InventoryReason.PROVISIONING.because(writing, host.ref().namespace(), host.name()));
  }

  private static Obstacle hostError(Metal3Host host, String what) {
    Obstacle error =
        InventoryReason.HOST_ERROR.because(
            "Host " + host.name() + ": Metal3 " + what, host.ref().namespace(), host.name());
    return host.isIn(Metal3Host.PROVISIONED)
        ? error.withAdvice(
            "It has its image, so check its power and its BMC. In the management cluster, see: kubectl describe baremetalhost -n %s %s"
                .formatted(host.ref().namespace(), host.name()))
        : error;
  }

  private static Obstacle paused(Metal3Host host) {
    return InventoryReason.HOST_PAUSED.because(
        "Host " + host.name() + " is paused or detached, so Metal3 does not act on it");
  }
}
