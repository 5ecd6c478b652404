package dev.slipway.model;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.OptionalInt;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A field that is a number, or a share such as {@code 25%}. */
public final class CountOrShare {
  private static final Pattern FORM = Pattern.compile("(0|[1-9]\\d{0,4})|(0|[1-9]\\d?|100)%");

  private CountOrShare() {}

  public static void check(@Nullable JsonNode given, int least, Field field) {
    field.require(
        given == null
            || given.isNull()
            || (FORM.matcher(given.asText()).matches() && numberIn(given) >= least),
        "must be a number from " + least + " up, or a share from " + least + "% to 100%");
  }

  /** A share rounds down. Empty if the field is left out. */
  public static OptionalInt of(@Nullable JsonNode given, int whole) {
    if (given == null || given.isNull()) {
      return OptionalInt.empty();
    }
    return OptionalInt.of(
        given.asText().endsWith("%") ? whole * numberIn(given) / 100 : numberIn(given));
  }

  private static int numberIn(JsonNode given) {
    return Integer.parseInt(given.asText().replace("%", ""));
  }
}
