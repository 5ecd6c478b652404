package dev.slipway.inventory.claim;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.loop.Controller;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Tables;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.ObjectRef;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives each claim one host, provisioned, and frees it when the claim is deleted. */
@Singleton
public class HostClaimController implements Controller<HostClaimSpec, HostClaimStatus> {
  /** A Machine that names a host may go, which frees that host with no event from Metal3. */
  private static final Duration SEEK_AGAIN = Duration.ofSeconds(15);

  private final HostCache cache;
  private final HostFinder finder;
  private final ClaimWrites writes;
  private final Tables tables;
  private final Set<ResourceKey> known = ConcurrentHashMap.newKeySet();
  private final Set<ResourceKey> seeking = ConcurrentHashMap.newKeySet();

  HostClaimController(HostCache cache, HostFinder finder, ClaimWrites writes, Tables tables) {
    this.cache = cache;
    this.finder = finder;
    this.writes = writes;
    this.tables = tables;
  }

  @Override
  public String service() {
    return "inventory";
  }

  @Override
  public Kind<HostClaimSpec, HostClaimStatus> kind() {
    return Kinds.HOST_CLAIM;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    cache.subscribe(
        new HostCache.Listener() {
          @Override
          public void changed(BareMetalHost host) {
            host.claim().ifPresent(wake);
            seeking.stream()
                .filter(claim -> claim.namespace().equals(host.ref().namespace()))
                .forEach(wake);
          }

          @Override
          public void troubleChanged() {
            known.forEach(wake);
          }
        });
  }

  @Override
  public void forget(ResourceKey key) {
    known.remove(key);
    seeking.remove(key);
  }

  @Override
  public Report reconcile(Run<HostClaimSpec, HostClaimStatus> run) {
    known.add(run.key());
    Optional<HostCache.Trouble> trouble = cache.trouble();
    if (trouble.isPresent()) {
      return trouble.get().report(run.resource().status().phase());
    }
    // Before the search, so that no change to a host falls between the two.
    seeking.add(run.key());
    HostFinder.Found found =
        finder.find(Claim.of(run), run.progress(Binding.class), this::namedByMachines);
    if (found instanceof HostFinder.None none) {
      // A claim that has lost its host still tells which that was.
      HostClaimStatus last =
          run.resource().details().orElse(new HostClaimStatus(null, List.of(), false, null));
      return none.report()
          .withDetails(new HostClaimStatus(last.hostRef(), last.addresses(), false, last.imaging()))
          .recheckAfter(SEEK_AGAIN);
    }
    seeking.remove(run.key());
    return found instanceof HostFinder.Free free
        ? bind(run, free.host())
        : keep(run, ((HostFinder.Held) found).host());
  }

  @Override
  public Report cleanUp(Run<HostClaimSpec, HostClaimStatus> run) {
    known.add(run.key());
    seeking.remove(run.key());
    Optional<HostCache.Trouble> trouble = cache.trouble();
    if (trouble.isPresent()) {
      return trouble.get().report(Status.DELETING);
    }
    BareMetalHost host = finder.held(Claim.of(run), run.progress(Binding.class)).orElse(null);
    if (host != null) {
      if (host.hasImage()) {
        return writes
            .deprovision(run, host)
            .map(HostClaimController::deprovisioning)
            .orElseGet(() -> lostRace(Status.DELETING, host));
      }
      if (!host.state().equals(BareMetalHost.AVAILABLE)) {
        return deprovisioning(host);
      }
      if (writes.release(run, host).isEmpty()) {
        return lostRace(Status.DELETING, host);
      }
    }
    writes.deleteMetaData(run);
    return Report.deleted();
  }

  private Report bind(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    Binding intent = intentFor(run, host);
    try {
      run.recordIntent(intent);
      return writes
          .provision(run, host)
          .map(bound -> report(run, intent, bound))
          .orElseGet(() -> lostRace(Status.PENDING, host));
    } catch (RuntimeException e) {
      finder.withdrawOffer(host);
      throw e;
    }
  }

  private Report keep(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    Claim claim = Claim.of(run);
    Binding binding =
        run.progress(Binding.class)
            .filter(recorded -> recorded.host().equals(host.ref()))
            .orElseGet(() -> intentFor(run, host));
    Optional<BareMetalHost> now = Optional.of(host);
    if (!claim.holds(host)) {
      now = writes.adopt(run, host);
    } else if (Provisioning.mayRewrite(claim, binding.seen(host), host)) {
      now = writes.provision(run, host);
    } else if (run.syncRequested()) {
      writes.confirm(run, host);
    }
    return now.map(held -> report(run, binding, held))
        .orElseGet(() -> lostRace(Provisioning.PHASE, host));
  }

  private static Report report(
      Run<HostClaimSpec, HostClaimStatus> run, Binding binding, BareMetalHost host) {
    Binding now = binding.seen(host);
    run.noteProgress(now);
    return Provisioning.report(Claim.of(run), now, host).withDetails(Provisioning.status(host));
  }

  private static Binding intentFor(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    return new Binding(
        host.ref(), host.resourceVersion(), run.spec().hostSelector(), Binding.Stage.INTENDED);
  }

  private static Report deprovisioning(BareMetalHost host) {
    String look = "See: slipway describe host " + host.name();
    Report report;
    if (host.error() != null) {
      report =
          Report.waiting(
              Status.DELETING,
              "HostError",
              "Host " + host.name() + ": Metal3 reports " + host.error(),
              look);
    } else if (host.setAside()) {
      report = Provisioning.setAside(Status.DELETING, host);
    } else {
      report =
          Report.waiting(
              Status.DELETING,
              "Deprovisioning",
              "Waiting for Metal3 to clean host " + host.name(),
              look);
    }
    return report.withDetails(Provisioning.status(host));
  }

  private static Report lostRace(String phase, BareMetalHost host) {
    return Report.retrying(
        phase,
        "HostChanged",
        "Host " + host.name() + " changed while it was being written to",
        "Nothing: Slipway looks again.");
  }

  private Set<ObjectRef> namedByMachines() {
    return tables
        .desired()
        .values()
        .flatMap(
            wanted ->
                wanted.spec() instanceof MachineSpec machine
                    ? Stream.ofNullable(machine.bareMetalHostRef())
                        .filter(
                            host ->
                                host.namespace().equals(wanted.desired().metadata().namespace()))
                    : Stream.<ObjectRef>empty())
        .collect(toSet());
  }
}
