package dev.slipway.bench.probes;

import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pools.probe.PoolProbes;
import dev.slipway.pools.probe.ProbeTarget;
import dev.slipway.process.Threads;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Runs the pools service's prober in its own process, so that its CPU time can be measured. */
public final class ProberProcess {
  static final int INTERVAL_SEC = 5;
  static final String TEXT = "ready";

  /** What to probe, and for how many intervals before and during the measurement. */
  record Job(PoolHealthCheck.Type type, int port, int members, int warmUp, int rounds) {}

  /** The time used and the probes made in an interval. */
  record Usage(long wallNanos, long cpuNanos, double passed, double probes) {
    static Usage soFar(MeterRegistry meters) {
      return new Usage(
          System.nanoTime(),
          ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos(),
          meters.counter("slipway.probes", "outcome", "passed").count(),
          meters.get("slipway.probes").counters().stream().mapToDouble(Counter::count).sum());
    }

    Usage since(Usage start) {
      return new Usage(
          wallNanos - start.wallNanos,
          cpuNanos - start.cpuNanos,
          passed - start.passed,
          probes - start.probes);
    }
  }

  private ProberProcess() {}

  /** Takes a job as JSON, and the file for its usage. */
  public static void main(String[] arguments) throws IOException {
    Job job = Json.read(arguments[0], Job.class);
    PoolHealthCheck check = check(job);
    Map<String, ProbeTarget> members = new HashMap<>();
    for (int i = 0; i < job.members(); i++) {
      members.put("member-" + i, new ProbeTarget(ProbedServers.address(i), null));
    }
    MeterRegistry meters = new SimpleMeterRegistry();
    try (PoolProbes probes = new PoolProbes(meters)) {
      Usage start = Usage.soFar(meters);
      for (int round = -job.warmUp(); round < job.rounds(); round++) {
        if (round == 0) {
          start = Usage.soFar(meters);
        }
        probes.watch("pool", check, Map.of(), members, () -> {});
        Threads.pause(Duration.ofSeconds(INTERVAL_SEC));
      }
      Files.writeString(Path.of(arguments[1]), Json.text(Usage.soFar(meters).since(start)));
    }
  }

  private static PoolHealthCheck check(Job job) {
    String options =
        switch (job.type()) {
          case TCP, SSL -> "request: " + TEXT + ", response: " + TEXT;
          case HTTP, HTTPS, HTTP2 -> "response: " + TEXT;
          case GRPC -> "";
        };
    String yaml =
        "{checkIntervalSec: %s, %s: {port: %s, %s}}"
            .formatted(INTERVAL_SEC, job.type().field(), job.port(), options);
    return StructureCheck.bind(
            Documents.read(yaml).get(0).content(), PoolHealthCheck.class, Field.root())
        .orElseThrow();
  }
}
