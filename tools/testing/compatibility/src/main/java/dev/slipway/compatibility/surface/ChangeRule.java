package dev.slipway.compatibility.surface;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a trait may change without breaking a program. Sets are joined by {@code |}. */
enum ChangeRule {
  /** May appear, and then stays as it is. */
  OFFER,
  /** May go, but neither appear nor change. */
  DEMAND,
  /** May grow. Without it, any value is accepted. */
  ACCEPTED_SET,
  /** May shrink. Without it, any value may be returned. */
  PRODUCED_SET,
  /** May grow, appear or go. */
  KNOWN_SET,
  LOWER_BOUND,
  UPPER_BOUND;

  /** Whether the change is safe. The two values differ, and null means that the trait is absent. */
  boolean allows(@Nullable String released, @Nullable String current) {
    if (released == null) {
      return this == OFFER || this == PRODUCED_SET || this == KNOWN_SET;
    }
    if (current == null) {
      return this != OFFER && this != PRODUCED_SET;
    }
    return switch (this) {
      case OFFER, DEMAND -> false;
      case ACCEPTED_SET, KNOWN_SET -> lacking(released, current).isEmpty();
      case PRODUCED_SET -> lacking(current, released).isEmpty();
      case LOWER_BOUND -> new BigDecimal(current).compareTo(new BigDecimal(released)) <= 0;
      case UPPER_BOUND -> new BigDecimal(current).compareTo(new BigDecimal(released)) >= 0;
    };
  }

  /** The members of the first set that the second lacks. */
  static List<String> lacking(String wanted, String given) {
    List<String> present = List.of(given.split("\\|", -1));
    return Stream.of(wanted.split("\\|", -1)).filter(member -> !present.contains(member)).toList();
  }
}
