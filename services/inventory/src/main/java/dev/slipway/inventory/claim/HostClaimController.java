package dev.slipway.inventory.claim;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.inventory.metal3.HostCache;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.Kind;
import dev.slipway.model.Obstacle;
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
public class HostClaimController
    implements Controller<HostClaimSpec, HostClaimStatus, HostBinding> {
  /** How often a claim without a host looks again, should no event wake it. */
  private static final Duration SEARCH_INTERVAL = Duration.ofSeconds(15);

  private static final HostClaimStatus NO_HOST =
      new HostClaimStatus(null, List.of(), false, null, 0, 0, null, false, null);

  private final HostCache cache;

  private final HostBinder binder;
  private final Set<ResourceKey> known = ConcurrentHashMap.newKeySet();
  private final Map<ResourceKey, HostClaim> searching = new ConcurrentHashMap<>();

  HostClaimController(ManagementCluster management, HostCache cache) {
    this.cache = cache;

    this.binder = new HostBinder(management, cache);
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
  public Class<HostBinding> progressType() {
    return HostBinding.class;
  }

  @Override
  public List<Kind<?, ?>> reads() {
    return List.of(Kinds.MACHINE, Kinds.MACHINE_POOL, Kinds.ADDRESS_POOL, Kinds.CLUSTER);
  }

  @Override
  public void start(Consumer<ResourceKey> wake) {

    cache.subscribe(
        new HostCache.Listener() {
          @Override
          public void changed(Metal3Host host) {
            host.claim().ifPresent(wake);
            searching.values().stream()
                .filter(claim -> concerns(host, claim))
                .map(HostClaim::key)
                .forEach(wake);
          }

          @Override
          public void outageChanged() {
            known.forEach(wake);
          }
        });
  }

  @Override
  public void forget(ResourceKey key) {
    known.remove(key);
    searching.remove(key);
  }

  @Override
  public Report reconcile(Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
    known.add(run.key());
    Optional<Obstacle> outage = cache.outage();
    if (outage.isPresent()) {
      return Report.waiting(run.resource().status().phase(), outage.get());
    }

    // Register before searching, so that a host which changes during the search wakes this claim.
    searching.put(run.key(), HostClaim.of(run));
    Report report = binder.bind(run);
    if (report.details() != null) {
      searching.remove(run.key());
      return report;
    }
    // A claim that has lost its host keeps naming it in the status.
    HostClaimStatus last =
        run.resource()
            .details()
            .filter(unused -> run.progress().filter(HostBinding::isFinal).isPresent())
            .orElse(NO_HOST);
    return report.withDetails(last.withProvisioned(false)).recheckAfter(SEARCH_INTERVAL);
  }

  @Override
  public Report cleanUp(Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
    known.add(run.key());
    searching.remove(run.key());
    return cache
        .outage()
        .map(outage -> Report.waiting(Status.DELETING, outage))
        .orElseGet(() -> binder.free(run));
  }

  private static boolean concerns(Metal3Host host, HostClaim claim) {
    ObjectRef wanted = claim.spec().bareMetalHostRef();
    return wanted != null
        ? wanted.equals(host.ref())
        : !host.taken() && host.ref().namespace().equals(claim.hostNamespace());
  }
}
