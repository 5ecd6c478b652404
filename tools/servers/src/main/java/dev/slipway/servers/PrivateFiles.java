package dev.slipway.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Files and folders that only their owner can read, written atomically. */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Creates a folder and its missing parents with mode 0700. */
  public static Path createFolder(Path folder) {
    try {
      if (!Files.isDirectory(folder)) {
        Files.createDirectories(
            folder,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
      }
      return folder;
    } catch (IOException e) {
      throw new ServerException("Cannot create the folder " + folder, e);
    }
  }

  /** Replaces a file in one step, with mode 0600. */
  public static Path write(Path file, String text) {
    return replace(file, text, StandardOpenOption.WRITE);
  }

  /** As {@link #write}, for what cannot be made again and so must survive a power cut. */
  public static Path writeDurably(Path file, String text) {
    return replace(file, text, StandardOpenOption.SYNC);
  }

  private static Path replace(Path file, String text, StandardOpenOption mode) {
    try {
      Path draft =
          Files.createTempFile(
              createFolder(file.toAbsolutePath().resolve("..").normalize()), ".draft", null);
      Files.writeString(draft, text, StandardOpenOption.WRITE, mode);
      return Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new ServerException("Cannot write " + file, e);
    }
  }

  /** Reads a file that may not exist. */
  public static Optional<String> read(Path file) {
    try {
      return Optional.of(new String(Files.readAllBytes(file), UTF_8));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    } catch (IOException e) {
      throw new ServerException("Cannot read " + file, e);
    }
  }

  /** Lists a folder by name; a missing one is empty. */
  public static List<Path> list(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.sorted().toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (IOException | UncheckedIOException e) {
      throw new ServerException("Cannot list " + folder, e);
    }
  }

  /** Deletes a file, or a folder with all in it. Links are removed, not followed. */
  public static void delete(Path path) {
    if (Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS)) {
      list(path).forEach(PrivateFiles::delete);
    }
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw new ServerException("Cannot delete " + path, e);
    }
  }
}
