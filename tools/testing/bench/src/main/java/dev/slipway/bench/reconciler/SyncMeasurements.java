package dev.slipway.bench.reconciler;

import static dev.slipway.bench.harness.ResultTable.percentile;
import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.reconciler.SyncDriver.Measured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One method for each row of the reconciler's table. */
final class SyncMeasurements {
  private static final int SYNCS = 11;
  private static final Duration SETTLING = Duration.ofSeconds(10);

  private final SyncDriver driver;
  private final BenchSettings settings;
  private final ResultTable table;
  private final SampleWorkload workload;
  private final boolean withKubectl;
  private @Nullable Measured<Duration> firstSync;
  private @Nullable Path kubectlFiles;

  SyncMeasurements(SyncDriver driver, ResultTable table) {
    this.driver = driver;
    this.settings = driver.settings();
    this.table = table;
    this.workload = SampleWorkload.ofObjects("one", settings.number("objects", 5000));
    this.withKubectl = !settings.text("kubectl", "true").equals("false");
  }

  void first() throws Exception {
    SampleWorkload warmUp =
        SampleWorkload.ofObjects("warm-up", settings.number("warmUp", workload.objects()));
    driver.timeBareClient(warmUp.in("bare-warm-up"));
    Measured<Duration> cold = driver.syncAsOne(warmUp);
    table.row("First sync of a new process, " + warmUp.objects() + " objects", cost(cold), "");
    Duration before = driver.timeBareClient(workload.in("bare"));
    Measured<Duration> ours = synced();
    Duration ceiling = faster(before, driver.timeBareClient(workload.in("bare-after")));
    String measure = "First sync, " + workload.objects() + " objects";
    double times = ratio(ours.value(), ceiling);
    table.row(
        measure,
        cost(ours) + ", " + rounded(times) + " times the ceiling",
        "bare client " + time(ceiling),
        "1.25 times",
        times <= 1.25);
    if (withKubectl) {
      Duration kubectl = kubectl();
      table.row(
          measure,
          time(ours.value()),
          "kubectl " + time(kubectl),
          "ahead",
          ours.value().compareTo(kubectl) < 0);
    }
  }

  void unchanged() throws Exception {
    synced();
    Measured<List<Duration>> ours =
        driver.measure(
            "unchanged",
            () -> repeat(SYNCS, () -> driver.applications().sync(workload.namespace())));
    Duration median = percentile(ours.value(), 50);
    String measure = "Sync with nothing changed, median of " + SYNCS;
    String seen = time(median) + ", " + ours.writes() + " writes";
    if (withKubectl) {
      Measured<Duration> kubectl = kubectlAgain();
      double times = ratio(kubectl.value(), median);
      table.row(
          measure,
          seen + ", " + rounded(times) + " times faster",
          "kubectl " + time(kubectl.value()) + ", " + kubectl.writes() + " writes",
          "20 times, no write",
          times >= 20 && ours.writes() == 0);
    } else {
      table.row(measure, seen, "");
    }
  }

  void change() throws Exception {
    synced();
    Path file = workload.file(driver.repository(workload), 0);
    Files.writeString(file, Files.readString(file).replace(":1.0.0", ":1.0.1"));
    driver.commit(workload);
    Measured<Duration> ours =
        driver.measure("change", () -> driver.applications().sync(workload.namespace()));
    table.row(
        "One object changed in git",
        time(ours.value()) + ", writes: " + ours.writes(),
        "kubectl sends every object, as above",
        "one write",
        ours.writes() == 1);
  }

  void drift() throws Exception {
    synced();
    int samples = settings.number("edits", 200);
    SampleWorkload unmanaged = new SampleWorkload("edited", 10);
    driver.timeBareClient(unmanaged);
    try (DriftTimer bare = new DriftTimer(driver.target().api(), unmanaged);
        DriftTimer managed = new DriftTimer(driver.target().api(), workload)) {
      repeat(samples / 4, () -> heal(managed));
      List<Duration> writes = repeat(samples, () -> afterPause(bare::untilSeen));
      List<Duration> heals =
          driver.measure("drift", () -> repeat(samples, () -> heal(managed))).value();
      Duration ours = percentile(heals, 99);
      double times = ratio(ours, percentile(writes, 99));
      table.row(
          "Drift to healed, p99 (median) of " + samples,
          spread(heals) + ", " + rounded(times) + " times",
          "a write and its event " + spread(writes),
          "10 times, and 250 ms",
          times <= 10 && ours.toMillis() < 250);
    }
  }

  void many() throws Exception {
    SampleWorkload many = new SampleWorkload("many", settings.number("applications", 1000));
    driver.timeBareClient(new SampleWorkload("bare-many-warm-up", many.services() / 4 + 1));
    Measured<Duration> cold = driver.syncAsMany(many.in("many-warm-up"));
    String measure = many.services() + " Applications of 4 objects";
    table.row(measure + ", for the first time", cost(cold), "");
    Duration before = driver.timeBareClient(many.in("bare-many"));
    Measured<Duration> ours = driver.syncAsMany(many);
    Duration ceiling = faster(before, driver.timeBareClient(many.in("bare-many-after")));
    double times = ratio(ours.value(), ceiling);
    table.row(
        measure,
        cost(ours) + ", " + rounded(times) + " times the ceiling",
        "bare client " + time(ceiling),
        "2 times",
        times <= 2);
  }

  void watch() throws Exception {
    int total = settings.number("watched", 50_000);
    int applications = Math.max(1, total / workload.objects());
    SampleWorkload each = SampleWorkload.ofObjects("watched", total / applications);
    long empty = driver.reconciler().liveHeap();
    for (int i = 0; i < applications; i++) {
      driver.syncAsOne(each.in("watched-" + i));
    }
    Thread.sleep(SETTLING.toMillis());
    Duration span = Duration.ofSeconds(settings.number("idleSeconds", 60));
    Measured<Boolean> idle =
        driver.measure(
            "idle",
            () -> {
              Thread.sleep(span.toMillis());
              return true;
            });
    double percent = 100 * ratio(idle.processorTime(), span);
    long heap = driver.reconciler().liveHeap();
    String measure = each.objects() * applications + " objects under watch";
    long limit = driver.reconciler().heapLimit();
    table.row(
        measure + ", heap",
        heap + " MiB live, under a limit of " + limit + " MiB",
        "with none " + empty + " MiB",
        "512 MiB",
        heap <= 512);
    table.row(
        measure + ", idle for " + span.toSeconds() + " s",
        rounded(percent) + " % of one core, " + idle.writes() + " writes",
        "",
        "1 %",
        percent < 1);
  }

  private Measured<Duration> synced() throws Exception {
    if (firstSync == null) {
      firstSync = driver.syncAsOne(workload);
    }
    return firstSync;
  }

  private Duration kubectl() throws IOException, InterruptedException {
    if (kubectlFiles == null) {
      kubectlFiles = driver.filesOf(workload.in("kubectl"));
    }
    return driver.target().applyWithKubectl(kubectlFiles);
  }

  private Measured<Duration> kubectlAgain() throws Exception {
    if (kubectlFiles == null) {
      kubectl();
    }
    return driver.measure("kubectl", this::kubectl);
  }

  /** The next edit comes once this heal is reported. */
  private Duration heal(DriftTimer edits) throws Exception {
    String before = driver.applications().lastResult(workload.namespace());
    Duration time = afterPause(edits::untilHealed);
    driver.applications().awaitResultAfter(workload.namespace(), before);
    return time;
  }

  private static Duration afterPause(Supplier<Duration> edit) throws InterruptedException {
    Thread.sleep(DriftTimer.BETWEEN_EDITS.toMillis());
    return edit.get();
  }

  private static List<Duration> repeat(int times, Callable<Duration> step) throws Exception {
    List<Duration> samples = new ArrayList<>();
    for (int i = 0; i < times; i++) {
      samples.add(step.call());
    }
    return samples;
  }

  /** The API server's speed changes as it fills, and that must not count in Slipway's favour. */
  private static Duration faster(Duration before, Duration after) {
    return before.compareTo(after) < 0 ? before : after;
  }

  private static String spread(List<Duration> samples) {
    return time(percentile(samples, 99)) + " (" + time(percentile(samples, 50)) + ")";
  }

  private static String cost(Measured<Duration> sync) {
    return time(sync.value()) + " (CPU " + time(sync.processorTime()) + ")";
  }
}
