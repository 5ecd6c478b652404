package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Gives each claim one host, provisioned, and frees it when the claim is deleted. */
@Singleton
public class HostClaimController implements Controller<HostClaimSpec, HostClaimStatus, Binding> {
  /** A Machine that names a host may go, which frees that host with no event from Metal3. */
  private static final Duration SEEK_AGAIN = Duration.ofSeconds(15);

  private static final HostClaimStatus NO_HOST =
      new HostClaimStatus(null, List.of(), false, null, 0, 0, null, false);

  private final HostCache cache;
  private final ResourceCache tables;
  private final NamedHosts named = new NamedHosts();
  private final Binder binder;
  private final Set<ResourceKey> known = ConcurrentHashMap.newKeySet();
  private final Map<ResourceKey, Claim> seeking = new ConcurrentHashMap<>();

  HostClaimController(ManagementCluster management, HostCache cache, ResourceCache tables) {
    this.cache = cache;
    this.tables = tables;
    this.binder = new Binder(management, cache, named);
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
  public Class<Binding> progressType() {
    return Binding.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE, Kinds.MACHINE_POOL);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {
    named.follow(tables);
    cache.subscribe(
        new HostCache.Listener() {
          @Override
          public void changed(BareMetalHost host) {
            host.claim().ifPresent(wake);
            seeking.values().stream()
                .filter(claim -> concerns(host, claim))
                .map(Claim::key)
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
  public Report reconcile(Run<HostClaimSpec, HostClaimStatus, Binding> run) {
    known.add(run.key());
    Optional<HostCache.Trouble> trouble = cache.trouble();
    if (trouble.isPresent()) {
      return trouble.get().report(run.resource().status().phase());
    }
    Claim claim = Claim.of(run);
    Journal journal = new RunJournal(run);
    // Before the search, so that no change to a host falls between the two.
    seeking.put(run.key(), claim);
    Report report = binder.bind(claim, journal);
    if (report.details() != null) {
      seeking.remove(run.key());
      return report;
    }
    // A claim that has lost its host still tells which that was.
    HostClaimStatus last =
        run.resource()
            .details()
            .filter(unused -> journal.binding().filter(Binding::settled).isPresent())
            .orElse(NO_HOST);
    return report.withDetails(last.withProvisioned(false)).recheckAfter(SEEK_AGAIN);
  }

  @Override
  public Report cleanUp(Run<HostClaimSpec, HostClaimStatus, Binding> run) {
    known.add(run.key());
    seeking.remove(run.key());
    return cache
        .trouble()
        .map(trouble -> trouble.report(Status.DELETING))
        .orElseGet(() -> binder.free(Claim.of(run), new RunJournal(run)));
  }

  private static boolean concerns(BareMetalHost host, Claim claim) {
    ObjectRef wanted = claim.spec().bareMetalHostRef();
    return wanted != null
        ? wanted.equals(host.ref())
        : !host.taken() && host.ref().namespace().equals(claim.hostNamespace());
  }
}
