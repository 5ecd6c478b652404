package dev.slipway.cli.input;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.terminal.UserShell;
import dev.slipway.model.InputLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One text that {@code -f} names. */
final class SpecFile {
  private static final List<String> ENDINGS = List.of(".yaml", ".yml", ".json");

  private final String name;
  private final Path folder;
  private final byte[] bytes;

  private SpecFile(String name, Path folder, InputStream in) throws IOException {
    this.name = name;
    this.folder = folder;
    // One byte past the limit is enough to be refused for it.
    this.bytes = in.readNBytes(InputLimits.DEFAULT.requestBytes() + 1);
  }

  /**
   * A file, the spec files of a folder, or standard input for {@code -}, each read only when it is
   * needed.
   */
  static List<Supplier<SpecFile>> named(String argument, UserShell shell) {
    Path here = shell.workingDirectory();
    try {
      if (argument.equals("-")) {
        SpecFile piped = new SpecFile("<stdin>", here, shell.in());
        return List.of(() -> piped);
      }
      if (argument.isEmpty()) {
        throw new CommandFailure("-f was given an empty name; give it a file, a folder or -");
      }
      Path given = Path.of(argument);
      return Files.isDirectory(here.resolve(given))
          ? inFolder(given, here)
          : List.of(() -> read(given, here));
    } catch (IOException e) {
      throw unreadable(argument, e);
    } catch (InvalidPathException e) {
      throw new CommandFailure(
          "cannot read " + argument + ": this locale cannot spell its name; set LC_ALL=C.UTF-8");
    }
  }

  static SpecFile of(String name, Path folder, byte[] text) {
    try {
      return new SpecFile(name, folder, new ByteArrayInputStream(text));
    } catch (IOException e) {
      throw unreadable(name, e);
    }
  }

  /** As the user would write it. */
  String name() {
    return name;
  }

  /** What relative URLs in it start from. */
  Path folder() {
    return folder;
  }

  byte[] bytes() {
    return bytes;
  }

  private static List<Supplier<SpecFile>> inFolder(Path given, Path here) throws IOException {
    try (Stream<Path> entries = Files.list(here.resolve(given))) {
      List<Supplier<SpecFile>> files =
          entries
              .filter(SpecFile::isSpecFile)
              .sorted()
              .<Supplier<SpecFile>>map(
                  entry -> () -> read(given.resolve(entry.getFileName()), here))
              .toList();
      if (files.isEmpty()) {
        throw new CommandFailure(
            given + " holds no *.yaml, *.yml or *.json file; give each subfolder its own -f");
      }
      return files;
    }
  }

  // As with a shell's *.yaml, hidden files are left out: editors keep their locks there.
  private static boolean isSpecFile(Path entry) {
    String fileName = String.valueOf(entry.getFileName());
    return !fileName.startsWith(".")
        && ENDINGS.stream().anyMatch(fileName::endsWith)
        && !Files.isDirectory(entry);
  }

  private static SpecFile read(Path given, Path here) {
    Path file = here.resolve(given);
    try (InputStream in = Files.newInputStream(file)) {
      boolean piped = !Files.isRegularFile(file) || file.equals(Path.of("/dev/stdin"));
      Path folder = piped ? here : requireNonNullElse(file.getParent(), here).toRealPath();
      return new SpecFile(given.toString(), folder, in);
    } catch (IOException e) {
      throw unreadable(given.toString(), e);
    }
  }

  private static CommandFailure unreadable(String name, IOException cause) {
    String why;
    if (cause instanceof NoSuchFileException) {
      why = "no such file or folder; check the path after -f";
    } else if (cause instanceof AccessDeniedException) {
      why = "permission denied; check its owner and mode";
    } else {
      why = cause instanceof FileSystemException known ? known.getReason() : cause.getMessage();
    }
    return new CommandFailure("cannot read " + name + ": " + why);
  }
}
