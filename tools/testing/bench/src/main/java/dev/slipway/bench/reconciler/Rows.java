package dev.slipway.bench.reconciler;

import static dev.slipway.bench.Table.percentile;
import static dev.slipway.bench.Table.ratio;
import static dev.slipway.bench.Table.rounded;
import static dev.slipway.bench.Table.time;

import dev.slipway.bench.Settings;
import dev.slipway.bench.Table;
import dev.slipway.bench.reconciler.Rig.Measured;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Each row of the reconciler's table: what is measured, and its target. */
final class Rows {
  private static final int SYNCS = 11;
  private static final Duration BETWEEN_EDITS = Duration.ofMillis(20);
  private static final Duration SETTLING = Duration.ofSeconds(10);

  private final Rig rig;
  private final Settings settings;
  private final Table table;
  private final Workload workload;
  private final boolean withKubectl;
  private @Nullable Measured<Duration> firstSync;
  private @Nullable Path kubectlFiles;

  Rows(Rig rig, Table table) {
    this.rig = rig;
    this.settings = rig.settings();
    this.table = table;
    this.workload = Workload.ofObjects("one", settings.number("objects", 5000));
    this.withKubectl = !settings.text("kubectl", "true").equals("false");
  }

  void first() throws Exception {
    Workload warmUp = Workload.ofObjects("warm-up", settings.number("warmUp", workload.objects()));
    rig.ceiling(warmUp.in("bare-warm-up"));
    Measured<Duration> cold = rig.syncAsOne(warmUp);
    table.row("First sync of a new process, " + warmUp.objects() + " objects", cost(cold), "");
    Duration before = rig.ceiling(workload.in("bare"));
    Measured<Duration> ours = synced();
    Duration ceiling = faster(before, rig.ceiling(workload.in("bare-after")));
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
        rig.measure(
            "unchanged", () -> repeat(SYNCS, () -> rig.applications().sync(workload.namespace())));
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
    Path file = workload.file(rig.repository(workload), 0);
    Files.writeString(file, Files.readString(file).replace(":1.0.0", ":1.0.1"));
    rig.commit(workload);
    Measured<Duration> ours =
        rig.measure("change", () -> rig.applications().sync(workload.namespace()));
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
    Workload unmanaged = new Workload("edited", 10);
    rig.ceiling(unmanaged);
    try (Edits bare = new Edits(rig.target().api(), unmanaged);
        Edits managed = new Edits(rig.target().api(), workload)) {
      repeat(samples / 4, () -> heal(managed));
      List<Duration> writes = repeat(samples, () -> afterPause(bare::untilSeen));
      List<Duration> heals =
          rig.measure("drift", () -> repeat(samples, () -> heal(managed))).value();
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
    Workload many = new Workload("many", settings.number("applications", 1000));
    rig.ceiling(new Workload("bare-many-warm-up", many.services() / 4 + 1));
    Measured<Duration> cold = rig.syncAsMany(many.in("many-warm-up"));
    String measure = many.services() + " Applications of 4 objects";
    table.row(measure + ", for the first time", cost(cold), "");
    Duration before = rig.ceiling(many.in("bare-many"));
    Measured<Duration> ours = rig.syncAsMany(many);
    Duration ceiling = faster(before, rig.ceiling(many.in("bare-many-after")));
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
    Workload each = Workload.ofObjects("watched", total / applications);
    long empty = rig.product().liveHeap();
    for (int i = 0; i < applications; i++) {
      rig.syncAsOne(each.in("watched-" + i));
    }
    Thread.sleep(SETTLING.toMillis());
    Duration span = Duration.ofSeconds(settings.number("idleSeconds", 60));
    Measured<Boolean> idle =
        rig.measure(
            "idle",
            () -> {
              Thread.sleep(span.toMillis());
              return true;
            });
    double percent = 100 * ratio(idle.processorTime(), span);
    long heap = rig.product().liveHeap();
    String measure = each.objects() * applications + " objects under watch";
    long limit = rig.product().heapLimit();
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
        "2 %",
        percent < 2);
  }

  private Measured<Duration> synced() throws Exception {
    if (firstSync == null) {
      firstSync = rig.syncAsOne(workload);
    }
    return firstSync;
  }

  private Duration kubectl() throws IOException, InterruptedException {
    if (kubectlFiles == null) {
      kubectlFiles = rig.filesOf(workload.in("kubectl"));
    }
    return rig.target().applyWithKubectl(kubectlFiles);
  }

  private Measured<Duration> kubectlAgain() throws Exception {
    if (kubectlFiles == null) {
      kubectl();
    }
    return rig.measure("kubectl", this::kubectl);
  }

  /** The next edit comes once this heal is reported. */
  private Duration heal(Edits edits) throws Exception {
    String before = rig.applications().lastResult(workload.namespace());
    Duration time = afterPause(edits::untilHealed);
    rig.applications().awaitResultAfter(workload.namespace(), before);
    return time;
  }

  private static Duration afterPause(Supplier<Duration> edit) throws InterruptedException {
    Thread.sleep(BETWEEN_EDITS.toMillis());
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
