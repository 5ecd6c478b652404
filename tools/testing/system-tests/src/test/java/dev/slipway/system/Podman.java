package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ChildProcess;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.testkit.Programs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.testcontainers.DockerClientFactory;
import org.testcontainers.utility.TestcontainersConfiguration;

/** A podman with a store and a socket of its own, which leaves the machine's containers alone. */
final class Podman implements AutoCloseable {
  // What works with no systemd and on hybrid cgroups. The default limits may exceed the machine's.
  private static final String SETTINGS =
      """
      [containers]
      default_ulimits = ["nofile=4096:4096", "nproc=8192:8192"]
      log_driver = "k8s-file"
      [engine]
      runtime = "runc"
      cgroup_manager = "cgroupfs"
      events_logger = "file"
      """;

  private final Path program = Programs.require("podman");
  final Path folder;
  private final Map<String, String> environment;
  private final ProcessFolder processes;

  Podman() throws IOException {
    // Short, since the path of a socket must be.
    folder = Files.createTempDirectory("podman");
    Path settings = PrivateFiles.write(folder.resolve("containers.conf"), SETTINGS);
    environment = Map.of("CONTAINERS_CONF", settings.toString());
    processes = new ProcessFolder(folder);
    // Containers would outlive a run that is interrupted.
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  Finished run(String... arguments) {
    return Finished.run(command(arguments), environment);
  }

  /** Returns its output. If it fails, the test is reported as skipped. */
  String runOrSkip(String... arguments) {
    Finished finished = run(arguments);
    assumeTrue(
        finished.exitCode() == 0, "podman cannot run a container here: " + finished.err().strip());
    return finished.out() + finished.err();
  }

  /** Leads Testcontainers to this podman, for the rest of the JVM's life. */
  void serveTestcontainers() {
    Path socket = folder.resolve("api.sock");
    String address = "unix://" + socket;
    ChildProcess service =
        processes.start(
            "podman",
            Launch.of(command("system", "service", "--time=900", address), folder)
                .inheriting(environment));
    Waiting.until(Site.PATIENCE, () -> Files.exists(socket) || !service.isAlive());
    // Asked first, since Testcontainers would look for another engine if this one were silent.
    Finished answer =
        Finished.run(List.of(program.toString(), "--url", address, "info"), environment);
    assumeTrue(
        answer.exitCode() == 0,
        "podman does not serve its API here: " + answer.err() + processes.log("podman").excerpt());
    TestcontainersConfiguration.getInstance().getUserProperties().setProperty("tc.host", address);
    assertThat(DockerClientFactory.instance().getTransportConfig().getDockerHost())
        .hasToString(address);
  }

  @Override
  public synchronized void close() {
    if (!Files.exists(folder)) {
      return;
    }
    processes.stopAll();
    run("rm", "--all", "--force", "--volumes", "--time=0");
    run("rmi", "--all", "--force");
    Finished.run(List.of("rm", "-rf", folder.toString()), Map.of());
  }

  private List<String> command(String... arguments) {
    return Stream.concat(
            Stream.of(
                program.toString(),
                "--root=" + folder.resolve("store"),
                "--runroot=" + folder.resolve("state"),
                "--tmpdir=" + folder.resolve("tmp")),
            Stream.of(arguments))
        .toList();
  }
}
