package dev.slipway.process;

import dev.slipway.model.ErrorMessages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Bounds a folder of downloads, by dropping those that nobody has used for a long time. */
public final class DiskCache {
  private static final Logger LOG = Logger.getLogger(DiskCache.class);
  private static final Duration UNUSED_FOR = Duration.ofDays(30);
  private static final Duration SWEEP_INTERVAL = Duration.ofHours(1);

  private final Path folder;
  private final int depth;
  private final Consumer<Path> dropping;

  /**
   * The first sweep is delayed, so that after a long stop the entries still in use are touched
   * first.
   */
  private final AtomicReference<Instant> nextSweep =
      new AtomicReference<>(Instant.now().plus(SWEEP_INTERVAL));

  /** Its entries are the files or folders that lie {@code depth} levels below the folder. */
  public DiskCache(Path folder, int depth, Consumer<Path> dropping) {
    this.folder = folder;
    this.depth = depth;
    this.dropping = dropping;
  }

  /** Notes the use of an entry, which need not exist yet, and returns it. */
  public Path use(Path entry) {
    return use(entry, Instant.now());
  }

  Path use(Path entry, Instant now) {
    try {
      Files.setLastModifiedTime(entry, FileTime.from(now));
    } catch (IOException notThereYet) {
      // It gets a fresh time when it is created.
    }
    Instant due = nextSweep.get();
    if (now.isAfter(due) && nextSweep.compareAndSet(due, now.plus(SWEEP_INTERVAL))) {
      sweep(now.minus(UNUSED_FOR));
    }
    return entry;
  }

  private void sweep(Instant unusedSince) {
    if (!Files.isDirectory(folder)) {
      return;
    }
    try {
      for (Path entry : entriesOlderThan(unusedSince)) {
        dropping.accept(entry);
        // Renamed first, so that nobody ever opens half of it.
        Folders.remove(Files.move(entry, entry.resolveSibling("dropped-" + UUID.randomUUID())));
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warnf("The cache in %s could not be trimmed: %s", folder, ErrorMessages.describe(e));
    }
  }

  private List<Path> entriesOlderThan(Instant time) throws IOException {
    try (Stream<Path> old =
        Files.find(
            folder,
            depth,
            (path, attributes) ->
                path.getNameCount() == folder.getNameCount() + depth
                    && attributes.lastModifiedTime().toInstant().isBefore(time))) {
      return old.toList();
    }
  }
}
