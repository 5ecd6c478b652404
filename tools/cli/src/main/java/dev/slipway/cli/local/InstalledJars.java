package dev.slipway.cli.local;

import dev.slipway.cli.failure.CommandFailure;
import java.nio.file.Files;
import java.nio.file.Path;

/** An unpacked Slipway, as {@code tools/dist/assemble} lays it out. */
record InstalledJars(Path home) {
  static final String HOME_PROPERTY = "slipway.home";

  /** The one that {@code bin/slipway} was started from. */
  static InstalledJars current() {
    String home = System.getProperty(HOME_PROPERTY);
    if (home == null) {
      throw new CommandFailure(
          "Start this command through bin/slipway, which \"make build\" makes.");
    }
    return new InstalledJars(Path.of(home));
  }

  Path commandJar() {
    return jar("cli/slipway-cli.jar");
  }

  Path brokerJar() {
    return jar("kafka/slipway-kafka-broker.jar");
  }

  Path simulatorJar() {
    return jar("simulator/slipway-simulator.jar");
  }

  Path serviceJar(String name) {
    return jar("services/" + name + "/quarkus-run.jar");
  }

  private Path jar(String underLib) {
    Path jar = home.resolve("lib").resolve(underLib);
    if (!Files.isRegularFile(jar)) {
      throw new CommandFailure(jar + " is missing. Run \"make build\", or unpack Slipway again.");
    }
    return jar;
  }
}
