package dev.slipway.promotion.rollout;

import static java.util.stream.Collectors.toMap;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutSpec.Members;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.promotion.reading.Readout;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a Rollout ends when the {@link Decider} is given recorded traffic. Each step is reached at
 * once, and each approval given.
 *
 * @param course as it was at the end
 */
public record Replay(Ending ending, Duration length, Course course) {
  /** An inconclusive one reached the deadline. */
  public enum Ending {
    PROMOTED,
    REJECTED,
    INCONCLUSIVE
  }

  /** What a canary showed between two times. */
  public interface Recording {
    Readout read(Objective objective, Wanted step, Instant from, Instant to);
  }

  /** Empty if the recording ends first. */
  public static Optional<Replay> of(
      PromotionPolicySpec policy, Recording recording, Instant start, Instant last) {
    RolloutSpec spec = spec();
    Course course = Course.NEW;
    Instant now = start;
    while (course.outcome() == null && !course.overdue()) {

      Trial trial = course.trial();
      Round round = null;
      if (trial != null && !course.current().approval()) {
        now = course.nextReading().orElseThrow();
        Instant end = now.minus(policy.queryDelay());
        if (end.isAfter(last)) {
          return Optional.empty();
        }
        Wanted step = course.wanted();
        round =
            new Round(
                trial.readUntil(),
                end,
                course.checks(spec).stream()
                    .collect(
                        toMap(
                            check -> check,
                            check ->
                                recording.read(check.objective(), step, trial.readUntil(), end))));
      }
      course =
          Decider.decide(
              course,
              new Decider.Facts(
                  spec, SubjectReport.readyAt(course.step(), 0), policy, round, true, now));
    }
    return Optional.of(new Replay(ending(course.outcome()), Duration.between(start, now), course));
  }

  private static Ending ending(@Nullable Outcome outcome) {
    if (outcome == null || outcome.reason().equals(Decider.INCONCLUSIVE)) {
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
        null);
  }
}
