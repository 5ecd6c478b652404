package dev.slipway.promotion.rollout;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.ObjectiveFinding;
import dev.slipway.promotion.evidence.StepEvidence;
import dev.slipway.promotion.query.CounterCursor;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The analysis of the current step, which starts once its traffic is in place.
 *
 * @param readUntil the end of the last round
 * @param judgedAt when that round was judged
 * @param unwatched time in which no reading was tried, as while suspended; the deadline omits it
 * @param unread time that lay too far back when readings went on; the step's duration omits it
 * @param extraSeconds what the default deadline has grown by
 * @param evidence by {@link ObjectiveCheck#key}
 * @param cursors likewise, of each check that has had data
 * @param finding the worst of the last round
 */
public record StepAnalysis(
    Instant startedAt,
    Instant readUntil,
    Instant judgedAt,
    Duration unwatched,
    Duration unread,
    long extraSeconds,
    Map<String, StepEvidence> evidence,
    @JsonProperty("bookmarks") Map<String, CounterCursor> cursors,
    @Nullable ObjectiveFinding finding) {
  /** After a long pause, only the end of it is read, unless the interval itself is longer. */
  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(15);

  static StepAnalysis begin(Instant now) {
    return new StepAnalysis(
        now, now, now, Duration.ZERO, Duration.ZERO, 0, Map.of(), Map.of(), null);
  }

  /** Where a check's next window starts, if it is to end then. */
  Instant windowStart(ObjectiveCheck check, Instant end, Duration interval) {
    Instant earliest = end.minus(LONGEST_WINDOW).minus(interval);
    Instant until = evidenceOf(check).until();
    return until.isAfter(earliest) ? until : earliest;
  }

  StepEvidence evidenceOf(ObjectiveCheck check) {
    StepEvidence known = evidence.get(check.key());
    return known == null ? StepEvidence.none(startedAt) : known;
  }

  Duration deadline(PromotionPolicySpec policy) {
    return policy.deadline().plusSeconds(policy.deadlineGrows() ? extraSeconds : 0);
  }

  boolean passing() {
    return finding != null && finding.verdict() == Verdict.PASS;
  }

  boolean lasted(Duration duration) {
    return !readUntil.isBefore(startedAt.plus(duration));
  }
}
