package dev.slipway.promotion.policy;

import static dev.slipway.promotion.evidence.VerdictEstimate.roughly;
import static java.util.Objects.requireNonNull;

import dev.slipway.common.prometheus.QueryResult;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.StableBaseline;
import dev.slipway.promotion.evidence.WindowResult;
import dev.slipway.promotion.evidence.WindowResult.Counts;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.MetricHistoryReader;
import dev.slipway.promotion.query.ObjectiveReading;
import dev.slipway.promotion.rollout.RolloutReplay;
import dev.slipway.promotion.rollout.RolloutReplay.Ending;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Runs one Rollout after another over a workload's last day, as if it had been the canary. */
final class PolicyBacktest {
  private static final WindowResult NOTHING =
      new WindowResult.Missing(QueryResult.Cause.EMPTY.because("there were no samples"));

  private final PromotionPolicySpec policy;
  private final MetricHistoryReader history;
  private final Map<Objective, MetricHistoryReader.Windows> windows;
  private final Map<Objective, StableBaseline> baselines = new HashMap<>();

  private PolicyBacktest(
      PromotionPolicySpec policy,
      MetricHistoryReader history,
      Map<Objective, MetricHistoryReader.Windows> windows) {
    this.policy = policy;
    this.history = history;
    this.windows = windows;
  }

  /** The policy must have no {@code queryDelay}, so that its windows are those of the history. */
  static CompletableFuture<Change> of(
      PromotionPolicySpec policy, BacktestWorkload workload, MetricHistoryReader history) {
    Map<Objective, MetricHistoryReader.Windows> windows = new HashMap<>();
    CompletableFuture<?> read = CompletableFuture.completedFuture(0);
    for (Objective objective : policy.objectives()) {
      read =
          read.thenCompose(unused -> history.read(objective, workload.stable()))
              .thenAccept(found -> windows.put(objective, found));
    }
    return read.thenApplyAsync(
        unused -> new PolicyBacktest(policy, history, windows).report(workload.name()));
  }

  private Change report(String name) {
    Instant first = Instant.EPOCH;
    for (Objective objective : policy.objectives()) {
      MetricHistoryReader.Windows found = requireNonNull(windows.get(objective));
      if (found.byEnd().isEmpty()) {
        String why =
            found.fault() == null ? objective.name() + " has no past" : found.fault().message();
        return change(name, Impact.HELD, "was not replayed: " + why);
      }
      first = Collections.max(List.of(first, found.byEnd().firstKey().minus(policy.interval())));
      if (objective.counted()) {
        baselines.put(objective, history.learn(objective, found));
      }
    }
    List<RolloutReplay> runs = new ArrayList<>();
    Instant start = first;
    for (Optional<RolloutReplay> run = from(start); run.isPresent(); run = from(start)) {
      runs.add(run.get());
      start = start.plus(run.get().length());
    }
    String span = roughly(Duration.between(first, history.end()));
    if (runs.isEmpty()) {
      return change(
          name, Impact.HELD, "has " + span + " of past, too little for one Rollout to end");
    }
    List<Duration> passes = lengths(runs, Ending.PROMOTED);
    boolean bursty =
        runs.get(0).state().readings().stream()
            .anyMatch(
                each -> each.forecast() != null && each.forecast().errors() == ErrorPattern.BURSTY);
    int rejected = lengths(runs, Ending.REJECTED).size();
    String text =
        "in its last %s%s: %s of %s Rollouts would have been rejected, and %s would have reached the deadline"
            .formatted(
                span,
                bursty ? ", with bursts of errors" : "",
                rejected,
                runs.size(),
                runs.size() - rejected - passes.size());
    if (!passes.isEmpty()) {
      text += ". A pass would take " + roughly(passes.get(passes.size() / 2));
      text += ", and at most " + roughly(passes.get(passes.size() - 1));
    }
    boolean sound = passes.size() >= 0.95 * runs.size() && rejected <= 0.01 * runs.size();
    return change(name, sound ? Impact.NOTE : Impact.HELD, text);
  }

  private Optional<RolloutReplay> from(Instant start) {
    return RolloutReplay.of(policy, this::read, start, history.end());
  }

  private ObjectiveReading read(Objective objective, Wanted step, Instant from, Instant to) {
    WindowResult seen = requireNonNull(windows.get(objective)).byEnd().getOrDefault(to, NOTHING);
    if (seen instanceof Counts counts && !step.shadow()) {
      // The canary would have had only the step's share of the requests.
      ErrorCount all = counts.canary();
      double share = step.weight() / 100.0;
      seen = new Counts(new ErrorCount(all.bad() * share, all.total() * share), ErrorCount.NONE);
    }
    return new ObjectiveReading(seen, CounterCursor.NONE, baselines.get(objective));
  }

  private static List<Duration> lengths(List<RolloutReplay> runs, Ending ending) {
    return runs.stream()
        .filter(run -> run.ending() == ending)
        .map(RolloutReplay::length)
        .sorted()
        .toList();
  }

  static Change change(String name, Impact impact, String text) {
    return new Change(ApplyRef.of("Replay", name), impact, name + " " + text, null);
  }
}
