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

/** Asks SSH servers for their keys in the background, once for a namespace's sets. */
public final class HostKeyScans implements AutoCloseable {

  private static final Duration FRESH_FOR = Duration.ofMinutes(10);
  private static final Backoff RETRIES = new Backoff(Duration.ofSeconds(2), Duration.ofMinutes(5));

  /**
   * The last that is known of a server.
   *
   * @param lines of a known_hosts file; none before its first answer, or if the last scan failed
   */
  record Answer(List<String> lines, @Nullable String fault, Instant askAgainAt) {}

  private record Key(String namespace, Server server) {}

  private static final class Entry {
    Answer answer = new Answer(List.of(), null, Instant.EPOCH);
    int failures;
    boolean underWay;
    final Map<TaskHandle, Runnable> waiting = new HashMap<>();
  }

  private final FairPool threads = FairPool.forDownloads("host-key-scan");
  private final Map<Key, Entry> entries = new HashMap<>();

  /** Starts a scan if one is due or {@code now} is set. The asker is woken when it ends. */
  synchronized Answer ask(Server server, boolean now, TaskHandle asker, Runnable wake) {
    // What nobody has asked for in a while is too old to be pinned.
    Instant forgotten = Instant.now().minus(FRESH_FOR);
    entries.values().removeIf(old -> !old.underWay && old.answer.askAgainAt().isBefore(forgotten));
    Entry entry =
        entries.computeIfAbsent(new Key(asker.namespace(), server), unused -> new Entry());
    if (!entry.underWay && (now || !Instant.now().isBefore(entry.answer.askAgainAt()))) {
      entry.underWay = true;
      threads.of(asker.namespace()).execute(() -> scan(server, entry));
    }
    if (!entry.underWay) {
      return entry.answer;
    }
    entry.waiting.put(asker, wake);
    return new Answer(entry.answer.lines(), entry.answer.fault(), Instant.now().plus(FRESH_FOR));
  }

  @Override
  public void close() {
    threads.close();
  }

  private void scan(Server server, Entry entry) {
    List<String> lines = List.of();
    String fault = null;
    try {
      lines = KeyScan.of(server);
    } catch (IOException | RuntimeException e) {
      fault = ErrorMessages.describe(requireNonNullElse(e.getCause(), e));
    }
    List<Runnable> waiting;
    synchronized (this) {
      entry.failures = fault == null ? 0 : entry.failures + 1;
      entry.answer =
          new Answer(
              lines,
              fault,
              Instant.now().plus(fault == null ? FRESH_FOR : RETRIES.after(entry.failures)));
      entry.underWay = false;
      waiting = List.copyOf(entry.waiting.values());
      entry.waiting.clear();
    }
    waiting.forEach(Runnable::run);
  }
}
