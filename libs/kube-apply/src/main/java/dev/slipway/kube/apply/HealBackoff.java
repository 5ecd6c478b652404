package dev.slipway.kube.apply;

import dev.slipway.kube.api.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notices that something undoes each heal of an object, and spaces the heals out. It lives in
 * memory: after a restart a fight shows itself again within a few writes.
 */
public final class HealBackoff {
  private static final int HEALS_BEFORE_ASKING = 2;
  private static final int HEALS_BEFORE_PAUSING = 5;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** An object that is left alone for this long after a heal has no fight over it. */
  private static final Duration PEACE = Duration.ofMinutes(1);

  /** Heals of one object in a row. The next one waits {@code until} then. */
  public record Streak(int heals, String rival, Instant until) {}

  private final Map<ObjectId, Streak> streaks = new ConcurrentHashMap<>();

  /** Whether the next heal should find out whom it takes the fields from, which costs a read. */
  public boolean suspected(ObjectId id, Instant now) {
    return heals(id, now) >= HEALS_BEFORE_ASKING;
  }

  public Optional<Streak> pause(ObjectId id, Instant now) {
    return Optional.ofNullable(streaks.get(id)).filter(streak -> now.isBefore(streak.until()));
  }

  /** {@code rivals} are the field managers that the heal took fields from, as far as known. */
  public void healed(ObjectId id, List<String> rivals, Instant now) {
    if (!rivals.isEmpty() && rivals.stream().allMatch(manager -> manager.startsWith("kubectl"))) {
      // A person does not answer a heal with another write, so there is no loop to slow down.
      streaks.remove(id);
      return;
    }
    int heals = heals(id, now) + 1;
    String rival =
        rivals.isEmpty() ? "something that deletes it or its fields" : String.join(", ", rivals);
    streaks.put(id, new Streak(heals, rival, now.plus(pauseAfter(heals))));
  }

  public void forget() {
    streaks.clear();
  }

  private int heals(ObjectId id, Instant now) {
    Streak streak = streaks.get(id);
    return streak == null || now.isAfter(streak.until().plus(PEACE)) ? 0 : streak.heals();
  }

  private static Duration pauseAfter(int heals) {
    if (heals < HEALS_BEFORE_PAUSING) {
      return Duration.ZERO;
    }
    Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(heals - HEALS_BEFORE_PAUSING, 16));
    return doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
  }
}
