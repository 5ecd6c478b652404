package dev.slipway.promotion.rollout;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Evidence;
import dev.slipway.promotion.evidence.Finding;
import dev.slipway.promotion.reading.Bookmark;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A step, from when its traffic was in place.
 *
 * @param readUntil the end of the last round
 * @param judgedAt when that round was judged
 * @param unwatched time in which no reading was tried, as while suspended; the deadline omits it
 * @param unread time that lay too far back when readings went on; the step's duration omits it
 * @param extraSeconds what the default deadline has grown by
 * @param evidence by {@link Check#key}
 * @param bookmarks likewise, of each check that has had data
 * @param finding the gravest of the last round
 */
public record Trial(
    Instant startedAt,
    Instant readUntil,
    Instant judgedAt,
    Duration unwatched,
    Duration unread,
    long extraSeconds,
    Map<String, Evidence> evidence,
    Map<String, Bookmark> bookmarks,
    @Nullable Finding finding) {
  /** After a long pause, only the end of it is read, unless the interval itself is longer. */
  private static final Duration LONGEST_WINDOW = Duration.ofMinutes(15);

  static Trial begin(Instant now) {
    return new Trial(now, now, now, Duration.ZERO, Duration.ZERO, 0, Map.of(), Map.of(), null);
  }

  /** Where a check's next window starts, if it is to end then. */
  Instant windowStart(Check check, Instant end, Duration interval) {
    Instant earliest = end.minus(LONGEST_WINDOW).minus(interval);
    Instant until = evidenceOf(check).until();
    return until.isAfter(earliest) ? until : earliest;
  }

  Evidence evidenceOf(Check check) {
    Evidence known = evidence.get(check.key());
    return known == null ? Evidence.none(startedAt) : known;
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
