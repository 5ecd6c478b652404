package dev.slipway.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A folder that only this user can read. It is a program's home, and is deleted when it is closed.
 */
public record PrivateFolder(Path path) implements AutoCloseable {
  private static final Pattern NAME = Pattern.compile("(\\d{1,18})-\\d+");

  /** A new one, which {@link #sweep} removes if this process dies. */
  public static PrivateFolder in(Path parent) {
    try {
      return new PrivateFolder(
          Files.createTempDirectory(
                  Files.createDirectories(parent), ProcessHandle.current().pid() + "-")
              .toRealPath());
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
    }
  }

  /** Makes one under a name by which it is found again. */
  public static PrivateFolder at(Path path) {
    try {
      return new PrivateFolder(
          Files.createDirectories(
              path,
              PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))));
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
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
      // No program has run here yet.
    }
  }

  public Path resolve(String name) {
    try {
      Path file = path.resolve(name).normalize();
      if (file.startsWith(path)) {
        return file;
      }
    } catch (InvalidPathException e) {
      // It is refused below.
    }
    throw new ProgramFailure(
        ProgramFailure.Kind.BAD_FILE_NAME,
        name + " is not a file name that can be used on this machine",
        "Give the file another name.");
  }

  public Path write(String name, byte[] content) {
    Path file = resolve(name);
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, content);
      return Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-------"));
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
    }
  }

  public Path write(String name, String text) {
    return write(name, text.getBytes(UTF_8));
  }

  /** The start of a file; nothing if there is no such file. */
  public byte[] read(String name, int mostBytes) {
    try (InputStream in = Files.newInputStream(resolve(name))) {
      return in.readNBytes(mostBytes);
    } catch (IOException e) {
      return new byte[0];
    }
  }

  @Override
  public void close() {
    Folders.remove(path);
  }
}
