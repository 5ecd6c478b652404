package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Report;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostSelector;

/** What to do with a host that a claim holds. Nothing here ever writes a host for a second time. */
final class Provisioning {
  static final String PHASE = "Provisioning";
  private static final String PROVISIONED = "Provisioned";

  /** Each try erases a host's disks, and when several fail, the image is the likelier fault. */
  private static final int MOST_HOSTS_GIVEN_UP = 2;

  private Provisioning() {}

  /** Whether the claim may set its host aside, given that another fits. */
  static boolean mayGiveUp(Claim claim, Binding binding, BareMetalHost host) {
    // Metal3 clears the error as soon as it begins to clean up after it.
    boolean failed =
        host.error() != null
            || (host.failures() > 0 && host.state().equals(BareMetalHost.DEPROVISIONING));
    return failed
        && claim.spec().hostSelector() != null
        && claim.spec().requests().reimages() == 0
        && !claim.spec().care().keepsDisks()
        && binding.stage() != Binding.Stage.PROVISIONED
        && binding.hostsGivenUp() < MOST_HOSTS_GIVEN_UP
        && !host.paused();
  }

  /** Whether Metal3 is to be told what the claim asks for now. */
  static boolean mayRewrite(Claim claim, Binding binding, BareMetalHost host) {
    return !claim.imaging().equals(host.imaging())
        && binding.stage() != Binding.Stage.PROVISIONED
        && nothingWritten(host)
        && Care.risk(claim, host).isEmpty();
  }

  static Report report(Claim claim, Binding binding, BareMetalHost host) {
    String name = "Host " + host.name();
    String look =
        "See: kubectl describe baremetalhost -n " + host.ref().namespace() + " " + host.name();
    boolean provisioned = host.state().equals(BareMetalHost.PROVISIONED);
    String phase = provisioned ? PROVISIONED : PHASE;
    if (host.error() != null) {
      return Report.waiting(
          phase,
          "HostError",
          name + ": Metal3 reports " + host.error(),
          "Check the image's URL and checksum, and the host's BMC. " + look);
    }
    if (host.failures() > 0
        && host.state().equals(BareMetalHost.DEPROVISIONING)
        && binding.stage() != Binding.Stage.PROVISIONED) {
      return Report.waiting(
          phase,
          "HostError",
          name + ": Metal3 failed to write it, and cleans it for another try",
          "Check the image's URL and checksum, and the host's BMC. " + look);
    }
    if (binding.stage() == Binding.Stage.PROVISIONED && !provisioned) {
      return Report.waiting(
          phase,
          "HostDeprovisioned",
          name
              + " was provisioned, and is now "
              + host.stateInWords()
              + " by no request of Slipway's",
          "Delete the Machine and apply it again.");
    }
    if (!claim.imaging().equals(host.imaging())) {
      return Report.waiting(
          phase,
          "ChangeNotSupported",
          name
              + " is written with another image or config than is now asked for, and only a pool has a host imaged again",
          "Revert the change, or delete the Machine and apply it again.");
    }
    HostSelector selector = claim.spec().hostSelector();
    if (selector != null
        && !selector.equals(binding.selector())
        && Selection.unsuited(selector, host).isPresent()) {
      return Report.waiting(
          phase,
          "ChangeNotSupported",
          name
              + " does not fit the changed hostSelector, and a Machine never moves to another host",
          "Revert the change, or delete the Machine and apply it again.");
    }
    if (provisioned) {
      return Report.ready(phase, name + " is provisioned");
    }
    return host.paused()
        ? paused(phase, host)
        : Report.waiting(
            phase,
            "Provisioning",
            "Waiting for Metal3 to write the image to host " + host.name(),
            look);
  }

  private static Report paused(String phase, BareMetalHost host) {
    return Report.waiting(
        phase,
        "HostPaused",
        "Host " + host.name() + " is paused or detached, so Metal3 does not act on it",
        "Remove its baremetalhost.metal3.io/paused or /detached annotation.");
  }

  static Report deprovisioning(String phase, Claim claim, BareMetalHost host) {
    String look = "See: slipway describe host -n " + host.ref().namespace() + " " + host.name();
    Report report;
    if (host.error() != null) {
      report =
          Report.waiting(
              phase, "HostError", "Host " + host.name() + ": Metal3 reports " + host.error(), look);
    } else if (host.paused()) {
      report = paused(phase, host);
    } else {
      report =
          Report.waiting(
              phase,
              "Deprovisioning",
              "Waiting for Metal3 to "
                  + (host.cleans() ? "clean" : "take the image off")
                  + " host "
                  + host.name(),
              look);
    }
    return report.withDetails(status(claim, host));
  }

  static HostClaimStatus status(Claim claim, BareMetalHost host) {
    return new HostClaimStatus(
        host.ref(),
        host.hardware().addresses(),
        host.state().equals(BareMetalHost.PROVISIONED),
        host.imaging(),
        host.marks().reimages(),
        Care.powerCyclesDone(host),
        Care.risk(claim, host).orElse(null),
        !host.poweredOn());
  }

  // While Metal3 writes, it has read the config already, and the host may boot at any moment.
  private static boolean nothingWritten(BareMetalHost host) {
    return switch (host.state()) {
      case BareMetalHost.AVAILABLE, BareMetalHost.DEPROVISIONING -> true;
      case BareMetalHost.PROVISIONING ->
          host.error() != null && host.error().type().equals("provisioning error");
      default -> false;
    };
  }
}
