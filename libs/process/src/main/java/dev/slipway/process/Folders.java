package dev.slipway.process;

import dev.slipway.model.ErrorMessages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;
import org.jboss.logging.Logger;

/** Deletes folders. */
public final class Folders {
  private static final Logger LOG = Logger.getLogger(Folders.class);

  private Folders() {}

  /** Removes a folder or a file, if it is there. It follows no link, and only logs a failure. */
  public static void remove(Path folder) {
    if (Files.notExists(folder)) {
      return;
    }
    try (Stream<Path> files = Files.walk(folder)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(file);
      }
    } catch (IOException | UncheckedIOException e) {
      LOG.warnf("%s could not be removed: %s", folder, ErrorMessages.describe(e));
    }
  }
}
