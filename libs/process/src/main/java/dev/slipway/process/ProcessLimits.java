package dev.slipway.process;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Kills a process that exceeds a limit. Its memory and the bytes that it has read are taken from
 * /proc, since the programs have no such limits of their own.
 */
public final class ProcessLimits implements AutoCloseable {
  private final Process process;
  private final ReadBudget.Share memory;
  private final AtomicReference<@Nullable RuntimeException> cause = new AtomicReference<>();
  private final Watchdog watchdog;

  /** What {@code check} throws ends the process too. */
  ProcessLimits(String name, Process process, ReadLimits limits, Consumer<ProcessLimits> check) {
    this.process = process;
    this.memory =
        limits
            .budget(Limit.PROGRAM_MEMORY_BYTES)
            .open(process, "the memory of " + name, this::stop);
    this.watchdog = new Watchdog(() -> poll(check));
  }

  public Process process() {
    return process;
  }

  /** Why it was killed, if it was. */
  public Optional<RuntimeException> cause() {
    return Optional.ofNullable(cause.get());
  }

  /** Kills it, if it still runs. */
  @Override
  public void close() {
    watchdog.close();
    memory.close();
    kill();
  }

  /** The bytes that it has read, from files and sockets. */
  long bytesRead() {
    return procValue("io", "rchar:");
  }

  private void poll(Consumer<ProcessLimits> check) {
    try {
      check.accept(this);
      memory.hold(1024 * procValue("status", "RssAnon:"));
    } catch (RuntimeException e) {
      stop(e);
    }
  }

  private void stop(RuntimeException why) {
    if (process.isAlive() && cause.compareAndSet(null, why)) {
      kill();
    }
  }

  // Kill its children too. One that holds the output open would block the reader for ever.
  private void kill() {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.toHandle().destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private long procValue(String file, String label) {
    try {
      return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), file)).stream()
          .filter(line -> line.startsWith(label))
          .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")))
          .sum();
    } catch (IOException gone) {
      return 0;
    }
  }
}
