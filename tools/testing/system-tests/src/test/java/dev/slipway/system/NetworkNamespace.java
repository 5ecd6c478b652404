package dev.slipway.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.sun.security.auth.module.UnixSystem;
import dev.slipway.servers.process.Jvm;
import dev.slipway.testkit.Programs;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Runs a program where there is no network but loopback. */
final class NetworkNamespace {
  private NetworkNamespace() {}

  /** Runs a class's {@code main}. The test is skipped if the kernel allows no such namespace. */
  static Finished run(Class<?> main, List<String> arguments) {
    List<String> command =
        new ArrayList<>(List.of(Programs.require("unshare").toString(), "--net"));
    if (new UnixSystem().getUid() != 0) {
      // The user stays who they are, since PostgreSQL refuses to run as root.
      command.addAll(List.of("--map-current-user", "--keep-caps"));
    }
    String ip = Programs.require("ip").toString();
    command.addAll(List.of("sh", "-c", "\"$0\" link set lo up && exec \"$@\"", ip));
    Finished trial = Finished.run(command, Map.of());
    assumeTrue(trial.exitCode() == 0, "no network namespace can be made: " + trial.err());

    List<String> java = new ArrayList<>(List.of("-cp", System.getProperty("java.class.path")));
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("slipway."))
        .forEach(name -> java.add("-D" + name + "=" + System.getProperty(name)));
    java.add(main.getName());
    java.addAll(arguments);
    // SIGTERM lets the JVM's shutdown hooks stop its servers.
    command.addAll(List.of("timeout", "570"));
    command.addAll(Jvm.command(512, java));
    return Finished.run(command, Map.of());
  }

  static void requireOnlyLoopback() throws SocketException {
    assertThat(NetworkInterface.networkInterfaces().map(NetworkInterface::getName))
        .as("the network interfaces that have an address")
        .containsExactly("lo");
  }
}
