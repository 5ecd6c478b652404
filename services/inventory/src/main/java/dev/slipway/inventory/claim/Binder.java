package dev.slipway.inventory.claim;

import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.loop.Report;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.Status;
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
      if (host.hasImage()) {
        return writes
            .deprovision(host)
            .map(Provisioning::deprovisioning)
            .orElseGet(() -> lostRace(Status.DELETING, host));
      }
      if (!host.state().equals(BareMetalHost.AVAILABLE)) {
        return Provisioning.deprovisioning(host);
      }
      if (writes.release(host).isEmpty()) {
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
    if (!claim.holds(host)) {
      now = writes.adopt(host);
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

  private static Report giveUp(ClaimWrites writes, Binding binding, BareMetalHost host) {
    writes.journal().commit(binding.givenUp());
    if (writes.setAside(host).isEmpty()) {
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
    return Provisioning.report(writes.claim(), now, host).withDetails(Provisioning.status(host));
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
