package dev.slipway.inventory.claim;

import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.inventory.metal3.Metal3Client;
import dev.slipway.inventory.metal3.Metal3Host;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.refs.ObjectRef;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes a claim's host and Secret, and records each write in an apply result. An empty return
 * value means that the host changed after it was read.
 */
record HostWriter(
    Metal3Client metal3,
    ConfigDrives drives,
    HostClaim claim,
    Run<HostClaimSpec, HostClaimStatus, HostBinding> run) {
  Optional<Metal3Host> provision(Metal3Host host) {
    ResultRecorder result = planWithDrive(host, true);
    // Metal3 erases the disks before it writes.
    run.checkOwnership();
    return recordPatch(
        result,
        host,
        () ->
            metal3.provision(
                host, claim.asConsumer(), claim.spec(), ConfigDrives.driveOf(claim, host.ref())));
  }

  Optional<Metal3Host> reserve(Metal3Host host) {
    return recordPatch(
        planHost(host),
        host,
        () -> metal3.reserve(host, claim.asConsumer(), claim.spec().clusterRef()));
  }

  Optional<Metal3Host> recordAddresses(Metal3Host host, String addresses) {
    return addresses.equals(host.annotations().addresses())
        ? Optional.of(host)
        : recordPatch(planHost(host), host, () -> metal3.recordAddresses(host, addresses));
  }

  Optional<Metal3Host> adopt(Metal3Host host) {
    return recordPatch(
        planWithDrive(host, false),
        host,
        () -> metal3.adopt(host, claim.asConsumer(), claim.spec()));
  }

  /** Records a result for {@code sync} when the host needs no write. */
  void confirm(Metal3Host host) {
    ResultRecorder result = planWithDrive(host, false);
    if (claim.imaging().equals(host.imaging())) {
      result.applied(refOf(host), Outcome.Change.UNCHANGED, host.uid());
    } else {
      result.notAttempted(
          refOf(host), Outcome.Reason.FILTERED, "a host is imaged again only when its pool asks");
    }
  }

  Optional<Metal3Host> deprovision(Metal3Host host, String cleaningMode) {
    run.checkOwnership();
    return recordPatch(planHost(host), host, () -> metal3.deprovision(host, cleaningMode));
  }

  Optional<Metal3Host> setCleaning(Metal3Host host, String mode) {
    return recordPatch(planHost(host), host, () -> metal3.setCleaning(host, mode));
  }

  Optional<Metal3Host> powerCycle(Metal3Host host) {
    run.checkOwnership();
    return recordPatch(
        planHost(host), host, () -> metal3.powerCycle(host, claim.spec().requests().powerCycles()));
  }

  Optional<Metal3Host> release(Metal3Host host) {
    return recordPatch(planHost(host), host, () -> metal3.release(host));
  }

  Optional<Metal3Host> setAside(Metal3Host host, String why, @Nullable Image image) {
    return recordPatch(planHost(host), host, () -> metal3.setAside(host, why, image));
  }

  /** Deletes the Secret that the claim keeps beside this host, if there is one. */
  void deleteDrive(ObjectRef host) {
    drives
        .owned(claim, host)
        .ifPresent(
            secret -> {
              ApplyRef item = driveRef(host);
              ResultRecorder result = run.plan(List.of(item));
              result.pruned(item, call(result, item, () -> drives.delete(secret)));
            });
  }

  private ResultRecorder planHost(Metal3Host host) {
    return run.plan(List.of(refOf(host)));
  }

  private ResultRecorder planWithDrive(Metal3Host host, boolean provisioning) {
    if (ConfigDrives.driveOf(claim, host.ref()).isEmpty()) {
      return planHost(host);
    }
    ApplyRef secret = driveRef(host.ref());
    ResultRecorder result = run.plan(List.of(secret, refOf(host)));
    result.applied(
        secret, call(result, secret, () -> drives.ensure(claim, host.ref(), provisioning)), null);
    return result;
  }

  private static Optional<Metal3Host> recordPatch(
      ResultRecorder result, Metal3Host host, Supplier<Optional<Metal3Host>> write) {
    Optional<Metal3Host> written = call(result, refOf(host), write);
    if (written.isPresent()) {
      result.applied(refOf(host), Outcome.Change.UPDATED, host.uid());
    } else {
      result.failed(refOf(host), "the host changed after it was read", true);
    }
    return written;
  }

  private static <T> T call(ResultRecorder result, ApplyRef item, Supplier<T> call) {
    try {
      return call.get();
    } catch (KubernetesClientException | IllegalStateException e) {
      String cause = Metal3Client.explain(e);
      result.failed(item, cause, true);
      result.restNotAttempted(Outcome.Reason.DEPENDENCY_FAILED, cause);
      throw new IllegalStateException(
          item.kind() + " " + item.name() + " cannot be written: " + cause);
    }
  }

  private ApplyRef driveRef(ObjectRef host) {
    ObjectRef secret = ConfigDrives.secretOf(claim, host);
    return ApplyRef.of("Secret", null, secret.namespace(), secret.name());
  }

  private static ApplyRef refOf(Metal3Host host) {
    return ApplyRef.of(Metal3Client.KIND, Metal3Client.GROUP, host.ref().namespace(), host.name());
  }
}
