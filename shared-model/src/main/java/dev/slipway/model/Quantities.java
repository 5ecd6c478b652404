package dev.slipway.model;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes as Kubernetes writes them: {@code 8Gi}, {@code 500M}, {@code 1024}. */
public final class Quantities {
  private static final Pattern FORM =
      Pattern.compile("(\\d{1,18}(?:\\.\\d{1,9})?)(?:([KMGTP])i|([kMGTP]))?");

  private Quantities() {}

  public static Optional<BigInteger> bytes(String text) {
    Matcher parts = FORM.matcher(text);
    if (!parts.matches()) {
      return Optional.empty();
    }
    BigDecimal amount = new BigDecimal(parts.group(1));
    if (parts.group(2) != null) {
      amount = amount.multiply(BigDecimal.valueOf(1024).pow("KMGTP".indexOf(parts.group(2)) + 1));
    } else if (parts.group(3) != null) {
      amount = amount.multiply(BigDecimal.valueOf(1000).pow("kMGTP".indexOf(parts.group(3)) + 1));
    }
    return Optional.of(amount.toBigInteger());
  }
}
