package dev.slipway.inventory.claim;

import dev.slipway.common.loop.Run;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Ledger;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.HostClaimSpec;
import dev.slipway.model.kinds.HostClaimStatus;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * The writes for a claim, each accounted for in an apply result. One that is empty lost a
 * compare-and-swap.
 */
@Singleton
class ClaimWrites {
  private final Metal3 metal3;
  private final MetaDataSecrets metaData;

  ClaimWrites(Metal3 metal3, MetaDataSecrets metaData) {
    this.metal3 = metal3;
    this.metaData = metaData;
  }

  Optional<BareMetalHost> provision(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    Claim claim = Claim.of(run);
    Ledger ledger = planWithMetaData(run, host);
    // Metal3 erases the disks before it writes.
    run.checkOwnership();
    return swap(
        ledger,
        host,
        () ->
            metal3.provision(
                host,
                claim.asConsumer(),
                claim.spec().clusterRef(),
                claim.imaging(),
                MetaDataSecrets.nameFor(claim)));
  }

  Optional<BareMetalHost> adopt(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    return swap(
        planWithMetaData(run, host), host, () -> metal3.adopt(host, Claim.of(run).asConsumer()));
  }

  /** Answers a {@code sync} for a host that needs no write. */
  void confirm(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    Ledger ledger = planWithMetaData(run, host);
    if (Claim.of(run).imaging().equals(host.imaging())) {
      ledger.applied(refOf(host), Outcome.Change.UNCHANGED, host.uid());
    } else {
      ledger.notAttempted(refOf(host), Outcome.Reason.FILTERED, "a host is never imaged again");
    }
  }

  Optional<BareMetalHost> deprovision(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    Ledger ledger = run.plan(List.of(refOf(host)), null, null);
    run.checkOwnership();
    return swap(ledger, host, () -> metal3.deprovision(host));
  }

  Optional<BareMetalHost> release(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    return swap(run.plan(List.of(refOf(host)), null, null), host, () -> metal3.release(host));
  }

  void deleteMetaData(Run<HostClaimSpec, HostClaimStatus> run) {
    ApplyRef secret = metaDataRef(run);
    Ledger ledger = run.plan(List.of(secret), null, null);
    ledger.pruned(secret, call(ledger, secret, () -> metaData.delete(Claim.of(run))));
  }

  private Ledger planWithMetaData(Run<HostClaimSpec, HostClaimStatus> run, BareMetalHost host) {
    ApplyRef secret = metaDataRef(run);
    Ledger ledger = run.plan(List.of(secret, refOf(host)), null, null);
    ledger.applied(secret, call(ledger, secret, () -> metaData.ensure(Claim.of(run))), null);
    return ledger;
  }

  private static Optional<BareMetalHost> swap(
      Ledger ledger, BareMetalHost host, Supplier<Optional<BareMetalHost>> write) {
    Optional<BareMetalHost> written = call(ledger, refOf(host), write);
    if (written.isPresent()) {
      ledger.applied(refOf(host), Outcome.Change.UPDATED, host.uid());
    } else {
      ledger.failed(refOf(host), "the host changed after it was read", true);
    }
    return written;
  }

  private static <T> T call(Ledger ledger, ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (KubernetesClientException e) {
      String cause = Metal3.explain(e);
      ledger.failed(item, cause, true);
      throw new IllegalStateException(
          item.kind() + " " + item.name() + " cannot be written: " + cause);
    }
  }

  private static ApplyRef metaDataRef(Run<HostClaimSpec, HostClaimStatus> run) {
    return ApplyRef.of(
        "Secret", null, run.key().namespace(), MetaDataSecrets.nameFor(Claim.of(run)));
  }

  private static ApplyRef refOf(BareMetalHost host) {
    return ApplyRef.of(Metal3.KIND, Metal3.GROUP, host.ref().namespace(), host.name());
  }
}
