package dev.slipway.bench.peers;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.model.Json;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.TreeMap;

/** Runs the tools in turn. For each row, each gets a new API server and new processes. */
public final class PeerRunner {
  private final PeerSettings settings;
  private final PeerInstallation installed;
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final PeerResults results = new PeerResults(new ArrayList<>(), new ArrayList<>());

  private PeerRunner(PeerSettings settings, PeerInstallation installed) {
    this.settings = settings;
    this.installed = installed;
  }

  /** Takes the file for the results, and then the settings. */
  public static void main(String[] arguments) throws Exception {
    System.setProperty("java.util.logging.manager", "org.jboss.logmanager.LogManager");
    PeerSettings settings =
        PeerSettings.of(BenchSettings.of(List.of(arguments).subList(1, arguments.length)));
    PeerResults results = run(settings, settings.tools(), new PeerInstallation(settings.crds()));
    Files.writeString(Path.of(arguments[0]), Json.text(results));
    System.exit(0);
  }

  static PeerResults run(PeerSettings settings, List<PeerTool> tools, PeerInstallation installed)
      throws InterruptedException {
    PeerRunner runner = new PeerRunner(settings, installed);
    try {
      for (List<PeerRow> rows : runner.rowsThatShareServers()) {
        runner.measureCeilings(rows);
        tools.forEach(tool -> runner.measure(tool, rows));
      }
      return runner.results;
    } finally {
      HttpEndpoint.await(runner.vertx.close());
    }
  }

  private Collection<List<PeerRow>> rowsThatShareServers() {
    return settings.fresh()
        ? settings.rows().stream()
            .collect(groupingBy(PeerRow::base, TreeMap::new, toList()))
            .values()
        : List.of(settings.rows());
  }

  private void measureCeilings(List<PeerRow> rows) throws InterruptedException {
    try (TargetApiServer target = new TargetApiServer(vertx)) {
      PeerCeilings ceilings = new PeerCeilings(target, settings);
      ceilings.warmUp();
      for (PeerRow row : rows) {
        results.ceilings().add(new PeerResults.Ceiling(row, ceilings.of(row).toNanos()));
      }
    }
  }

  /** A tool that fails loses these rows, and the run goes on. */
  private void measure(PeerTool tool, List<PeerRow> rows) {
    Deque<PeerRow> left = new ArrayDeque<>(rows);
    try (TargetApiServer target = new TargetApiServer(vertx);
        CountingGitServer git = new CountingGitServer(target.folder().resolve("git"));
        Contender contender = create(tool, target)) {
      try {
        if (contender instanceof PeerContender) {
          contender.start();
        }
        PeerMeasurements measurements = new PeerMeasurements(contender, target, git, settings);
        measurements.warmUp(left.element().layout);
        while (!left.isEmpty()) {
          RunCost cost = measurements.measure(left.element());
          add(new PeerResults.Entry(left.remove(), tool, cost, null));
        }
      } finally {
        if (!left.isEmpty()) {
          contender
              .processNames()
              .forEach(name -> System.err.println(contender.folder().log(name).excerpt()));
        }
      }
    } catch (Exception e) {
      e.printStackTrace();
      String failure = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      left.forEach(row -> add(new PeerResults.Entry(row, tool, null, failure)));
    }
  }

  private Contender create(PeerTool tool, TargetApiServer target)
      throws IOException, InterruptedException {
    return switch (tool) {
      case SLIPWAY -> new SlipwayContender(vertx, settings.product(), target);
      case FLUX, FLUX_TUNED ->
          new FluxContender(target, tool.tuned(), installed, settings.driftInterval());
      case ARGOCD, ARGOCD_TUNED -> new ArgoCdContender(target, tool.tuned(), installed);
    };
  }

  // Printed at once, so that a long run shows progress.
  private void add(PeerResults.Entry entry) {
    results.entries().add(entry);
    System.err.println(PeerReport.line(settings, entry));
  }
}
