package dev.slipway.chaos;

import dev.slipway.chaos.check.Promise;
import dev.slipway.chaos.fault.ChaosFault;
import java.time.Duration;
import java.util.List;

/**
 * How a trial ended.
 *
 * @param rounds the changes that users made and saw carried out
 * @param settledIn from the end of the last fault until the users were done and the site had
 *     converged
 * @param failures each breach of a promise, and whatever did not converge
 * @param plantsCaught the promises whose planted violation was found
 */
public record TrialResult(
    long seed,
    List<ChaosFault.Kind> faults,
    int rounds,
    Duration settledIn,
    List<String> failures,
    List<Promise> plantsCaught) {

  public boolean passed() {
    return failures.isEmpty() && plantsCaught.size() == Promise.values().length;
  }
}
