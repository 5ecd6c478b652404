package dev.slipway.bench.peers;

import static dev.slipway.bench.harness.ResultTable.percentile;

import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.reconciler.DriftTimer;
import dev.slipway.bench.reconciler.SampleWorkload;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.bench.reconciler.WorkloadWatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The least time that a row can take: that of a bare client, under the same watch as a tool. */
record PeerCeilings(TargetApiServer target, PeerSettings settings) {
  void warmUp() {
    create(settings.warmUpWorkload());
  }

  Duration of(PeerRow row) throws InterruptedException {
    if (!row.creates()) {
      return oneWrite(new SampleWorkload(row.id(), 10), row == PeerRow.DRIFT ? 99 : 50);
    }
    SampleWorkload workload = settings.workload(row);
    // The faster run counts, so that a slow one cannot flatter Slipway.
    return Collections.min(List.of(create(workload), create(workload.in(row.id() + "-again"))));
  }

  private Duration create(SampleWorkload workload) {
    target.createNamespace(workload);
    List<SampleWorkload.Item> items = workload.items();
    try (WorkloadWatch watch = WorkloadWatch.ofAllKinds(target.api(), workload)) {
      long start = System.nanoTime();
      target.apply(items, TargetApiServer.AT_ONCE);
      long end =
          watch.allCreated().orTimeout(HttpEndpoint.TIMEOUT.toSeconds(), TimeUnit.SECONDS).join();
      return Duration.ofNanos(end - start);
    }
  }

  private Duration oneWrite(SampleWorkload workload, int percent) throws InterruptedException {
    create(workload);
    List<Duration> samples = new ArrayList<>();
    try (DriftTimer timer = new DriftTimer(target.api(), workload)) {
      while (samples.size() < settings.edits()) {
        Thread.sleep(DriftTimer.BETWEEN_EDITS.toMillis());
        samples.add(timer.untilSeen());
      }
    }
    return percentile(samples, percent);
  }
}
