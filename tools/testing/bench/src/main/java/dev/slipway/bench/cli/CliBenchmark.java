package dev.slipway.bench.cli;

import dev.slipway.bench.Benchmark;
import dev.slipway.bench.Settings;
import dev.slipway.bench.Site;
import dev.slipway.bench.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** How long a person waits for {@code slipway get}. */
public final class CliBenchmark implements Benchmark {
  private static final Duration TARGET = Duration.ofMillis(500);

  @Override
  public String name() {
    return "cli";
  }

  @Override
  public void run(Settings settings, Table table) throws Exception {
    int calls = settings.number("calls", 21);
    try (Site site = new Site(settings.product())) {
      site.start(5);
      Duration get = median(site, calls, "get", "hosts");
      table.row(
          "`slipway get hosts`, 10 of them",
          Table.time(get),
          "`slipway --version`: " + Table.time(median(site, calls, "--version")),
          "under " + Table.time(TARGET),
          get.compareTo(TARGET) < 0);
    }
    table.note("From the start of the process to its end, as the median of " + calls + " calls.");
  }

  /** As many calls go first, while the site settles. */
  private static Duration median(Site site, int calls, String... arguments)
      throws IOException, InterruptedException {
    List<Duration> times = new ArrayList<>();
    for (int call = 0; call < 2 * calls; call++) {
      long start = System.nanoTime();
      site.slipway(arguments);
      times.add(Duration.ofNanos(System.nanoTime() - start));
    }
    return Table.percentile(times.subList(calls, 2 * calls), 50);
  }
}
