package dev.slipway.bench.decisions;

import static dev.slipway.promotion.rollout.RolloutReplay.Ending.PROMOTED;
import static dev.slipway.promotion.rollout.RolloutReplay.Ending.REJECTED;
import static java.util.Objects.requireNonNull;

import dev.slipway.bench.harness.BenchSettings;
import dev.slipway.bench.harness.Benchmark;
import dev.slipway.bench.harness.ResultTable;
import dev.slipway.promotion.evidence.StableBaseline;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The decider against the rules of Flagger and Argo Rollouts, on the same seeded traffic. */
public final class DecisionsBenchmark implements Benchmark {
  private static final List<Double> RATES = List.of(5.0, 50.0, 500.0);
  private static final double THIN = 0.5;
  private static final List<Double> TIMES_THE_BUDGET = List.of(0.5, 2.0, 10.0);
  private static final List<String> PARTS = List.of("steady", "bursty", "measured");

  /** What release 0.1.0 took for a good canary with steady errors, by requests a second. */
  private static final Map<Double, Double> FORMER_MINUTES = Map.of(5.0, 5.7, 50.0, 4.1, 500.0, 4.1);

  /** Stable is always at half the budget. */
  private record Cell(
      BurstPattern stable, BurstPattern canary, boolean shared, double times, double rate) {
    @Override
    public String toString() {
      return "Stable %s; canary %s%s; %s %%; %s/s"
          .formatted(stable, canary, shared ? ", shared" : "", plain(times), plain(rate));
    }
  }

  @Override
  public String name() {
    return "decisions";
  }

  @Override
  public void run(BenchSettings settings, ResultTable table) {
    Session session =
        new Session(
            table,
            settings.number("replays", 2000),
            settings.number("seed", 1),
            Duration.ofMinutes(settings.number("past", 1440)));
    List<BurstPattern> patterns = patterns(settings.text("bursts", "20/10,5/10,60/10,20/20"));
    List<String> parts = settings.someOf("rows", PARTS);
    if (parts.contains("steady")) {
      session.cells(
          BurstPattern.NONE,
          BurstPattern.NONE,
          false,
          Stream.concat(Stream.of(THIN), RATES.stream()).toList());
    }
    for (BurstPattern bursts : parts.contains("bursty") ? patterns : List.<BurstPattern>of()) {
      session.cells(bursts, bursts, false, RATES);
      session.cells(bursts, bursts, true, RATES);
      session.cells(BurstPattern.NONE, bursts, false, RATES);
    }
    if (parts.contains("measured")) {
      session.measured();
    }
    table.note(
        "A cell is: % promoted / % rejected; mean minutes; mean failed requests until the decision. The other runs reached the deadline. Each row is "
            + session.runs
            + " runs.");
  }

  private static List<BurstPattern> patterns(String text) {
    return Arrays.stream(text.split(",", -1))
        .map(
            each -> {
              if (!each.matches("([2-9]|[1-9]\\d{1,3})/([2-9]|[1-9]\\d{1,2})")) {
                throw new IllegalArgumentException(
                    "bursts must be like 20/10, for 20 s and a tenth of the time, with both from 2, but has "
                        + each);
              }
              String[] parts = each.split("/", -1);
              return new BurstPattern(Integer.parseInt(parts[0]), Integer.parseInt(parts[1]));
            })
        .toList();
  }

  private static String plain(double number) {
    return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
  }

  private static final class Session {
    private final ResultTable table;
    private final int runs;
    private final int seed;
    private final Duration past;
    private final Map<String, List<StableBaseline>> pasts = new HashMap<>();

    Session(ResultTable table, int runs, int seed, Duration past) {
      this.table = table;
      this.runs = runs;
      this.seed = seed;
      this.past = past;
    }

    void cells(BurstPattern stable, BurstPattern canary, boolean shared, List<Double> rates) {
      for (double times : TIMES_THE_BUDGET) {
        rates.forEach(rate -> cell(new Cell(stable, canary, shared, times, rate)));
      }
    }

    private void cell(Cell cell) {
      List<StableBaseline> learnt =
          pasts.computeIfAbsent(cell.stable() + " " + cell.rate(), key -> learn(key, cell));
      long[] seeds = seeds(cell.toString(), 4);
      IntFunction<SeededTraffic> canary =
          i ->
              new SeededTraffic(
                  seeds[4 * i],
                  seeds[4 * i + 1],
                  cell.rate(),
                  cell.times() * CanaryRules.BUDGET,
                  cell.canary());
      IntFunction<SeededTraffic> stable =
          i -> stable(cell, seeds[4 * i + (cell.shared() ? 0 : 2)], seeds[4 * i + 3]);
      RunStatistics ours =
          RunStatistics.of(
              runs, i -> CanaryRules.slipway(canary.apply(i), stable.apply(i), learnt.get(i)));
      RunStatistics flagger = RunStatistics.of(runs, i -> CanaryRules.flagger(canary.apply(i)));
      RunStatistics argo = RunStatistics.of(runs, i -> CanaryRules.argo(canary.apply(i)));
      String theirs = "Flagger " + flagger.summary() + ", Argo " + argo.summary();
      boolean good = cell.times() < 1;
      boolean few = ours.percent(REJECTED) <= 1;
      boolean most = ours.percent(PROMOTED) >= 95;
      BiConsumer<String, Boolean> row =
          (target, met) -> table.row(cell.toString(), ours.summary(), theirs, target, met);
      if (!cell.stable().equals(BurstPattern.NONE)) {
        int limit = cell.times() == 2 ? 6 : 1;
        row.accept(
            good ? "≤ 1 % rejected, ≥ 95 % promoted" : "≤ " + limit + " % promoted",
            good ? few && most : ours.percent(PROMOTED) <= limit);
      } else if (good && (cell.rate() == THIN || !cell.canary().equals(BurstPattern.NONE))) {
        row.accept("≤ 1 % rejected", few);
      } else if (!cell.canary().equals(BurstPattern.NONE)) {
        // No rule can tell these from a flawless canary in the time that the steps last.
        long quiet =
            IntStream.range(0, runs)
                .filter(i -> canary.apply(i).until(60L * CanaryRules.MINUTES).bad() == 0)
                .count();
        table.row(
            cell.toString(),
            ours.summary(),
            theirs + String.format(Locale.ROOT, ", floor %.2f", 100.0 * quiet / runs));
      } else if (good) {
        double minutes = 1.5 * requireNonNull(FORMER_MINUTES.get(cell.rate()));
        row.accept(
            String.format(
                Locale.ROOT, "≤ 1 %% rejected, ≥ 95 %% promoted, ≤ %.2f minutes", minutes),
            few && most && ours.minutes() <= minutes);
      } else if (cell.times() == 2) {
        row.accept("≤ 1 % promoted", ours.percent(PROMOTED) <= 1);
      } else if (cell.rate() == THIN) {
        table.row(cell.toString(), ours.summary(), theirs);
      } else {
        row.accept(
            "≤ ⅓ of Flagger's failed requests",
            ours.failedRequests() <= flagger.failedRequests() / 3);
      }
    }

    /** Gives each run its own history of stable's errors. */
    private List<StableBaseline> learn(String key, Cell cell) {
      long[] seeds = seeds(key, 2);
      return IntStream.range(0, runs)
          .parallel()
          .mapToObj(i -> CanaryRules.learn(stable(cell, seeds[2 * i], seeds[2 * i + 1]), past))
          .toList();
    }

    private static SeededTraffic stable(Cell cell, long timingSeed, long seed) {
      return new SeededTraffic(
          timingSeed, seed, cell.rate(), CanaryRules.BUDGET / 2, cell.stable());
    }

    void measured() {
      for (int minutes : List.of(CanaryRules.MINUTES, 40)) {
        for (int percent : List.of(1, 5, 20, 50, 100)) {
          String name =
              "Measured; %s %% of readings breach; %s minutes".formatted(percent, minutes);
          table.row(
              name,
              measured(name, percent, null, minutes),
              "failureLimit 0: %s, failureLimit 2: %s"
                  .formatted(
                      measured(name, percent, 0, minutes), measured(name, percent, 2, minutes)));
        }
      }
    }

    private String measured(String name, int percent, @Nullable Integer failureLimit, int minutes) {
      long[] seeds = seeds(name, 1);
      return RunStatistics.of(
              runs,
              i -> {
                SplittableRandom random = new SplittableRandom(seeds[i]);
                return CanaryRules.measured(
                    () -> random.nextInt(100) < percent, failureLimit, minutes);
              })
          .endings();
    }

    /** Seeds depend on the row's name, so its result is the same whichever other rows are run. */
    private long[] seeds(String row, int forEachRun) {
      return new SplittableRandom(((long) seed << 32) + row.hashCode())
          .longs((long) runs * forEachRun)
          .toArray();
    }
  }
}
