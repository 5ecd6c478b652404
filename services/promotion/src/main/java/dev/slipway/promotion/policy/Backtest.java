package dev.slipway.promotion.policy;

import static dev.slipway.promotion.evidence.Pace.roughly;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutStatus.ErrorPattern;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.model.preview.Preview.Change;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.promotion.evidence.Observation;
import dev.slipway.promotion.evidence.Observation.Counts;
import dev.slipway.promotion.evidence.Past;
import dev.slipway.promotion.evidence.Tally;
import dev.slipway.promotion.reading.Archive;
import dev.slipway.promotion.reading.Bookmark;
import dev.slipway.promotion.reading.Readout;
import dev.slipway.promotion.rollout.Replay;
import dev.slipway.promotion.rollout.Replay.Ending;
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
final class Backtest {
  private static final Observation NOTHING =
      new Observation.Missing("EmptyResult", "there were no samples", "");

  private final PromotionPolicySpec policy;
  private final Archive archive;
  private final Map<Objective, Archive.Windows> windows;
  private final Map<Objective, Past> pasts = new HashMap<>();

  private Backtest(
      PromotionPolicySpec policy, Archive archive, Map<Objective, Archive.Windows> windows) {
    this.policy = policy;
    this.archive = archive;
    this.windows = windows;
  }

  /** The policy must have no {@code queryDelay}, so that its windows are those of the archive. */
  static CompletableFuture<Change> of(
      PromotionPolicySpec policy, Workload workload, Archive archive) {
    Map<Objective, Archive.Windows> windows = new HashMap<>();
    CompletableFuture<?> read = CompletableFuture.completedFuture(0);
    for (Objective objective : policy.objectives()) {
      read =
          read.thenCompose(unused -> archive.read(objective, workload.stable()))
              .thenAccept(found -> windows.put(objective, found));
    }
    return read.thenApplyAsync(
        unused -> new Backtest(policy, archive, windows).report(workload.name()));
  }

  private Change report(String name) {
    Instant first = Instant.EPOCH;
    for (Objective objective : policy.objectives()) {
      Archive.Windows found = requireNonNull(windows.get(objective));
      if (found.byEnd().isEmpty()) {
        return change(
            name,
            Impact.HELD,
            "was not replayed: "
                + (found.fault() == null
                    ? objective.name() + " has no past"
                    : found.fault().message()));
      }
      first = Collections.max(List.of(first, found.byEnd().firstKey().minus(policy.interval())));
      if (objective.counted()) {
        pasts.put(objective, archive.learn(objective, found));
      }
    }
    List<Replay> runs = new ArrayList<>();
    Instant start = first;
    for (Optional<Replay> run = from(start); run.isPresent(); run = from(start)) {
      runs.add(run.get());
      start = start.plus(run.get().length());
    }
    String span = roughly(Duration.between(first, archive.end()));
    if (runs.isEmpty()) {
      return change(
          name, Impact.HELD, "has " + span + " of past, too little for one Rollout to end");
    }
    List<Duration> passes = lengths(runs, Ending.PROMOTED);
    boolean bursty =
        runs.get(0).course().readings().stream()
            .anyMatch(
                each -> each.forecast() != null && each.forecast().errors() == ErrorPattern.BURSTY);
    return change(
        name,
        passes.size() >= 0.95 * runs.size()
                && lengths(runs, Ending.REJECTED).size() <= 0.01 * runs.size()
            ? Impact.NOTE
            : Impact.HELD,
        "in its last %s%s: %s of %s Rollouts would have been rejected, and %s would have reached the deadline%s"
            .formatted(
                span,
                bursty ? ", with bursts of errors" : "",
                lengths(runs, Ending.REJECTED).size(),
                runs.size(),
                lengths(runs, Ending.INCONCLUSIVE).size(),
                passes.isEmpty()
                    ? ""
                    : ". A pass would take %s, and at most %s"
                        .formatted(
                            roughly(passes.get(passes.size() / 2)),
                            roughly(passes.get(passes.size() - 1)))));
  }

  private Optional<Replay> from(Instant start) {
    return Replay.of(policy, this::read, start, archive.end());
  }

  private Readout read(Objective objective, Wanted step, Instant from, Instant to) {
    Observation seen = requireNonNull(windows.get(objective)).byEnd().getOrDefault(to, NOTHING);
    if (seen instanceof Counts counts && !step.shadow()) {
      // The canary would have had only the step's share of the requests.
      Tally all = counts.canary();
      double share = step.weight() / 100.0;
      seen = new Counts(new Tally(all.bad() * share, all.total() * share), Tally.NONE);
    }
    return new Readout(seen, Bookmark.NONE, pasts.get(objective));
  }

  private static List<Duration> lengths(List<Replay> runs, Ending ending) {
    return runs.stream()
        .filter(run -> run.ending() == ending)
        .map(Replay::length)
        .sorted()
        .toList();
  }

  static Change change(String name, Impact impact, String text) {
    return new Change(ApplyRef.of("Replay", name), impact, name + " " + text, null);
  }
}
