package dev.slipway.testkit;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Programs that conda-forge does not have. */
public final class Programs {
  private Programs() {}

  /** The first of these on PATH. With none, the test is reported as skipped. */
  public static Path require(String... names) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .flatMap(folder -> Stream.of(names).map(name -> Path.of(folder, name)))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseGet(() -> abort(names[0] + " is not on PATH"));
  }
}
