package dev.slipway.servers.process;

import java.time.Duration;

/** How a process is asked to stop, and how long it gets before it is killed. */
public record StopPolicy(Signal signal, Duration grace) {
  /** The signals that mean "stop now, in good order". */
  public enum Signal {
    TERM,
    INT
  }

  /** SIGTERM, then SIGKILL after the given number of seconds. */
  public static StopPolicy terminateWithin(int seconds) {
    return new StopPolicy(Signal.TERM, Duration.ofSeconds(seconds));
  }
}
