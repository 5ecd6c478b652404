package dev.slipway.cli.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.Slipway;
import dev.slipway.servers.Probes;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.ProcessId;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The launcher and the supervisor with the real servers, and stand-ins for the services. */
class UpAndDownTest {
  private static final Path CHECKOUT = Path.of(System.getProperty("slipway.checkout"));

  @TempDir Path temp;
  private Path launcher;
  private LocalFolder folder;

  private record Outcome(int status, String out, String err) {}

  @BeforeEach
  void install() throws IOException {
    Path home = temp.resolve("an installation");
    jar(home.resolve("lib/cli/slipway-cli.jar"), Slipway.class);
    jar(home.resolve("lib/simulator/slipway-simulator.jar"), StandIn.class);
    jar(home.resolve("lib/services/all-in-one/quarkus-run.jar"), StandIn.class);
    for (String service : FolderSettings.SERVICES) {
      jar(home.resolve("lib/services/" + service + "/quarkus-run.jar"), StandIn.class);
    }
    Files.createSymbolicLink(
        home.resolve("lib/kafka"), CHECKOUT.resolve("tools/kafka-broker/target"));
    Path script = Files.createDirectories(home.resolve("bin")).resolve("slipway");
    Files.copy(
        CHECKOUT.resolve("tools/dist/bin/slipway"), script, StandardCopyOption.COPY_ATTRIBUTES);
    launcher = Files.createSymbolicLink(temp.resolve("link"), script);
    // Under the C locale, this JVM cannot name a file with an accent.
    String accent = System.getProperty("sun.jnu.encoding").equals("UTF-8") ? "é" : "";
    folder = new LocalFolder(temp.resolve("it's a $folder, with spaces" + accent));
  }

  @AfterEach
  void stopEverything() throws IOException {
    FolderShutdown.stopAll(folder);
    Files.delete(temp.resolve("an installation/lib/kafka"));
  }

  @Test
  void upRecoversFromKillsAndDownLeavesNothing() throws Exception {
    Waiting.forAll(List.of(1, 2), twiceAtOnce -> succeeds("up", "--simulate", "2"));
    ProcessId kafka = process("kafka");
    ProcessId supervisor = process("supervisor");
    String variables = succeeds("env").out();

    process("all-in-one").kill();
    assertThat(succeeds("up").out()).isEmpty();
    assertThat(process("supervisor")).isEqualTo(supervisor);
    assertThat(Probes.http(folder.connection().orElseThrow().url())).isTrue();

    supervisor.kill();
    process("postgres").kill();
    succeeds("up", "--split");
    assertThat(process("kafka")).isEqualTo(kafka);
    assertThat(folder.processes().names())
        .contains("gateway", "reconciler", "simulator", "postgres")
        .doesNotContain("all-in-one");
    assertThat(succeeds("env").out()).isEqualTo(variables);

    List<ProcessId> all = FolderShutdown.processesOf(folder);
    List.of("supervisor", "simulator", "gateway").forEach(name -> process(name).kill());
    succeeds("down");
    assertThat(all).hasSizeGreaterThan(12).noneMatch(ProcessId::isAlive);

    int port = folder.existingSettings().port("gateway");
    try (var stranger = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      assertThat(succeeds("up", "--no-split").err())
          .contains("Port " + stranger.getLocalPort() + " is taken", "2 simulated servers");
    }
    assertThat(shell("eval \"$(\"$0\" env)\"; cat \"$SLIPWAY_MANAGEMENT_KUBECONFIG\"").out())
        .contains("kind: Config");
  }

  @Test
  void aPartThatCannotStartIsNamedWithItsLogAndNothingIsLeft() throws Exception {
    Outcome failed = shell(StandIn.BROKEN + "=1 \"$0\" up");

    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.err()).contains("all-in-one exited with status 3", "the stand-in is broken");
    assertThat(FolderShutdown.processesOf(folder)).isEmpty();
  }

  @Test
  void aServiceThatRunsButHasFailedToStartEndsTheWaitWithItsCause() {
    Outcome failed = shell(StandIn.TROUBLE + "='failed to start: a checksum differs' \"$0\" up");

    assertThat(failed.status()).isEqualTo(1);
    assertThat(failed.err())
        .contains("talos failed to start: a checksum differs")
        .doesNotContain("was not ready within");
    assertThat(FolderShutdown.processesOf(folder)).isEmpty();
  }

  @Test
  void wrongUsageExitsWithTwoAndARefusalWithOne() throws Exception {
    assertThat(shell("\"$0\" up --simulate -1").status()).isEqualTo(2);
    assertThat(shell("\"$0\" up --dir ''").status()).isEqualTo(2);
    assertThat(shell("\"$0\" env"))
        .matches(outcome -> outcome.status() == 1 && outcome.err().contains("never started"));
    assertThat(shell("\"$0\" up --kubeconfig missing").err()).contains("missing does not exist");
    assertThat(shell("\"$0\" down").status()).isZero();
    assertThat(folder.path()).doesNotExist();
  }

  private ProcessId process(String name) {
    return folder.processes().find(name).orElseThrow();
  }

  private Outcome succeeds(String... arguments) {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    command.addAll(List.of("--dir", folder.path().toString()));
    Outcome outcome = run(command, Map.of());
    assertThat(outcome.status()).as(outcome.err()).isZero();
    return outcome;
  }

  private Outcome shell(String script) {
    return run(
        List.of("/bin/sh", "-c", script, launcher.toString()),
        Map.of("SLIPWAY_DIR", folder.path().toString()));
  }

  /** Reads both pipes to their end, which a background process that kept one open would block. */
  private Outcome run(List<String> command, Map<String, String> environment) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(temp.toFile());
    builder.environment().putAll(environment);
    try {
      Process process = builder.start();
      String err = new String(process.getErrorStream().readAllBytes(), UTF_8);
      String out = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Outcome(process.waitFor(), out, err);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  private static void jar(Path file, Class<?> main) throws IOException {
    Manifest manifest = new Manifest();
    Attributes attributes = manifest.getMainAttributes();
    attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
    attributes.put(Attributes.Name.MAIN_CLASS, main.getName());
    attributes.put(
        Attributes.Name.CLASS_PATH,
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
            .filter(entry -> !entry.isEmpty())
            .map(entry -> Path.of(entry).toUri().toString())
            .collect(Collectors.joining(" ")));
    Files.createDirectories(file.getParent());
    new JarOutputStream(Files.newOutputStream(file), manifest).close();
  }
}
