package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Report;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.Optional;

/** What a pool's requests mean for a host: its cleaning, its power and what becomes of it. */
final class Care {
  private Care() {}

  static boolean wantsNewImage(Claim claim, BareMetalHost host) {
    return claim.spec().requests().reimages() > host.marks().reimages();
  }

  /** Metal3 drops a request to reboot a host that is not provisioned. */
  static boolean wantsPowerCycle(Claim claim, BareMetalHost host) {
    return claim.spec().requests().powerCycles() > host.marks().powerCycles()
        && host.state().equals(BareMetalHost.PROVISIONED);
  }

  /** The last one counts once the host has been off and is on again. */
  static int powerCyclesDone(BareMetalHost host) {
    int told = host.marks().powerCycles();
    return host.rebooting() || !host.poweredOn() ? Math.max(0, told - 1) : told;
  }

  /** Why writing the claim's image could cost the host a disk that it must keep, if so. */
  static Optional<String> risk(Claim claim, BareMetalHost host) {
    HostPolicy care = claim.spec().care();
    return care.risk(claim.spec().image()).or(() -> care.risk(host.hardware().disks()));
  }

  static Report refusal(BareMetalHost host, String risk) {
    return Report.waiting(
        "Blocked",
        "DiskAtRisk",
        "Host " + host.name() + " is not imaged, since it " + risk,
        "Mend the pool's disks, or the host's rootDeviceHints. See: slipway describe host "
            + host.name());
  }

  /** Off while there are disks to keep, and else as the host's owner had it. */
  static String cleaningWhileHeld(HostPolicy care, BareMetalHost host) {
    if (care.keepsDisks()) {
      return HostStatus.NO_CLEANING;
    }
    String before = host.marks().cleaningBefore();
    return before.isEmpty() ? host.cleaningMode() : before;
  }

  /** Metal3 cleans only as it takes an image off, so no other host can have its disks erased. */
  static String cleaningToFree(HostPolicy care, BareMetalHost host) {
    return care.keepsDisks() && care.eraseDisks() && host.state().equals(BareMetalHost.PROVISIONED)
        ? HostStatus.METADATA_CLEANING
        : cleaningWhileHeld(care, host);
  }

  /**
   * A member on a dead host would never be gone. Only one whose disks must be erased waits for
   * Metal3 through an error.
   */
  static Optional<String> whyNotAwaited(Claim claim, BareMetalHost host) {
    HostPolicy care = claim.spec().requests().care();
    return Optional.ofNullable(host.error())
        .filter(
            error ->
                care != null && !care.eraseDisks() && !host.state().equals(BareMetalHost.AVAILABLE))
        .map(error -> "Metal3 could not free it of " + claim.key().name() + ": " + error);
  }

  /** Why selectors are to pass over the host once it is freed, if so. */
  static Optional<String> whySetAside(Claim claim, BareMetalHost host) {
    HostPolicy care = claim.spec().care();
    if (!care.keepsDisks() || (care.eraseDisks() && host.cleans())) {
      return Optional.ofNullable(care.setAside()).or(() -> whyNotAwaited(claim, host));
    }
    return Optional.of(
        "it holds the data of %s on %s%s"
            .formatted(
                claim.key().name(),
                String.join(", ", care.disks()),
                care.eraseDisks()
                    ? ", which could not be erased while the host had no image"
                    : ""));
  }
}
