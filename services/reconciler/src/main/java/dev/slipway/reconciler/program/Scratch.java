package dev.slipway.reconciler.program;

import dev.slipway.common.Faults;
import dev.slipway.common.Folders;
import dev.slipway.reconciler.manifest.SourceFault;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A folder that only this user can read. It is a program's home, and goes when it is closed. */
public final class Scratch implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("(\\d{1,18})-\\d+");

  private final Path folder;

  public Scratch(Path parent) {
    try {
      folder =
          Files.createTempDirectory(
                  Files.createDirectories(parent), ProcessHandle.current().pid() + "-")
              .toRealPath();
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  /** Removes the folders of processes that died, since they may hold decrypted files. */
  public static void sweep(Path parent) {
    try (Stream<Path> folders = Files.list(parent)) {
      for (Path folder : folders.toList()) {
        Matcher name = NAME.matcher(folder.getFileName().toString());
        // In a container, each start has the same process id.
        if (name.matches()
            && ProcessHandle.of(Long.parseLong(name.group(1)))
                .filter(owner -> !owner.equals(ProcessHandle.current()))
                .isEmpty()) {
          Folders.remove(folder);
        }
      }
    } catch (IOException e) {
      // Nothing has been rendered here yet.
    }
  }

  public Path folder() {
    return folder;
  }

  public Path resolve(String name) {
    try {
      Path file = folder.resolve(name).normalize();
      if (file.startsWith(folder)) {
        return file;
      }
    } catch (InvalidPathException e) {
      // It is refused below.
    }
    throw SourceFault.invalid(name + " is not a file name that can be used on this machine");
  }

  public Path write(String name, byte[] content) {
    Path file = resolve(name);
    try {
      Files.createDirectories(file.getParent());
      return Files.write(file, content);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  @Override
  public void close() {
    Folders.remove(folder);
  }

  public static SourceFault unwritable(IOException cause) {
    return SourceFault.unavailable(
        "Cannot use the work folder: " + Faults.describe(cause),
        "Check SLIPWAY_WORK_DIR, and its free space.");
  }
}
