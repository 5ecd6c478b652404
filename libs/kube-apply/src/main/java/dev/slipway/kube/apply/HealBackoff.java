package dev.slipway.kube.apply;

import dev.slipway.kube.api.ObjectId;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Slows down the healing of an object that something else keeps changing back. It is kept in memory
 * only, since after a restart the conflict shows again within a few writes.
 */
public final class HealBackoff {
  private static final int HEALS_BEFORE_FINDING_RIVAL = 2;
  private static final int HEALS_BEFORE_PAUSING = 5;
  private static final Duration FIRST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(5);

  /** The count of heals is reset once an object stays unchanged for this long. */
  private static final Duration QUIET_PERIOD = Duration.ofMinutes(1);

  /** Consecutive heals of one object. The next one must wait until {@code until}. */
  public record Streak(int heals, String rival, Instant until) {}

  private final Map<ObjectId, Streak> streaks = new ConcurrentHashMap<>();

  /**
   * Whether the next heal should find out which manager it takes fields from. That costs a read.
   */
  public boolean suspected(ObjectId id, Instant now) {
    return heals(id, now) >= HEALS_BEFORE_FINDING_RIVAL;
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
    return streak == null || now.isAfter(streak.until().plus(QUIET_PERIOD)) ? 0 : streak.heals();
  }

  private static Duration pauseAfter(int heals) {
    if (heals < HEALS_BEFORE_PAUSING) {
      return Duration.ZERO;
    }
    Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(heals - HEALS_BEFORE_PAUSING, 16));
    return doubled.compareTo(LONGEST_PAUSE) < 0 ? doubled : LONGEST_PAUSE;
  }
}
