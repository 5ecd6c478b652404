package dev.slipway.compatibility.surface;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A property of an element, with the rule by which it may change. */
public enum Trait {
  /** The JSON types of an input. */
  TAKES(Rule.ACCEPTED_SET),
  /** The JSON types of an output. */
  GIVES(Rule.PRODUCED_SET),
  /** The choices of an input. */
  ONLY(Rule.ACCEPTED_SET),
  /** The choices of an output. */
  VALUES(Rule.KNOWN_SET),
  /** A program has to supply it, so it breaks programs on a new element too. */
  REQUIRED(Rule.DEMAND),
  /** An output that is never left out. */
  ALWAYS(Rule.OFFER),
  DEFAULT(Rule.OFFER),
  IMMUTABLE(Rule.DEMAND),
  /** What becomes of an input's fields that have no name in its schema. */
  OTHERS(Rule.DEMAND),
  /** The pattern or format that an input must have. */
  MATCHING(Rule.DEMAND),
  /** The pattern or format of an output. */
  SHAPED(Rule.OFFER),
  MIN(Rule.LOWER_BOUND),
  MAX(Rule.UPPER_BOUND),
  ABOVE(Rule.LOWER_BOUND),
  BELOW(Rule.UPPER_BOUND),
  /** A route wants a token. */
  AUTHENTICATED(Rule.DEMAND),
  /** A checksum, an operation's id, or the kind of an option. */
  IS(Rule.OFFER),
  REPEATABLE(Rule.OFFER);

  private final Rule rule;

  Trait(Rule rule) {
    this.rule = rule;
  }

  /** Null stands for a trait that the element does not have. */
  Optional<String> breach(@Nullable String released, @Nullable String current) {
    if (Objects.equals(released, current) || rule.allows(released, current)) {
      return Optional.empty();
    }
    if (released == null) {
      return Optional.of("is newly " + text(requireNonNull(current)));
    }
    if (current == null) {
      return Optional.of("is no longer " + text(released));
    }
    return Optional.of(
        rule == Rule.ACCEPTED_SET || rule == Rule.KNOWN_SET
            ? "has lost %s, and is now %s".formatted(Rule.lacking(released, current), text(current))
            : "was %s, and is now %s".formatted(text(released), text(current)));
  }

  String text(String value) {
    return name().toLowerCase(Locale.ROOT) + (value.isEmpty() ? "" : "=" + value);
  }
}
