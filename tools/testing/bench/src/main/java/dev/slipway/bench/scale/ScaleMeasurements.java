package dev.slipway.bench.scale;

import static dev.slipway.bench.harness.ResultTable.percentile;
import static dev.slipway.bench.harness.ResultTable.ratio;
import static dev.slipway.bench.harness.ResultTable.rounded;
import static dev.slipway.bench.harness.ResultTable.time;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.scale.CostMeter.Cost;
import dev.slipway.bench.scale.SpecPublisher.Version;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.model.Json;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;

/** One method for each measurement on a running fleet. Each leaves the fleet Ready. */
record ScaleMeasurements(
    ScaleDriver fleet, CostMeter meter, BenchSettings settings, ResultTable table) {
  private static final int LATENCY_TARGET = 5;
  private static final int ADMISSION_TARGET = 2000;
  private static final int SLOWDOWN_TARGET_PERCENT = 10;
  private static final Duration TAKEOVER_TARGET = Duration.ofSeconds(15);
  private static final Duration SILENCE_TARGET = Duration.ofMinutes(1);
  private static final int APPLICATION_ROUNDS = 9;
  private static final int MACHINE_ROUNDS = 3;
  private static final String FIRST = "reconciler";
  private static final String SECOND = "reconciler-2";
  private static final String SHARDS_HELD = "slipway_shards_held";
  private static final String CHANGES = "slipway_time_to_ready_seconds_count";

  /** The routine checks of a fleet in which nothing changes. */
  void rest() throws Exception {
    fleet.awaitIdle(FIRST);
    Cost cost =
        meter.measure(
            "rest", () -> Threads.pause(Duration.ofSeconds(settings.number("restSeconds", 60))));
    table.row(
        "At rest, the services use",
        rounded(ratio(cost.ofServices(), cost.time())) + " cores",
        "talos alone: " + rounded(ratio(cost.of("talos"), cost.time())));
  }

  /** Alternates with the baseline, one spec at a time, so that both see the same load. */
  void latency() throws Exception {
    int samples = settings.number("samples", 500);
    List<Duration> ours = new ArrayList<>();
    List<Duration> bare = new ArrayList<>();
    byte[] payload = Json.bytes(ScaleSpecs.application(0, 0, 1));
    try (LatencyBaseline bareHops = new LatencyBaseline(fleet.services, fleet.publisher)) {
      meter.measure(
          "latency",
          () -> {
            for (int sample = -samples / 5; sample < samples; sample++) {
              Duration baseline = bareHops.time(payload);
              Duration toWrite = timeToFirstWrite(Math.floorMod(sample, fleet.size.clusters()));
              if (sample >= 0) {
                bare.add(baseline);
                ours.add(toWrite);
              }
            }
          });
    }
    table.row(
        "Spec event to first write, median",
        compared(ours, bare, 50),
        "two hops and a commit: " + time(percentile(bare, 50)));
    table.row(
        "The same, p99 of " + samples,
        compared(ours, bare, 99),
        time(percentile(bare, 99)),
        LATENCY_TARGET + " times",
        ratio(percentile(ours, 99), percentile(bare, 99)) <= LATENCY_TARGET);
  }

  /** A new generation of every Application, each in an event of its own, until the last reply. */
  void admission() throws Exception {
    admit("admission", "while the reconciler applies them", () -> {});
    fleet.services.freeze(FIRST);
    admit("admission-alone", "while the reconciler is paused", () -> fleet.services.thaw(FIRST));
  }

  /** A tenth of the clusters hang, and all their Applications have a change to deliver. */
  void unreachable() throws Exception {
    int count = fleet.size.clusters();
    List<Integer> lost = Tasks.numbers(0, count / 10);
    List<Integer> rest = Tasks.numbers(count / 10, count);
    // A Machine's change costs several times an Application's.
    List<Integer> some = rest.subList(0, rest.size() / 3);
    // Or the rounds without an outage would run on colder JVMs.
    medianRound("applications-warm-up", rest, APPLICATION_ROUNDS, fleet::changeApplication);
    medianRound("machines-warm-up", some, 1, fleet::changeMachine);
    Duration applicationsBefore =
        medianRound("applications-reachable", rest, APPLICATION_ROUNDS, fleet::changeApplication);
    Duration machinesBefore =
        medianRound("machines-reachable", some, MACHINE_ROUNDS, fleet::changeMachine);
    lost.forEach(cluster -> fleet.site.cluster(cluster).hang());
    List<Version> stuck =
        new ArrayList<>(
            ScaleDriver.each(lost, fleet.size.applications(), fleet::changeApplication));
    List<Version> machines =
        ScaleDriver.each(
            lost,
            fleet.size.machines(),
            (cluster, machine) -> new Version(ScaleSpecs.machineKey(cluster, machine), 1));
    Duration silence =
        meter
            .measure(
                "outage",
                () -> fleet.awaitEach(machines, machine -> !fleet.publisher.ready(machine)))
            .time();
    table.row(
        "The last of %d silent nodes is noticed after".formatted(machines.size()),
        time(silence),
        "",
        time(SILENCE_TARGET),
        silence.compareTo(SILENCE_TARGET) <= 0);
    String outage = ", with %d clusters unreachable".formatted(lost.size());
    slowdownRow(
        "Change %,d other Applications".formatted(rest.size()) + outage,
        medianRound("applications-unreachable", rest, APPLICATION_ROUNDS, fleet::changeApplication),
        applicationsBefore);
    slowdownRow(
        "Change %,d other Machines".formatted(some.size()) + outage,
        medianRound("machines-unreachable", some, MACHINE_ROUNDS, fleet::changeMachine),
        machinesBefore);
    lost.forEach(cluster -> fleet.site.cluster(cluster).resume());
    stuck.addAll(machines);
    meter.measure("recovery", () -> fleet.awaitReady(stuck));
  }

  /** The second reconciler is frozen, so it neither leaves its group nor is started again. */
  void takeover() throws Exception {
    SplitServices services = fleet.services;
    List<Integer> all = Tasks.numbers(0, fleet.size.clusters());
    services.up(2);
    for (String process : List.of(SECOND, "talos-2", "inventory-2")) {
      fleet.awaitMetric(process, SHARDS_HELD, held -> held == KafkaClients.SHARDS / 2.0);
      fleet.awaitIdle(process);
    }
    double firstBefore = services.metric(FIRST, CHANGES);
    double secondBefore = services.metric(SECOND, CHANGES);
    Cost shared =
        meter.measure(
            "shared", () -> fleet.awaitReady(ScaleDriver.each(all, 1, fleet::changeApplication)));
    double first = services.metric(FIRST, CHANGES) - firstBefore;
    double second = services.metric(SECOND, CHANGES) - secondBefore;
    long share = Math.round(100 * first / (first + second));
    table.row(
        "Two reconcilers' shares of the changes",
        share + " % and " + (100 - share) + " %",
        "",
        "a third each, or more",
        Math.min(share, 100 - share) >= 33);

    fleet.awaitIdle(SECOND);
    meter.measure(
        "takeover",
        () -> {
          long start = System.nanoTime();
          services.freeze(SECOND);
          List<Version> changed = ScaleDriver.each(all, 1, fleet::changeApplication);
          fleet.awaitMetric(FIRST, SHARDS_HELD, held -> held == KafkaClients.SHARDS);
          takeoverRow("One stops; the other holds every shard after", start, "");
          fleet.awaitEach(changed, version -> fleet.writtenAt(version).isPresent());
          takeoverRow(
              "It has written a change to every cluster after",
              start,
              "with both, to Ready: " + time(shared.time()));
        });
  }

  private Duration timeToFirstWrite(int cluster) {
    long start = System.nanoTime();
    Version version = fleet.changeApplication(cluster, 0);
    fleet.awaitReady(List.of(version));
    return Duration.ofNanos(fleet.writtenAt(version).orElseThrow() - start);
  }

  private void admit(String name, String circumstance, CostMeter.Work afterwards) throws Exception {
    List<Version> sent = new ArrayList<>();
    Cost cost =
        meter.measure(
            name,
            () -> {
              sent.addAll(
                  ScaleDriver.each(
                      Tasks.numbers(0, fleet.size.clusters()),
                      fleet.size.applications(),
                      fleet::changeApplication));
              fleet.await(fleet.publisher::allAccepted, () -> "the gateway's replies");
            });
    long rate = Math.round(sent.size() * 1e9 / cost.time().toNanos());
    table.row(
        "Admit %,d specs %s".formatted(sent.size(), circumstance),
        "%,d a second".formatted(rate),
        "the gateway's processor time for one: " + time(cost.of("gateway").dividedBy(sent.size())),
        "%,d a second".formatted(ADMISSION_TARGET),
        rate >= ADMISSION_TARGET);
    afterwards.run();
    fleet.awaitReady(sent);
    fleet.awaitIdle(FIRST);
  }

  /** The time until one changed resource in each of the clusters is Ready. */
  private Duration medianRound(
      String name, List<Integer> clusters, int count, BiFunction<Integer, Integer, Version> change)
      throws Exception {
    List<Duration> rounds = new ArrayList<>();
    meter.measure(
        name,
        () -> {
          for (int round = 0; round < count; round++) {
            long start = System.nanoTime();
            fleet.awaitReady(ScaleDriver.each(clusters, 1, change));
            rounds.add(Duration.ofNanos(System.nanoTime() - start));
          }
        });
    System.err.println(name + ", each round: " + rounds.stream().map(ResultTable::time).toList());
    return percentile(rounds, 50);
  }

  private void slowdownRow(String measure, Duration during, Duration before) {
    long percent = Math.round(100 * (ratio(during, before) - 1));
    table.row(
        measure,
        "%s, %+d %%".formatted(time(during), percent),
        "with none: " + time(before),
        "under +" + SLOWDOWN_TARGET_PERCENT + " %",
        percent < SLOWDOWN_TARGET_PERCENT);
  }

  private void takeoverRow(String measure, long start, String baseline) {
    Duration time = Duration.ofNanos(System.nanoTime() - start);
    table.row(
        measure,
        time(time),
        baseline,
        TAKEOVER_TARGET.toSeconds() + " s",
        time.compareTo(TAKEOVER_TARGET) <= 0);
  }

  private static String compared(List<Duration> ours, List<Duration> bare, int percent) {
    Duration time = percentile(ours, percent);
    return time(time) + ", " + rounded(ratio(time, percentile(bare, percent))) + " times";
  }
}
