package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.InventoryReason;
import dev.slipway.inventory.address.AddressAllocator;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.network.NetworkRequest;
import java.util.Optional;

/**
 * Moves a claim one step towards a provisioned host, or towards releasing it. It is thread-safe.
 */
public final class HostBinder {
  private final Metal3Client metal3;
  private final ConfigDrives drives;
  private final HostFinder finder;
  private final AddressAllocator addresses;

  public HostBinder(ManagementCluster management, HostCache cache) {
    this.metal3 = new Metal3Client(management);
    this.drives = new ConfigDrives(management);
    this.finder = new HostFinder(cache, metal3);
    this.addresses = new AddressAllocator(management, cache);
  }

  /** Finds, takes and provisions a host. The report has details only while the claim holds one. */
  public Report bind(Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
    HostWriter writer = new HostWriter(metal3, drives, HostClaim.of(run), run);
    ReservedHosts reserved = new ReservedHosts(run);
    HostFinder.Found found = finder.find(writer.claim(), run.progress(), reserved);
    if (found instanceof HostFinder.None none) {
      return none.report();
    }
    if (found instanceof HostFinder.Free free) {
      String name = free.host().name();
      return reserved
          .existingOn(free.host())
          .map(
              machine ->
                  InventoryReason.HOST_NOT_AVAILABLE.because(
                      "Host " + name + " has the address of the existing Machine " + machine.name(),
                      name,
                      free.host().ref().namespace()))
          .map(why -> Report.waiting(Status.PENDING, why))
          .orElseGet(() -> take(writer, free.host()));
    }
    Metal3Host host = ((HostFinder.Held) found).host();
    NetworkRequest network = run.spec().network();
    return network == null
        ? maintain(writer, host, true)
        : maintainWithNetwork(writer, network, host);
  }

  /** Deprovisions and releases the host of a claim that is being deleted. */
  public Report free(Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
    HostClaim claim = HostClaim.of(run);
    HostWriter writer = new HostWriter(metal3, drives, claim, run);
    Metal3Host host = finder.held(claim, run.progress()).orElse(null);
    if (host != null) {
      run.noteProgress(bindingTo(host, writer).advancedTo(host));
      HostPolicy policy = claim.spec().care();
      boolean abandoned = !policy.keepsDisks() && policy.setAside() != null;
      if (!abandoned && host.hasImage()) {
        return writer
            .deprovision(host, ProvisioningRules.cleaningForRelease(policy, host))
            .map(written -> ClaimReports.deprovisioning(Status.DELETING, claim, written))
            .orElseGet(() -> lostRace(Status.DELETING, host));
      }
      if (!abandoned
          && !host.isIn(Metal3Host.AVAILABLE)
          && ProvisioningRules.whySkipDeprovisioning(claim, host).isEmpty()) {
        return ClaimReports.deprovisioning(Status.DELETING, claim, host);
      }
      Optional<Metal3Host> freed =
          ProvisioningRules.whySetAside(claim, host)
              .map(why -> writer.setAside(host, why, null))
              .orElseGet(() -> writer.release(host));
      if (freed.isEmpty()) {
        return lostRace(Status.DELETING, host);
      }
    }
    run.progress().ifPresent(binding -> writer.deleteDrive(binding.host()));
    if (claim.spec().network() != null) {
      addresses.release(claim.key(), claim.uid());
    }
    return Report.deleted();
  }

  private Report take(HostWriter writer, Metal3Host host) {
    NetworkRequest network = writer.claim().spec().network();
    try {
      Optional<Obstacle> refusal =
          network == null ? Optional.empty() : addresses.refusal(writer.run(), network, host);
      if (refusal.isPresent()) {
        finder.withdrawOffer(host);
        return Report.waiting(Status.PENDING, refusal.get());
      }
      // Delete the Secret of an earlier attempt first, while the progress still says where it is.
      writer
          .run()
          .progress()
          .map(HostBinding::host)
          .filter(earlier -> !earlier.namespace().equals(host.ref().namespace()))
          .ifPresent(writer::deleteDrive);
      HostBinding intent = intentFor(host, writer);
      writer.run().recordIntent(intent);
      Optional<Report> taken =
          network == null
              ? writer.provision(host).map(bound -> report(writer, intent, bound))
              : writer
                  .reserve(host)
                  .map(reserved -> maintainWithNetwork(writer, network, reserved));
      return taken.orElseGet(() -> lostRace(Status.PENDING, host));
    } catch (RuntimeException e) {
      finder.withdrawOffer(host);
      throw e;
    }
  }

  private Report maintainWithNetwork(HostWriter writer, NetworkRequest network, Metal3Host found) {
    HostClaim claim = writer.claim();
    Metal3Host held = claim.holds(found) ? found : writer.adopt(found).orElse(null);
    if (held == null) {
      return lostRace(ClaimReports.PHASE, found);
    }
    AddressAllocator.Allocation allocation = addresses.allocate(writer.run(), network, held);
    boolean configured = allocation.isConfiguredIn(claim.spec());
    return writer
        .recordAddresses(held, allocation.annotation())
        .map(
            host ->
                ClaimReports.withNetwork(
                    maintain(writer, host, configured), claim, host, allocation))
        .orElseGet(() -> lostRace(ClaimReports.PHASE, held));
  }

  /** {@code configured}: the claim's config suits this host, which may therefore be imaged. */
  private Report maintain(HostWriter writer, Metal3Host host, boolean configured) {
    HostClaim claim = writer.claim();
    HostBinding binding = bindingTo(host, writer);
    Optional<Metal3Host> now = Optional.of(host);
    String cleaning = ProvisioningRules.cleaningWhileHeld(claim.spec().care(), host);
    if (!claim.holds(host)) {
      now = writer.adopt(host);
    } else if (ProvisioningRules.wantsNewImage(claim, host)) {
      return reimage(writer, binding, host, configured);
    } else if (!cleaning.equals(host.cleaningMode())) {
      now = writer.setCleaning(host, cleaning);
    } else if (ProvisioningRules.wantsPowerCycle(claim, host)) {
      now = writer.powerCycle(host);
    } else if (configured && ProvisioningRules.mayRewrite(claim, binding.advancedTo(host), host)) {
      now = writer.provision(host);
    } else if (ProvisioningRules.mayGiveUpHost(claim, binding.advancedTo(host), host)
        && finder.anotherFits(claim, new ReservedHosts(writer.run()))) {
      return giveUp(writer, binding, host);
    } else if (configured && writer.run().syncRequested()) {
      writer.confirm(host);
    }
    return now.map(held -> report(writer, binding, held))
        .orElseGet(() -> lostRace(ClaimReports.PHASE, host));
  }

  /**
   * Deprovisions first, because Metal3 rewrites nothing if only the config changed and the image
   * URL did not.
   */
  private static Report reimage(
      HostWriter writer, HostBinding binding, Metal3Host host, boolean configured) {
    HostClaim claim = writer.claim();
    Optional<String> risk = ProvisioningRules.diskRisk(claim, host);
    if (risk.isPresent()) {
      return ClaimReports.diskAtRisk(host, risk.get())
          .withDetails(ClaimReports.status(claim, host));
    }
    HostBinding reopened = binding.withStage(HostBinding.Stage.BOUND);
    writer.run().recordIntent(reopened);
    if (configured && !host.hasImage() && host.isIn(Metal3Host.AVAILABLE)) {
      return writer
          .provision(host)
          .map(written -> report(writer, reopened, written))
          .orElseGet(() -> lostRace(ClaimReports.PHASE, host));
    }
    Optional<Metal3Host> now =
        host.hasImage()
            ? writer.deprovision(
                host, ProvisioningRules.cleaningWhileHeld(claim.spec().care(), host))
            : Optional.of(host);
    return now.map(held -> ClaimReports.deprovisioning(ClaimReports.PHASE, claim, held))
        .orElseGet(() -> lostRace(ClaimReports.PHASE, host));
  }

  private static Report giveUp(HostWriter writer, HostBinding binding, Metal3Host host) {
    writer.run().recordIntent(binding.givenUp());
    String failure = host.error() == null ? "provisioning error" : host.error().toString();
    if (writer.setAside(host, failure, writer.claim().spec().image()).isEmpty()) {
      writer.run().noteProgress(binding);
      return lostRace(ClaimReports.PHASE, host);
    }
    return Report.retrying(
        Status.PENDING,
        InventoryReason.HOST_SET_ASIDE
            .because("Host " + host.name() + " failed, and has been set aside")
            .withAdvice("Nothing: Slipway takes another."));
  }

  private static Report report(HostWriter writer, HostBinding binding, Metal3Host host) {
    HostBinding now = binding.advancedTo(host);
    writer.run().noteProgress(now);
    return ClaimReports.report(writer.claim(), now, host);
  }

  private static HostBinding bindingTo(Metal3Host host, HostWriter writer) {
    return writer
        .run()
        .progress()
        .filter(recorded -> recorded.host().equals(host.ref()))
        .orElseGet(() -> intentFor(host, writer));
  }

  private static HostBinding intentFor(Metal3Host host, HostWriter writer) {
    return new HostBinding(
        host.ref(),
        host.resourceVersion(),
        writer.claim().spec().hostSelector(),
        HostBinding.Stage.INTENDED,
        writer.run().progress().map(HostBinding::hostsGivenUp).orElse(0));
  }

  private static Report lostRace(String phase, Metal3Host host) {
    return Report.retrying(
        phase,
        InventoryReason.HOST_CHANGED.because(
            "Host " + host.name() + " changed while it was being written to"));
  }
}
