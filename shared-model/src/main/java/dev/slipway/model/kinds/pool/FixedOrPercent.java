package dev.slipway.model.kinds.pool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Field;
import org.jspecify.annotations.Nullable;

/**
 * A number of members: so many, or a share of the pool.
 *
 * @param fixed a count of members
 * @param percent a share of the pool's size
 */
public record FixedOrPercent(@Nullable Integer fixed, @Nullable Integer percent) {
  /** The size of the largest pool. */
  public static final int MOST_MEMBERS = 10_000;

  public static FixedOrPercent fixed(int members) {
    return new FixedOrPercent(members, null);
  }

  public static FixedOrPercent percent(int share) {
    return new FixedOrPercent(null, share);
  }

  public int roundedUp(int size) {
    return fixed != null ? fixed : (int) (((long) size * requireNonNull(percent) + 99) / 100);
  }

  public int roundedDown(int size) {
    return fixed != null ? fixed : (int) ((long) size * requireNonNull(percent) / 100);
  }

  /** Whether it is none at any size. */
  public boolean none() {
    return requireNonNullElse(fixed, 0) == 0 && requireNonNullElse(percent, 0) == 0;
  }

  void check(Field amount) {
    amount.require((fixed == null) != (percent == null), "needs exactly one of fixed and percent");
    amount.at("fixed").within(fixed, 0, MOST_MEMBERS);
    amount.at("percent").within(percent, 0, 100);
  }
}
