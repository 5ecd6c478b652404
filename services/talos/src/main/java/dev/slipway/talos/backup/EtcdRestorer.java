package dev.slipway.talos.backup;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Action;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.status.ClusterReason;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * Carries out what {@link RestorePlanner} decides. The request is kept in a Secret, written before
 * each step that must not go to a second node.
 */
record EtcdRestorer(
    Run<?, ?, ?> run,
    BackupTarget cluster,
    ResultRecorder recorder,
    SnapshotStores stores,
    ManagedSecrets secrets,
    TransferJobs<String> transfers) {
  private static final String PHASE = "Restoring";
  private static final String KEY = "request";
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration RETRY = Duration.ofSeconds(20);

  /** Records the request, or says why not. A new one takes the place of one that is under way. */
  Optional<String> accept(Action action) {
    Optional<BackupTarget.Node> healthy = cluster.firstHealthy();
    if (healthy.isPresent()) {
      return Optional.of(
          "etcd is healthy on Machine "
              + healthy.get().machine()
              + ", and a working cluster is never restored");
    }
    List<String> names;
    try (SnapshotArchive snapshots = stores.open(cluster)) {
      names = snapshots.names();
    } catch (IOException e) {
      return Optional.of("its snapshots cannot be listed: " + ErrorMessages.describe(e));
    }
    if (names.isEmpty()) {
      return Optional.of("it has no snapshot");
    }
    String snapshot = requireNonNullElse(action.target(), names.get(names.size() - 1));
    if (!names.contains(snapshot)) {
      return Optional.of(
          "it has no such snapshot; the newest are "
              + String.join(", ", names.subList(Math.max(0, names.size() - 5), names.size())));
    }
    save(Json.text(RestorePlanner.Request.of(action.id(), snapshot)));
    return Optional.empty();
  }

  /** Empty unless a restore is under way. */
  Optional<Report> advance() {
    RestorePlanner.Request request =
        secrets
            .read(secretOf(), KEY)
            .filter(json -> !json.isEmpty())
            .map(json -> Json.read(json, RestorePlanner.Request.class))
            .orElse(null);
    if (request == null) {
      return Optional.empty();
    }
    RestorePlanner.Step step = RestorePlanner.decide(request, cluster.observe());
    if (step instanceof RestorePlanner.End) {
      save("");
      transfers.forget(run.key());
      return Optional.empty();
    }
    try {
      return Optional.of(take(step, request).recheckAfter(POLL));
    } catch (TalosException e) {
      recorder.failed(etcdOf(), ErrorMessages.describe(e), e.failure().retryable());
      transfers.forget(run.key());
      return Optional.of(
          Report.retrying(
              PHASE,
              ClusterReason.RESTORE_FAILED
                  .because(ErrorMessages.describe(e))
                  .withAdvice("Slipway tries again.")));
    }
  }

  private Report take(RestorePlanner.Step step, RestorePlanner.Request request) {
    if (step instanceof RestorePlanner.Wait wait) {
      return restoring(wait.message());
    }
    if (step instanceof RestorePlanner.Bootstrap bootstrap) {
      return transfer(request, bootstrap.node().address())
          .orElseGet(() -> bootstrap(bootstrap.node(), request));
    }
    // Nothing is erased for a snapshot that cannot be read.
    Optional<Report> unchecked = transfer(request, "");
    if (unchecked.isPresent()) {
      return unchecked.get();
    }
    if (step instanceof RestorePlanner.AwaitApproval held) {
      if (!run.approved(held.plan())) {
        return Report.waiting(
                PHASE,
                ClusterReason.RESTORE_NEEDS_APPROVAL.because(
                    held.plan().summary(), run.key().name()))
            .holding(held.plan());
      }
      save(Json.text(held.approved()));
      return restoring("The plan is approved");
    }
    BackupTarget.Node node = ((RestorePlanner.Erase) step).node();
    run.checkOwnership();
    try (TalosClient client = new TalosNodes(cluster.bundle()).connect(node.address())) {
      client.eraseEphemeral();
    }
    recorder.pruned(
        ApplyRef.of("EtcdData", "talos.dev", run.key().namespace(), node.machine()), true);
    save(Json.text(request.afterErasing(node.machine())));
    return restoring("Erasing the etcd data of Machine " + node.machine());
  }

  private Report bootstrap(BackupTarget.Node node, RestorePlanner.Request request) {
    run.checkOwnership();
    save(Json.text(request.bootstrappedOn(node.machine())));
    try (TalosClient client =
        new TalosNodes(cluster.bundle()).connect(node.address(), Duration.ofSeconds(30))) {
      if (client.bootstrapFromSnapshot() == TalosClient.Bootstrapped.NOW) {
        recorder.applied(etcdOf(), Outcome.Change.UPDATED, request.snapshot());
      }
    }
    save(Json.text(request.bootstrappedOn(node.machine()).withFounded(true)));
    return restoring("Waiting for etcd to start on Machine " + node.machine());
  }

  /**
   * Checks the snapshot and, unless the address is empty, sends it there. Empty once that is done.
   */
  private Optional<Report> transfer(RestorePlanner.Request request, String address) {
    TransferJobs.Work<String> work =
        () -> {
          try (SnapshotArchive snapshots = stores.open(cluster)) {
            snapshots.read(request.snapshot(), content -> send(address, content));
            return address;
          }
        };
    Optional<TransferJobs.Result<String>> ended =
        transfers.poll(run.key(), List.of(request.id(), address), work, run.waker());
    if (ended.isEmpty()) {
      return Optional.of(restoring("Reading " + request.snapshot()));
    }
    if (ended.get().value().isPresent()) {
      return Optional.empty();
    }
    if (Instant.now().isAfter(ended.get().at().plus(RETRY))) {
      transfers.forget(run.key());
    }
    return Optional.of(
        Report.waiting(
            PHASE,
            ClusterReason.RESTORE_FAILED.because(
                request.snapshot() + " cannot be used: " + ended.get().failure())));
  }

  private void send(String address, InputStream snapshot) {
    if (!address.isEmpty()) {
      try (TalosClient node =
          new TalosNodes(cluster.bundle()).connect(address, SnapshotScheduler.TRANSFER_LIMIT)) {
        node.uploadEtcdSnapshot(snapshot);
      }
    }
  }

  private void save(String request) {
    secrets.ensure(recorder, SecretOwner.of(run.metadata()), secretOf(), KEY, previous -> request);
  }

  private ObjectRef secretOf() {
    return SecretOwner.of(run.metadata()).secret("restore");
  }

  private ApplyRef etcdOf() {
    return ApplyRef.of("EtcdCluster", "talos.dev", run.key().namespace(), run.key().name());
  }

  private static Report restoring(String message) {
    return Report.waiting(PHASE, ClusterReason.RESTORING.because(message));
  }
}
