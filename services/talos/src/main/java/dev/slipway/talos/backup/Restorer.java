package dev.slipway.talos.backup;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Action;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.kinds.refs.SecretKeyRef;
import dev.slipway.process.Threads;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.cluster.Remembered;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.secrets.OwnSecrets;
import dev.slipway.talos.secrets.Owner;
import dev.slipway.talos.status.ClusterReason;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executors;

/**
 * Carries out what {@link Restore} decides. The request is kept in a Secret, written before each
 * step that must not go to a second node.
 */
@Singleton
class Restorer {
  private static final String PHASE = "Restoring";
  private static final String KEY = "request";
  private static final Duration PACE = Duration.ofSeconds(1);
  private static final Duration RETRY = Duration.ofSeconds(20);

  private final Stores stores;
  private final OwnSecrets secrets;
  private final ManagementCluster management;
  private final Jobs<String> transfers =
      new Jobs<>(Executors.newCachedThreadPool(Threads.named("etcd-restore")));

  Restorer(Stores stores, OwnSecrets secrets, ManagementCluster management) {
    this.stores = stores;
    this.secrets = secrets;
    this.management = management;
  }

  /** Records the request, or says why not. A new one takes the place of one that is under way. */
  Optional<String> accept(
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      Subject cluster,
      ResultRecorder recorder,
      Action action) {
    Optional<Subject.Node> healthy =
        cluster.observe().stream().filter(node -> node.etcd() == Subject.Etcd.HEALTHY).findFirst();
    if (healthy.isPresent()) {
      return Optional.of(
          "etcd is healthy on Machine "
              + healthy.get().machine()
              + ", and a working cluster is never restored");
    }
    List<String> names;
    try (Snapshots snapshots = stores.open(cluster)) {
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
    save(run, recorder, Json.text(Restore.Request.of(action.id(), snapshot)));
    return Optional.empty();
  }

  /** Empty unless a restore is under way. */
  Optional<Report> advance(
      Run<ClusterSpec, ClusterStatus, Remembered> run, Subject cluster, ResultRecorder recorder) {
    Restore.Request request =
        management
            .secretValue(run.key().namespace(), new SecretKeyRef(secretOf(run).name(), KEY))
            .filter(json -> !json.isEmpty())
            .map(json -> Json.read(json, Restore.Request.class))
            .orElse(null);
    if (request == null) {
      return Optional.empty();
    }
    Restore.Step step = Restore.decide(request, cluster.observe());
    if (step instanceof Restore.End) {
      save(run, recorder, "");
      forget(run.key());
      return Optional.empty();
    }
    try {
      return Optional.of(take(step, request, run, cluster, recorder).recheckAfter(PACE));
    } catch (TalosException e) {
      recorder.failed(etcdOf(run), ErrorMessages.describe(e), e.failure().retryable());
      forget(run.key());
      return Optional.of(
          Report.retrying(
              PHASE,
              ClusterReason.RESTORE_FAILED
                  .because(ErrorMessages.describe(e))
                  .withAdvice("Slipway tries again.")));
    }
  }

  void forget(ResourceKey key) {
    transfers.forget(key);
  }

  private Report take(
      Restore.Step step,
      Restore.Request request,
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      Subject cluster,
      ResultRecorder recorder) {
    if (step instanceof Restore.Wait wait) {
      return restoring(wait.message());
    }
    if (step instanceof Restore.Found found) {
      return transfer(run, cluster, request, found.node().address())
          .orElseGet(() -> found(found.node(), request, run, cluster, recorder));
    }
    // Nothing is erased for a snapshot that cannot be read.
    Optional<Report> unchecked = transfer(run, cluster, request, "");
    if (unchecked.isPresent()) {
      return unchecked.get();
    }
    if (step instanceof Restore.Hold hold) {
      if (!run.approved(hold.plan())) {
        return Report.waiting(
                PHASE,
                ClusterReason.RESTORE_NEEDS_APPROVAL.because(
                    hold.plan().summary(), run.key().name()))
            .holding(hold.plan());
      }
      save(run, recorder, Json.text(hold.approved()));
      return restoring("The plan is approved");
    }
    Subject.Node node = ((Restore.Erase) step).node();
    run.checkOwnership();
    try (TalosClient client = new TalosNodes(cluster.bundle()).connect(node.address())) {
      client.eraseEphemeral();
    }
    recorder.pruned(
        ApplyRef.of("EtcdData", "talos.dev", run.key().namespace(), node.machine()), true);
    save(run, recorder, Json.text(request.afterErasing(node.machine())));
    return restoring("Erasing the etcd data of Machine " + node.machine());
  }

  private Report found(
      Subject.Node node,
      Restore.Request request,
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      Subject cluster,
      ResultRecorder recorder) {
    run.checkOwnership();
    save(run, recorder, Json.text(request.foundedBy(node.machine())));
    try (TalosClient client =
        new TalosNodes(cluster.bundle()).connect(node.address(), Duration.ofSeconds(30))) {
      if (client.bootstrapFromSnapshot() == TalosClient.Bootstrapped.NOW) {
        recorder.applied(etcdOf(run), Outcome.Change.UPDATED, request.snapshot());
      }
    }
    save(run, recorder, Json.text(request.foundedBy(node.machine()).answered()));
    return restoring("Waiting for etcd to start on Machine " + node.machine());
  }

  /**
   * Checks the snapshot and, unless the address is empty, sends it there. Empty once that is done.
   */
  private Optional<Report> transfer(
      Run<ClusterSpec, ClusterStatus, Remembered> run,
      Subject cluster,
      Restore.Request request,
      String address) {
    Jobs.Work<String> work =
        () -> {
          try (Snapshots snapshots = stores.open(cluster)) {
            snapshots.read(request.snapshot(), content -> send(cluster, address, content));
            return address;
          }
        };
    Optional<Jobs.Result<String>> ended =
        transfers.poll(run.key(), List.of(request.id(), address), work, run.waker());
    if (ended.isEmpty()) {
      return Optional.of(restoring("Reading " + request.snapshot()));
    }
    if (ended.get().value().isPresent()) {
      return Optional.empty();
    }
    if (Instant.now().isAfter(ended.get().at().plus(RETRY))) {
      forget(run.key());
    }
    return Optional.of(
        Report.waiting(
            PHASE,
            ClusterReason.RESTORE_FAILED.because(
                request.snapshot() + " cannot be used: " + ended.get().failure())));
  }

  private static void send(Subject cluster, String address, InputStream snapshot) {
    if (!address.isEmpty()) {
      try (TalosClient node =
          new TalosNodes(cluster.bundle()).connect(address, Schedule.TRANSFER_LIMIT)) {
        node.uploadEtcdSnapshot(snapshot);
      }
    }
  }

  private void save(
      Run<ClusterSpec, ClusterStatus, Remembered> run, ResultRecorder recorder, String request) {
    secrets.ensure(recorder, Owner.of(run.metadata()), secretOf(run), KEY, previous -> request);
  }

  private static ObjectRef secretOf(Run<ClusterSpec, ClusterStatus, Remembered> run) {
    return Owner.of(run.metadata()).secret("restore");
  }

  private static ApplyRef etcdOf(Run<ClusterSpec, ClusterStatus, Remembered> run) {
    return ApplyRef.of("EtcdCluster", "talos.dev", run.key().namespace(), run.key().name());
  }

  private static Report restoring(String message) {
    return Report.waiting(PHASE, ClusterReason.RESTORING.because(message));
  }
}
