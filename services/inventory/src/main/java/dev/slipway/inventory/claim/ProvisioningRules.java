package dev.slipway.inventory.claim;

import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.Optional;

/** Decides when a claim's host is written, cleaned, power-cycled or set aside. */
final class ProvisioningRules {
  /**
   * Each attempt erases a host's disks. When several hosts fail, the image is probably at fault.
   */
  private static final int MAX_HOSTS_GIVEN_UP = 2;

  private ProvisioningRules() {}

  /** Whether the claim may set its failed host aside, provided that another host fits. */
  static boolean mayGiveUpHost(HostClaim claim, HostBinding binding, Metal3Host host) {
    return (host.error() != null || host.cleaningAfterFailure())
        && claim.spec().hostSelector() != null
        && claim.spec().requests().reimages() == 0
        && !claim.spec().care().keepsDisks()
        && binding.stage() != HostBinding.Stage.PROVISIONED
        && binding.hostsGivenUp() < MAX_HOSTS_GIVEN_UP
        && !host.paused();
  }

  /** Whether the claim's changed image or config can still be given to the host. */
  static boolean mayRewrite(HostClaim claim, HostBinding binding, Metal3Host host) {
    return !claim.imaging().equals(host.imaging())
        && binding.stage() != HostBinding.Stage.PROVISIONED
        && nothingWritten(host)
        && diskRisk(claim, host).isEmpty();
  }

  static boolean wantsNewImage(HostClaim claim, Metal3Host host) {
    return claim.spec().requests().reimages() > host.annotations().reimages();
  }

  /** Metal3 drops a request to reboot a host that is not provisioned. */
  static boolean wantsPowerCycle(HostClaim claim, Metal3Host host) {
    return claim.spec().requests().powerCycles() > host.annotations().powerCycles()
        && host.isIn(Metal3Host.PROVISIONED);
  }

  /** The last requested power cycle counts only once the host has been off and is on again. */
  static int powerCyclesDone(Metal3Host host) {
    int requested = host.annotations().powerCycles();
    return host.rebooting() || !host.poweredOn() ? Math.max(0, requested - 1) : requested;
  }

  /** Why writing the claim's image could destroy a disk that must be kept; empty if it is safe. */
  static Optional<String> diskRisk(HostClaim claim, Metal3Host host) {
    HostPolicy policy = claim.spec().care();
    Metal3Host.Hardware hardware = host.hardware();
    return policy
        .risk(claim.spec().image())
        .or(() -> hardware.limits().risk(claim.spec().rootDisk(), hardware.disks(), policy));
  }

  /** Cleaning is off while there are disks to keep. Otherwise it is as the host's owner set it. */
  static String cleaningWhileHeld(HostPolicy policy, Metal3Host host) {
    if (policy.keepsDisks()) {
      return HostStatus.NO_CLEANING;
    }
    String before = host.annotations().cleaningBefore();
    return before.isEmpty() ? host.cleaningMode() : before;
  }

  /**
   * The cleaning mode for a release. Metal3 cleans only while it deprovisions, so only a
   * provisioned host can have its disks erased.
   */
  static String cleaningForRelease(HostPolicy policy, Metal3Host host) {
    return policy.keepsDisks() && policy.eraseDisks() && host.isIn(Metal3Host.PROVISIONED)
        ? HostStatus.METADATA_CLEANING
        : cleaningWhileHeld(policy, host);
  }

  /**
   * Why a release does not wait for Metal3 to deprovision the host; empty if it waits. A pool
   * member on a dead host could otherwise never be deleted. One whose disks must be erased always
   * waits.
   */
  static Optional<String> whySkipDeprovisioning(HostClaim claim, Metal3Host host) {
    HostPolicy policy = claim.spec().requests().care();
    return Optional.ofNullable(host.error())
        .filter(error -> policy != null && !policy.eraseDisks() && !host.isIn(Metal3Host.AVAILABLE))
        .map(error -> "Metal3 could not free it of " + claim.key().name() + ": " + error);
  }

  /** Why selectors must skip the host after its release; empty if they may take it. */
  static Optional<String> whySetAside(HostClaim claim, Metal3Host host) {
    HostPolicy policy = claim.spec().care();
    if (!policy.keepsDisks() || (policy.eraseDisks() && host.cleans())) {
      return Optional.ofNullable(policy.setAside()).or(() -> whySkipDeprovisioning(claim, host));
    }
    return Optional.of(
        "it holds the data of %s on %s%s"
            .formatted(
                claim.key().name(),
                String.join(", ", policy.disks()),
                policy.eraseDisks()
                    ? ", which could not be erased while the host had no image"
                    : ""));
  }

  // Once Metal3 is writing, it has read the config, and the host may boot at any moment.
  private static boolean nothingWritten(Metal3Host host) {
    return switch (host.state()) {
      case Metal3Host.AVAILABLE, Metal3Host.DEPROVISIONING -> true;
      case Metal3Host.PROVISIONING ->
          host.error() != null && host.error().type().equals("provisioning error");
      default -> false;
    };
  }
}
