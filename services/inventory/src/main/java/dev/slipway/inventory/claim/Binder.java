package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.host.HostPolicy;
import java.util.Optional;
import java.util.function.Predicate;

/** Takes a claim one step towards a provisioned host, or towards freeing it. It is thread-safe. */
public final class Binder {
  private final Metal3 metal3;
  private final ConfigDrives drives;
  private final HostFinder finder;

  /** {@code named} tells the hosts that Machines ask for by name. */
  public Binder(ManagementCluster management, HostCache cache, Predicate<BareMetalHost> named) {
    this.metal3 = new Metal3(management);
    this.drives = new ConfigDrives(management);
    this.finder = new HostFinder(cache, metal3, named);
  }

  /** The report has details only while the claim holds a host. */
  public Report bind(Claim claim, Journal journal) {
    ClaimWrites writes = new ClaimWrites(metal3, drives, claim, journal);
    HostFinder.Found found = finder.find(claim, journal.binding());
    if (found instanceof HostFinder.None none) {
      return none.report();
    }
    return found instanceof HostFinder.Free free
        ? take(writes, free.host())
        : keep(writes, ((HostFinder.Held) found).host());
  }

  public Report free(Claim claim, Journal journal) {
    ClaimWrites writes = new ClaimWrites(metal3, drives, claim, journal);
    BareMetalHost host = finder.held(claim, journal.binding()).orElse(null);
    if (host != null) {
      journal.note(bindingTo(host, writes).seen(host));
      HostPolicy care = claim.spec().care();
      String abandoned = care.keepsDisks() ? null : care.setAside();
      if (abandoned == null && host.hasImage()) {
        return writes
            .deprovision(host, Care.cleaningToFree(care, host))
            .map(written -> Provisioning.deprovisioning(Status.DELETING, claim, written))
            .orElseGet(() -> lostRace(Status.DELETING, host));
      }
      if (abandoned == null
          && !host.state().equals(BareMetalHost.AVAILABLE)
          && Care.whyNotAwaited(claim, host).isEmpty()) {
        return Provisioning.deprovisioning(Status.DELETING, claim, host);
      }
      Optional<BareMetalHost> freed =
          Care.whySetAside(claim, host)
              .map(why -> writes.setAside(host, why, null))
              .orElseGet(() -> writes.release(host));
      if (freed.isEmpty()) {
        return lostRace(Status.DELETING, host);
      }
    }
    journal.binding().ifPresent(binding -> writes.deleteDrive(binding.host()));
    return Report.deleted();
  }

  private Report take(ClaimWrites writes, BareMetalHost host) {
    try {
      // While the journal still tells where an earlier try left its Secret.
      writes
          .journal()
          .binding()
          .map(Binding::host)
          .filter(earlier -> !earlier.namespace().equals(host.ref().namespace()))
          .ifPresent(writes::deleteDrive);
      Binding intent = intentFor(host, writes);
      writes.journal().commit(intent);
      return writes
          .provision(host)
          .map(bound -> report(writes, intent, bound))
          .orElseGet(() -> lostRace(Status.PENDING, host));
    } catch (RuntimeException e) {
      finder.withdrawOffer(host);
      throw e;
    }
  }

  private Report keep(ClaimWrites writes, BareMetalHost host) {
    Claim claim = writes.claim();
    Binding binding = bindingTo(host, writes);
    Optional<BareMetalHost> now = Optional.of(host);
    String cleaning = Care.cleaningWhileHeld(claim.spec().care(), host);
    if (!claim.holds(host)) {
      now = writes.adopt(host);
    } else if (Care.wantsNewImage(claim, host)) {
      return reimage(writes, binding, host);
    } else if (!cleaning.equals(host.cleaningMode())) {
      now = writes.setCleaning(host, cleaning);
    } else if (Care.wantsPowerCycle(claim, host)) {
      now = writes.powerCycle(host);
    } else if (Provisioning.mayRewrite(claim, binding.seen(host), host)) {
      now = writes.provision(host);
    } else if (Provisioning.mayGiveUp(claim, binding.seen(host), host)
        && finder.anotherFits(claim)) {
      return giveUp(writes, binding, host);
    } else if (writes.journal().syncRequested()) {
      writes.confirm(host);
    }
    return now.map(held -> report(writes, binding, held))
        .orElseGet(() -> lostRace(Provisioning.PHASE, host));
  }

  /**
   * The image is taken off first: Metal3 would write nothing for a new config under the same URL.
   */
  private static Report reimage(ClaimWrites writes, Binding binding, BareMetalHost host) {
    Claim claim = writes.claim();
    Optional<Report> refusal = Care.risk(claim, host).map(risk -> Care.refusal(host, risk));
    if (refusal.isPresent()) {
      return refusal.get().withDetails(Provisioning.status(claim, host));
    }
    Binding reopened = binding.reopened();
    writes.journal().commit(reopened);
    if (!host.hasImage() && host.state().equals(BareMetalHost.AVAILABLE)) {
      return writes
          .provision(host)
          .map(written -> report(writes, reopened, written))
          .orElseGet(() -> lostRace(Provisioning.PHASE, host));
    }
    Optional<BareMetalHost> now =
        host.hasImage()
            ? writes.deprovision(host, Care.cleaningWhileHeld(claim.spec().care(), host))
            : Optional.of(host);
    return now.map(held -> Provisioning.deprovisioning(Provisioning.PHASE, claim, held))
        .orElseGet(() -> lostRace(Provisioning.PHASE, host));
  }

  private static Report giveUp(ClaimWrites writes, Binding binding, BareMetalHost host) {
    writes.journal().commit(binding.givenUp());
    String failure = host.error() == null ? "provisioning error" : host.error().toString();
    if (writes.setAside(host, failure, writes.claim().spec().image()).isEmpty()) {
      writes.journal().note(binding);
      return lostRace(Provisioning.PHASE, host);
    }
    return Report.retrying(
        Status.PENDING,
        "HostSetAside",
        "Host " + host.name() + " failed, and has been set aside",
        "Nothing: Slipway takes another.");
  }

  private static Report report(ClaimWrites writes, Binding binding, BareMetalHost host) {
    Binding now = binding.seen(host);
    writes.journal().note(now);
    return Provisioning.report(writes.claim(), now, host)
        .withDetails(Provisioning.status(writes.claim(), host));
  }

  private static Binding bindingTo(BareMetalHost host, ClaimWrites writes) {
    return writes
        .journal()
        .binding()
        .filter(recorded -> recorded.host().equals(host.ref()))
        .orElseGet(() -> intentFor(host, writes));
  }

  private static Binding intentFor(BareMetalHost host, ClaimWrites writes) {
    return new Binding(
        host.ref(),
        host.resourceVersion(),
        writes.claim().spec().hostSelector(),
        Binding.Stage.INTENDED,
        writes.journal().binding().map(Binding::hostsGivenUp).orElse(0));
  }

  private static Report lostRace(String phase, BareMetalHost host) {
    return Report.retrying(
        phase,
        "HostChanged",
        "Host " + host.name() + " changed while it was being written to",
        "Nothing: Slipway looks again.");
  }
}
