package dev.slipway.compatibility.surface;

import static java.util.Objects.requireNonNull;

import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A property of an element, with the rule by which it may change. */
public enum Trait {
  /** The JSON types of an input. */
  TAKES(ChangeRule.ACCEPTED_SET),
  /** The JSON types of an output. */
  GIVES(ChangeRule.PRODUCED_SET),
  /** The choices of an input. */
  ONLY(ChangeRule.ACCEPTED_SET),
  /** The choices of an output. */
  VALUES(ChangeRule.KNOWN_SET),
  /** A client must supply it, so a new element with this trait is a breaking change too. */
  REQUIRED(ChangeRule.DEMAND),
  /** An output that is never left out. */
  ALWAYS(ChangeRule.OFFER),
  DEFAULT(ChangeRule.OFFER),
  IMMUTABLE(ChangeRule.DEMAND),
  /** How an input's unknown fields are treated. */
  OTHERS(ChangeRule.DEMAND),
  /** The pattern or format that an input must have. */
  MATCHING(ChangeRule.DEMAND),
  /** The pattern or format of an output. */
  SHAPED(ChangeRule.OFFER),
  MIN(ChangeRule.LOWER_BOUND),
  MAX(ChangeRule.UPPER_BOUND),
  ABOVE(ChangeRule.LOWER_BOUND),
  BELOW(ChangeRule.UPPER_BOUND),
  /** A route needs a token. */
  AUTHENTICATED(ChangeRule.DEMAND),
  /** A checksum, an operation's id, or the kind of an option. */
  IS(ChangeRule.OFFER),
  REPEATABLE(ChangeRule.OFFER);

  private final ChangeRule rule;

  Trait(ChangeRule rule) {
    this.rule = rule;
  }

  /** Null stands for a trait that the element does not have. */
  Optional<String> breakingChange(@Nullable String released, @Nullable String current) {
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
        rule == ChangeRule.ACCEPTED_SET || rule == ChangeRule.KNOWN_SET
            ? "has lost %s, and is now %s"
                .formatted(ChangeRule.lacking(released, current), text(current))
            : "was %s, and is now %s".formatted(text(released), text(current)));
  }

  String text(String value) {
    return name().toLowerCase(Locale.ROOT) + (value.isEmpty() ? "" : "=" + value);
  }
}
