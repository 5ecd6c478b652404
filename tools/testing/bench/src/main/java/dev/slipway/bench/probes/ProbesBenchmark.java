package dev.slipway.bench.probes;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.probes.ProberProcess.Job;
import dev.slipway.bench.probes.ProberProcess.Usage;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.pool.PoolHealthCheck;
import dev.slipway.servers.process.Jvm;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** The share of a core that one instance spends on probing a pool, for each type of probe. */
public final class ProbesBenchmark implements Benchmark {
  private static final double TARGET = 0.5;

  /** A prober that falls behind would look cheap. */
  private static final double LEAST_DONE = 0.98;

  private static final int CONNECTIONS = 2000;

  @Override
  public String name() {
    return "probes";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) throws Exception {
    int count = settings.number("members", 5000);
    int warmUp = settings.number("warmup", 6);
    int rounds = settings.number("rounds", 4);
    String baseline = "a bare connection: " + ResultTable.time(bareConnection());
    for (String name : settings.text("types", "tcp,http,grpc,ssl,https,http2").split(",", -1)) {
      PoolHealthCheck.Type type = PoolHealthCheck.Type.valueOf(name.toUpperCase(Locale.ROOT));
      try (ProbedServers members = new ProbedServers()) {
        Usage usage = measure(new Job(type, members.serve(type), count, warmUp, rounds));
        double share = (double) usage.cpuNanos() / usage.wallNanos();
        double done = usage.passed() / count / rounds;
        table.row(
            "Probe %s members every %s s, `%s`".formatted(count, ProberProcess.INTERVAL_SEC, name),
            "%s of a core, %s a probe; %s %% of those due passed"
                .formatted(
                    ResultTable.rounded(share),
                    ResultTable.time(Duration.ofNanos((long) (usage.cpuNanos() / usage.probes()))),
                    Math.round(100 * done)),
            baseline,
            "under " + TARGET + " of a core",
            share < TARGET && done >= LEAST_DONE);
      }
    }
    table.note(
        "Times are processor time. Each type is measured over %s intervals, after %s that warm the JVM up."
            .formatted(rounds, warmUp));
  }

  private static Usage measure(Job job) throws IOException, InterruptedException {
    Path result = Files.createTempFile("slipway-probes", ".json");
    List<String> arguments =
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            ProberProcess.class.getName(),
            Json.text(job),
            result.toString());
    Process prober = new ProcessBuilder(Jvm.service(512, arguments)).inheritIO().start();
    try {
      if (prober.waitFor() != 0) {
        throw new IllegalStateException("The prober failed");
      }
      return Json.read(Files.readString(result), Usage.class);
    } finally {
      prober.destroyForcibly();
      Files.delete(result);
    }
  }

  /** The processor time of opening a connection and closing it, with nothing sent. */
  private static Duration bareConnection() throws IOException {
    ThreadMXBean threads = ManagementFactory.getThreadMXBean();
    try (ProbedServers members = new ProbedServers()) {
      int port = members.serve(PoolHealthCheck.Type.TCP);
      long start = 0;
      for (int i = -CONNECTIONS; i < CONNECTIONS; i++) {
        if (i == 0) {
          start = threads.getCurrentThreadCpuTime();
        }
        InetAddress member = InetAddress.getByName(ProbedServers.address(Math.abs(i)));
        SocketChannel.open(new InetSocketAddress(member, port)).close();
      }
      return Duration.ofNanos((threads.getCurrentThreadCpuTime() - start) / CONNECTIONS);
    }
  }
}
