package dev.slipway.bench.peers;

import static dev.slipway.bench.harness.ResultTable.percentile;

import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.peers.GitWorkload.Layout;
import dev.slipway.bench.reconciler.DriftTimer;
import dev.slipway.bench.reconciler.SampleWorkload;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.bench.reconciler.WorkloadWatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Has one running tool do the rows' work. Every time ends at an event of the API server. */
final class PeerMeasurements {
  /** The next edit waits this long for a heal. One after the other, Flux's would take hours. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private static final Duration AFTER_HEAL = Duration.ofMillis(200);

  private record Synced(GitWorkload workload, RunCost cost) {}

  private final Contender contender;
  private final TargetApiServer target;
  private final CountingGitServer git;
  private final PeerSettings settings;
  private final ContenderMeter meter;
  private final Map<PeerRow, Synced> synced = new EnumMap<>(PeerRow.class);

  PeerMeasurements(
      Contender contender, TargetApiServer target, CountingGitServer git, PeerSettings settings) {
    this.contender = contender;
    this.target = target;
    this.git = git;
    this.settings = settings;
    this.meter = new ContenderMeter(contender, target, settings);
  }

  void warmUp(Layout layout) throws Exception {
    sync(settings.warmUpWorkload(), layout);
  }

  RunCost measure(PeerRow row) throws Exception {
    Synced base = synced.get(row.base());
    if (base == null) {
      base = sync(settings.workload(row), row.layout);
      synced.put(row.base(), base);
    }
    return switch (row) {
      case FIRST, PLAIN, KUSTOMIZE, HELM -> base.cost();
      case COMMIT -> commits(base.workload(), settings.commits(), false);
      case RESTART -> commits(base.workload(), settings.restarts(), true);
      case DRIFT -> drift(base.workload().workload());
    };
  }

  private Synced sync(SampleWorkload objects, Layout layout) throws Exception {
    GitWorkload workload = GitWorkload.create(objects, layout, git);
    target.createNamespace(objects);
    Runnable send = contender.prepare(workload);
    try (WorkloadWatch watch = WorkloadWatch.ofAllKinds(target.api(), objects)) {
      return new Synced(
          workload,
          meter.measure(
              () -> {
                long start = System.nanoTime();
                send.run();
                return Duration.ofNanos(meter.await(watch.allCreated()) - start);
              }));
    }
  }

  /** The changed Applications are spread evenly, since a tool may work through all in order. */
  private RunCost commits(GitWorkload workload, int count, boolean restart) throws Exception {
    List<RunCost> samples = new ArrayList<>();
    try (WorkloadWatch watch = WorkloadWatch.ofConfigMaps(target.api(), workload.workload())) {
      for (int i = 0; i < count; i++) {
        int service = (2 * i + 1) * workload.workload().services() / (2 * count);
        String value = "commit-" + i;
        CompletableFuture<Long> applied = watch.valueSeen(service, value);
        samples.add(
            meter.measure(
                () -> {
                  if (restart) {
                    contender.stop();
                  }
                  String commit = workload.commitValue(service, value);
                  long start = restart ? contender.start() : System.nanoTime();
                  contender.notifyOfPush(workload, service, commit);
                  return Duration.ofNanos(meter.await(applied) - start);
                }));
      }
    }
    return RunCost.typical(samples);
  }

  /** Each Application drifts once, so no tool's back-off for repeated heals applies. */
  private RunCost drift(SampleWorkload workload) throws Exception {
    try (DriftTimer timer = new DriftTimer(target.api(), workload)) {
      return meter.measure(
          () -> {
            List<CompletableFuture<Duration>> heals = new ArrayList<>();
            for (int i = 0; i < workload.services(); i++) {
              CompletableFuture<Duration> heal = timer.drift();
              heals.add(heal);
              heal.copy()
                  .completeOnTimeout(PATIENCE, PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                  .join();
              Thread.sleep(AFTER_HEAL.toMillis());
            }
            meter.await(CompletableFuture.allOf(heals.toArray(CompletableFuture<?>[]::new)));
            return percentile(heals.stream().map(CompletableFuture::join).toList(), 99);
          });
    }
  }
}
