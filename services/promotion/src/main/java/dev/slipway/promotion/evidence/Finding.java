package dev.slipway.promotion.evidence;

import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;

/** A verdict with its grounds, and what a person can do about it. */
public record Finding(Verdict verdict, String reason, String message, String advice) {
  static final String WAIT = "Wait for the next readings.";
  static final String LOOK_ELSEWHERE = "Look at what both tracks depend on.";

  private static final List<Verdict> MILDEST_FIRST =
      List.of(Verdict.PASS, Verdict.UNDECIDED, Verdict.NO_DATA, Verdict.ELSEWHERE, Verdict.FAIL);

  public int gravity() {
    return MILDEST_FIRST.indexOf(verdict);
  }

  public Finding about(String subject) {
    return new Finding(verdict, reason, subject + ": " + message, advice);
  }

  static String number(double value) {
    return new BigDecimal(value, new MathContext(4)).stripTrailingZeros().toPlainString();
  }

  static String percent(double share) {
    return number(share * 100) + " %";
  }
}
