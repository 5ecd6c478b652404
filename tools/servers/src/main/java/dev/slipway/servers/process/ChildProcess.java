package dev.slipway.servers.process;

import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;

/** A process that was started here, or adopted from an earlier run. */
public final class ChildProcess {
  private final ProcessId id;
  private final @Nullable Process started;

  ChildProcess(ProcessId id, @Nullable Process started) {
    this.id = id;
    this.started = started;
  }

  public ProcessId id() {
    return id;
  }

  public boolean isAlive() {
    return started == null ? id.isAlive() : started.isAlive();
  }

  /** Says whether an earlier process started it. */
  public boolean isAdopted() {
    return started == null;
  }

  /** Known only for a process that has ended and was not adopted. */
  public OptionalInt exitStatus() {
    return started == null || started.isAlive()
        ? OptionalInt.empty()
        : OptionalInt.of(started.exitValue());
  }
}
