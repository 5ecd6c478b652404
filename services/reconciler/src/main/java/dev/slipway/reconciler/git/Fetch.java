package dev.slipway.reconciler.git;

import java.time.Duration;
import java.util.Map;
import org.eclipse.jgit.lib.ObjectId;
import org.jspecify.annotations.Nullable;

/**
 * What a git server answered. The times are of {@link System#nanoTime}.
 *
 * @param failures how many fetches in a row have failed, this one included
 */
public record Fetch(
    long startedAt,
    long finishedAt,
    Map<String, ObjectId> refs,
    @Nullable String failure,
    int failures) {

  public boolean startedSince(long time) {
    return startedAt - time >= 0;
  }

  public Duration age() {
    return Duration.ofNanos(System.nanoTime() - finishedAt);
  }
}
