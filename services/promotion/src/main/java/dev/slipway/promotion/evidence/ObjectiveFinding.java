package dev.slipway.promotion.evidence;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** An objective's verdict, why, and what a person can do about it. */
public record ObjectiveFinding(Verdict verdict, String reason, String message, String advice) {

  private static final List<Verdict> MILDEST_FIRST =
      List.of(Verdict.PASS, Verdict.UNDECIDED, Verdict.NO_DATA, Verdict.ELSEWHERE, Verdict.FAIL);

  public static ObjectiveFinding of(Verdict verdict, Obstacle why) {
    return new ObjectiveFinding(verdict, why.reason(), why.message(), why.advice());
  }

  static ObjectiveFinding of(Verdict verdict, ReadingReason reason, String message) {
    return of(verdict, reason.because(message));
  }

  /** The canary misses its objective, but so does stable. */
  static ObjectiveFinding elsewhere(String miss, String stable) {
    String message = miss + ", but stable is at " + stable + ", so the cause is elsewhere";
    return of(Verdict.ELSEWHERE, ReadingReason.CAUSE_ELSEWHERE, message);
  }

  public Obstacle obstacle() {
    return new Obstacle(reason, message, advice);
  }

  public int severity() {
    return MILDEST_FIRST.indexOf(verdict);
  }

  public ObjectiveFinding withMessage(String newMessage) {
    return new ObjectiveFinding(verdict, reason, newMessage, advice);
  }

  static String number(double value) {
    return new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }

  static String percent(double share) {
    return number(share * 100) + " %";
  }
}
