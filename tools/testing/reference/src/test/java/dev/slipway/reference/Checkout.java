package dev.slipway.reference;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The files of a checkout, without what git and the build keep there. */
record Checkout(Path root) {
  static final Checkout THIS = new Checkout(Path.of(System.getProperty("slipway.checkout")));

  private static final Set<String> GENERATED = Set.of(".git", "target");

  /** Relative to the root, and sorted. */
  List<Path> files() {
    return under(root).map(root::relativize).toList();
  }

  /** A byte that is not UTF-8 is replaced, so any file can be read. */
  String read(Path file) {
    try {
      return new String(Files.readAllBytes(root.resolve(file)), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Stream<Path> under(Path folder) {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries
          .filter(entry -> !GENERATED.contains(entry.getFileName().toString()))
          .sorted()
          .toList()
          .stream()
          .flatMap(entry -> Files.isDirectory(entry) ? under(entry) : Stream.of(entry));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
