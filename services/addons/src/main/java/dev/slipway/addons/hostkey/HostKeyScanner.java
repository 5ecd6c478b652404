package dev.slipway.addons.hostkey;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.ErrorMessages;
import dev.slipway.model.kinds.addon.AddonSetGitRepository.Server;
import dev.slipway.process.Backoff;
import dev.slipway.process.FairPool;
import dev.slipway.process.TaskHandle;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Scans SSH servers for their host keys in the background. The sets of a namespace share scans. */
public final class HostKeyScanner implements AutoCloseable {

  private static final Duration FRESH_FOR = Duration.ofMinutes(10);
  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /**
   * The latest result for a server.
   *
   * @param lines known_hosts lines; empty before the first answer, and after a failed scan
   */
  public record ScanResult(List<String> lines, @Nullable String error, Instant nextScanAt) {}

  private record Key(String namespace, Server server) {}

  private static final class Entry {
    ScanResult result = new ScanResult(List.of(), null, Instant.EPOCH);
    int failures;
    boolean running;
    final Map<TaskHandle, Runnable> waiting = new HashMap<>();
  }

  private final FairPool threads = FairPool.forDownloads("host-key-scan");
  private final Map<Key, Entry> entries = new HashMap<>();

  /** Starts a scan if one is due or {@code now} is set. {@code wake} is called when it ends. */
  public synchronized ScanResult scanIfDue(
      Server server, boolean now, TaskHandle caller, Runnable wake) {
    // Drop old results, so that a stale key is never pinned.
    Instant forgotten = Instant.now().minus(FRESH_FOR);
    entries.values().removeIf(old -> !old.running && old.result.nextScanAt().isBefore(forgotten));
    Entry entry =
        entries.computeIfAbsent(new Key(caller.namespace(), server), unused -> new Entry());
    if (!entry.running && (now || !Instant.now().isBefore(entry.result.nextScanAt()))) {
      entry.running = true;
      threads.of(caller.namespace()).execute(() -> scan(server, entry));
    }
    if (!entry.running) {
      return entry.result;
    }
    entry.waiting.put(caller, wake);
    return new ScanResult(
        entry.result.lines(), entry.result.error(), Instant.now().plus(FRESH_FOR));
  }

  @Override
  public void close() {
    threads.close();
  }

  private void scan(Server server, Entry entry) {
    List<String> lines = List.of();
    String error = null;
    try {
      lines = SshKeyScan.of(server);
    } catch (IOException | RuntimeException e) {
      error = ErrorMessages.describe(requireNonNullElse(e.getCause(), e));
    }
    List<Runnable> waiting;
    synchronized (this) {
      entry.failures = error == null ? 0 : entry.failures + 1;
      entry.result =
          new ScanResult(
              lines,
              error,
              Instant.now().plus(error == null ? FRESH_FOR : RETRIES.after(entry.failures)));
      entry.running = false;
      waiting = List.copyOf(entry.waiting.values());
      entry.waiting.clear();
    }
    waiting.forEach(Runnable::run);
  }
}
