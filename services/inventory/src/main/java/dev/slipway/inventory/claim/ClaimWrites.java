package dev.slipway.inventory.claim;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.inventory.metal3.BareMetalHost;
import dev.slipway.inventory.metal3.Metal3;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The writes for a claim, each accounted for in an apply result. One that is empty lost a
 * compare-and-swap.
 */
record ClaimWrites(Metal3 metal3, ConfigDrives drives, Claim claim, Journal journal) {
  Optional<BareMetalHost> provision(BareMetalHost host) {
    ResultRecorder ledger = planWithDrive(host, true);
    // Metal3 erases the disks before it writes.
    journal.checkOwnership();
    return swap(
        ledger,
        host,
        () ->
            metal3.provision(
                host, claim.asConsumer(), claim.spec(), ConfigDrives.driveOf(claim, host.ref())));
  }

  Optional<BareMetalHost> adopt(BareMetalHost host) {
    return swap(
        planWithDrive(host, false),
        host,
        () -> metal3.adopt(host, claim.asConsumer(), claim.spec()));
  }

  /** Answers a {@code sync} for a host that needs no write. */
  void confirm(BareMetalHost host) {
    ResultRecorder ledger = planWithDrive(host, false);
    if (claim.imaging().equals(host.imaging())) {
      ledger.applied(refOf(host), Outcome.Change.UNCHANGED, host.uid());
    } else {
      ledger.notAttempted(
          refOf(host), Outcome.Reason.FILTERED, "a host is imaged again only when its pool asks");
    }
  }

  Optional<BareMetalHost> deprovision(BareMetalHost host, String cleaningMode) {
    ResultRecorder ledger = journal.plan(List.of(refOf(host)));
    journal.checkOwnership();
    return swap(ledger, host, () -> metal3.deprovision(host, cleaningMode));
  }

  Optional<BareMetalHost> setCleaning(BareMetalHost host, String mode) {
    return swap(journal.plan(List.of(refOf(host))), host, () -> metal3.setCleaning(host, mode));
  }

  Optional<BareMetalHost> powerCycle(BareMetalHost host) {
    ResultRecorder ledger = journal.plan(List.of(refOf(host)));
    journal.checkOwnership();
    return swap(ledger, host, () -> metal3.powerCycle(host, claim.spec().requests().powerCycles()));
  }

  Optional<BareMetalHost> release(BareMetalHost host) {
    return swap(journal.plan(List.of(refOf(host))), host, () -> metal3.release(host));
  }

  Optional<BareMetalHost> setAside(BareMetalHost host, String why, @Nullable Image image) {
    return swap(journal.plan(List.of(refOf(host))), host, () -> metal3.setAside(host, why, image));
  }

  /** Deletes the Secret that the claim keeps beside this host, if there is one. */
  void deleteDrive(ObjectRef host) {
    drives
        .owned(claim, host)
        .ifPresent(
            secret -> {
              ApplyRef item = driveRef(host);
              ResultRecorder ledger = journal.plan(List.of(item));
              ledger.pruned(item, call(ledger, item, () -> drives.delete(secret)));
            });
  }

  private ResultRecorder planWithDrive(BareMetalHost host, boolean provisioning) {
    if (ConfigDrives.driveOf(claim, host.ref()).isEmpty()) {
      return journal.plan(List.of(refOf(host)));
    }
    ApplyRef secret = driveRef(host.ref());
    ResultRecorder ledger = journal.plan(List.of(secret, refOf(host)));
    ledger.applied(
        secret, call(ledger, secret, () -> drives.ensure(claim, host.ref(), provisioning)), null);
    return ledger;
  }

  private static Optional<BareMetalHost> swap(
      ResultRecorder ledger, BareMetalHost host, Supplier<Optional<BareMetalHost>> write) {
    Optional<BareMetalHost> written = call(ledger, refOf(host), write);
    if (written.isPresent()) {
      ledger.applied(refOf(host), Outcome.Change.UPDATED, host.uid());
    } else {
      ledger.failed(refOf(host), "the host changed after it was read", true);
    }
    return written;
  }

  private static <T> T call(ResultRecorder ledger, ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (KubernetesClientException | IllegalStateException e) {
      String cause =
          e instanceof KubernetesClientException refusal
              ? Metal3.explain(refusal)
              : ErrorMessages.describe(e);
      ledger.failed(item, cause, true);
      ledger.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, cause);
      throw new IllegalStateException(
          item.kind() + " " + item.name() + " cannot be written: " + cause);
    }
  }

  private ApplyRef driveRef(ObjectRef host) {
    ObjectRef secret = ConfigDrives.secretOf(claim, host);
    return ApplyRef.of("Secret", null, secret.namespace(), secret.name());
  }

  private static ApplyRef refOf(BareMetalHost host) {
    return ApplyRef.of(Metal3.KIND, Metal3.GROUP, host.ref().namespace(), host.name());
  }
}
