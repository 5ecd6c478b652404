package dev.slipway.simulator.rack;

import java.time.Duration;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How much longer than the simulator's own fraction of a second each slow step takes.
 *
 * @param scale the share of a slow real server's times, for each step that is not given
 */
public record Delays(
    @Nullable Double scale,
    @Nullable Double bootSeconds,
    @Nullable Double cleaningSeconds,
    @Nullable Double deploymentSeconds,
    @Nullable Double pullSeconds,
    @Nullable Double leaveEtcdSeconds,
    @Nullable Double wipeSeconds) {
  static final Delays NONE = new Delays(null, null, null, null, null, null, null);
  private static final int MOST_SECONDS = 86_400;

  public Delays {
    if (scale != null && !(scale >= 0 && scale <= 10)) {
      throw new IllegalArgumentException("scale must be from 0 to 10");
    }
    if (Stream.of(
            bootSeconds,
            cleaningSeconds,
            deploymentSeconds,
            pullSeconds,
            leaveEtcdSeconds,
            wipeSeconds)
        .anyMatch(seconds -> seconds != null && !(seconds >= 0 && seconds <= MOST_SECONDS))) {
      throw new IllegalArgumentException("A delay must be from 0 to " + MOST_SECONDS + " seconds");
    }
  }

  Duration boot() {
    return of(bootSeconds, Duration.ofMinutes(15));
  }

  /** The server boots Ironic's agent, which erases the disks. */
  Duration cleaning() {
    return of(cleaningSeconds, Duration.ofMinutes(16));
  }

  /** The server boots Ironic's agent, which writes the image. */
  Duration deployment() {
    return of(deploymentSeconds, Duration.ofMinutes(20));
  }

  Duration pull() {
    return of(pullSeconds, Duration.ofMinutes(10));
  }

  Duration leaveEtcd() {
    return of(leaveEtcdSeconds, Duration.ofSeconds(20));
  }

  Duration wipe() {
    return of(wipeSeconds, Duration.ofSeconds(30));
  }

  private Duration of(@Nullable Double seconds, Duration real) {
    double scaled = scale == null ? 0 : scale * real.toSeconds();
    return Duration.ofMillis(Math.round(1000 * (seconds == null ? scaled : seconds)));
  }
}
