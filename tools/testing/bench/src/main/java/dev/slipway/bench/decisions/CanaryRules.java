package dev.slipway.bench.decisions;

import dev.slipway.model.kinds.promotion.PrometheusRef;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Step;
import dev.slipway.promotion.evidence.ErrorCount;
import dev.slipway.promotion.evidence.StableBaseline;
import dev.slipway.promotion.evidence.WindowResult;
import dev.slipway.promotion.query.CounterCursor;
import dev.slipway.promotion.query.ObjectiveReading;
import dev.slipway.promotion.rollout.RolloutReplay;
import dev.slipway.promotion.rollout.RolloutReplay.Ending;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Slipway's decider, and models of the rules that it is compared with. */
final class CanaryRules {
  static final double BUDGET = 0.01;

  private static final Duration INTERVAL = Duration.ofSeconds(30);

  /** The four minutes that the policy's steps last. */
  static final int MINUTES = 4;

  private static final int FLAGGER_FAILED_CHECKS = 5;
  private static final int ARGO_FAILURE_LIMIT = 3;

  private static final PromotionPolicySpec COUNTED =
      policy(
          new Objective("errors", "bad", "total", null, null, BUDGET, 200, null, null, null),
          MINUTES);

  /** How one canary fared under one rule, and how many requests it failed until then. */
  record Run(Ending ending, double failedRequests, long seconds) {}

  private CanaryRules() {}

  static StableBaseline learn(SeededTraffic stable, Duration span) {
    List<ErrorCount> windows =
        Stream.generate(() -> stable.next((int) INTERVAL.toSeconds() / SeededTraffic.TICK_SECONDS))
            .limit(span.dividedBy(INTERVAL))
            .toList();
    return StableBaseline.of(windows, INTERVAL, BUDGET, Instant.EPOCH);
  }

  static Run slipway(SeededTraffic canary, SeededTraffic stable, StableBaseline past) {
    RolloutReplay replay =
        replay(
            COUNTED,
            (objective, step, from, to) ->
                new ObjectiveReading(
                    new WindowResult.Counts(
                        canary.between(from.getEpochSecond(), to.getEpochSecond()),
                        stable.between(from.getEpochSecond(), to.getEpochSecond())),
                    CounterCursor.NONE,
                    past));
    return after(replay.length().toSeconds(), replay.ending(), canary);
  }

  /** A measured objective, with steps that last this long together. */
  static Run measured(BooleanSupplier breaches, @Nullable Integer failureLimit, int minutes) {
    RolloutReplay replay =
        replay(
            policy(
                new Objective(
                    "latency", null, null, "query", null, 1.0, null, failureLimit, null, null),
                minutes),
            (objective, step, from, to) ->
                ObjectiveReading.of(
                    new WindowResult.Measure(breaches.getAsBoolean() ? 2 : 0.5, 0.5)));
    return new Run(replay.ending(), 0, replay.length().toSeconds());
  }

  /** Each minute is a check. One that fails holds the canary at its step. */
  static Run flagger(SeededTraffic canary) {
    int passed = 0;
    int minute = 0;
    while (passed < MINUTES && minute - passed < FLAGGER_FAILED_CHECKS) {
      passed += fails(canary, minute++) ? 0 : 1;
    }
    return after(60L * minute, passed == MINUTES ? Ending.PROMOTED : Ending.REJECTED, canary);
  }

  /** A background analysis measures each minute, while the steps go on by the clock. */
  static Run argo(SeededTraffic canary) {
    int failed = 0;
    int minute = 0;
    while (minute < MINUTES && failed <= ARGO_FAILURE_LIMIT) {
      failed += fails(canary, minute++) ? 1 : 0;
    }
    return after(
        60L * minute, failed > ARGO_FAILURE_LIMIT ? Ending.REJECTED : Ending.PROMOTED, canary);
  }

  private static boolean fails(SeededTraffic canary, int minute) {
    ErrorCount seen = canary.between(60L * minute, 60L * minute + 60);
    return seen.total() == 0 || seen.share() > BUDGET;
  }

  private static RolloutReplay replay(
      PromotionPolicySpec policy, RolloutReplay.Recording recording) {
    return RolloutReplay.of(policy, recording, Instant.EPOCH, Instant.MAX).orElseThrow();
  }

  private static Run after(long seconds, Ending ending, SeededTraffic canary) {
    return new Run(ending, canary.until(seconds).bad(), seconds);
  }

  private static PromotionPolicySpec policy(Objective objective, int minutes) {
    Duration half = Duration.ofMinutes(minutes).dividedBy(2);
    return new PromotionPolicySpec(
        PrometheusRef.DEFAULT,
        INTERVAL,
        Duration.ofSeconds(2),
        List.of(new Step(10, false, false, half), new Step(50, false, false, half)),
        List.of(objective),
        Duration.ofMinutes(30),
        PromotionPolicySpec.OnInconclusive.ROLLBACK,
        List.of());
  }
}
