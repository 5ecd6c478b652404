package dev.slipway.model;

import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The reason of a condition. Each service lists its own in enums, which the reference is made of.
 */
public interface ConditionReason {
  /** A place in the advice for a value, such as <code>{HOST}</code>. */
  Pattern PLACEHOLDER = Pattern.compile("\\{[A-Z_]+}");

  /** The enum constant's name. */
  String name();

  /** What a person can do about it; empty if there is nothing to do. */
  String advice();

  /** As a status spells it: {@code NoHostFits} for {@code NO_HOST_FITS}. */
  default String wireName() {
    return Arrays.stream(name().split("_"))
        .map(word -> word.charAt(0) + word.substring(1).toLowerCase(Locale.ROOT))
        .collect(joining());
  }

  /**
   * One case of this reason.
   *
   * @param message what is waited for, or what has failed
   * @param values for the placeholders of the advice, in their order
   */
  default Obstacle because(String message, Object... values) {
    Iterator<Object> next = List.of(values).iterator();
    String filled =
        PLACEHOLDER
            .matcher(advice())
            .replaceAll(
                place ->
                    Matcher.quoteReplacement(
                        next.hasNext() ? next.next().toString() : place.group()));
    return new Obstacle(wireName(), message, filled);
  }
}
