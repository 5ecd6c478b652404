package dev.slipway.promotion.rollout;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.promotion.query.ObjectiveReading;
import dev.slipway.promotion.rollout.RolloutDecider.Facts;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a Rollout ends when the {@link RolloutDecider} is given recorded traffic. Each step is
 * reached at once, and each approval given.
 *
 * @param state as it was at the end
 */
public record RolloutReplay(Ending ending, Duration length, RolloutState state) {
  /** An inconclusive one reached the deadline. */
  public enum Ending {
    PROMOTED,
    REJECTED,
    INCONCLUSIVE
  }

  /** What a canary showed between two times. */
  public interface Recording {
    ObjectiveReading read(Objective objective, Wanted step, Instant from, Instant to);
  }

  /** Empty if the recording ends first. */
  public static Optional<RolloutReplay> of(
      PromotionPolicySpec policy, Recording recording, Instant start, Instant last) {
    RolloutSpec spec = spec();
    RolloutState state = RolloutState.NEW;
    Instant now = start;
    while (state.outcome() == null && !state.overdue()) {

      StepAnalysis analysis = state.analysis();
      AnalysisRound round = null;
      if (analysis != null && !state.current().approval()) {
        now = state.nextReading().orElseThrow();
        Instant end = now.minus(policy.queryDelay());
        if (end.isAfter(last)) {
          return Optional.empty();
        }
        Wanted step = state.wanted();
        Map<ObjectiveCheck, ObjectiveReading> results = new HashMap<>();
        for (ObjectiveCheck check : state.checks(spec)) {
          results.put(check, recording.read(check.objective(), step, analysis.readUntil(), end));
        }
        round = new AnalysisRound(analysis.readUntil(), end, results);
      }
      SubjectReport ready = SubjectReport.readyAt(state.step(), 0);
      state = RolloutDecider.decide(state, new Facts(spec, ready, policy, round, true, now));
    }
    return Optional.of(
        new RolloutReplay(ending(state.outcome()), Duration.between(start, now), state));
  }

  private static Ending ending(@Nullable Outcome outcome) {
    if (outcome == null || outcome.reason().equals(RolloutReason.INCONCLUSIVE.wireName())) {
      return Ending.INCONCLUSIVE;
    }
    return outcome.result() == Result.PROMOTED ? Ending.PROMOTED : Ending.REJECTED;
  }

  private static RolloutSpec spec() {
    Members none = new Members(List.of(), List.of());
    return new RolloutSpec(
        "replay",
        new RolloutSpec.Subject("Application", "replay"),
        "replay",
        "stable",
        "canary",
        List.of(new RolloutSpec.Target(null, "stable", none, none)),
        null,
        null);
  }
}
