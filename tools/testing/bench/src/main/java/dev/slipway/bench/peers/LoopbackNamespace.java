package dev.slipway.bench.peers;

import com.sun.security.auth.module.UnixSystem;
import dev.slipway.bench.harness.Subprocess;
import java.io.IOException;
import java.net.NetworkInterface;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Runs a class of this program in a network namespace that has only loopback. */
final class LoopbackNamespace {
  private LoopbackNamespace() {}

  /** Why no such namespace can be made here, if so. */
  static Optional<String> obstacle() throws InterruptedException {
    try {
      Subprocess.run(inside(List.of("true")).toArray(String[]::new));
      return Optional.empty();
    } catch (IOException e) {
      return Optional.of(String.valueOf(e.getMessage()).strip());
    }
  }

  static void run(Class<?> main, List<String> arguments) throws IOException, InterruptedException {
    List<String> java = new ArrayList<>();
    java.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    java.addAll(List.of("-cp", System.getProperty("java.class.path"), main.getName()));
    java.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(inside(java)).inheritIO();
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
    Process process = builder.start();
    // SIGTERM lets its shutdown hooks stop its servers.
    Thread atExit = new Thread(process::destroy);
    Runtime.getRuntime().addShutdownHook(atExit);
    int status = process.waitFor();
    Runtime.getRuntime().removeShutdownHook(atExit);
    if (status != 0) {
      throw new IOException(main.getSimpleName() + " ended with status " + status);
    }
  }

  static void requireInside() throws IOException {
    List<String> names =
        NetworkInterface.networkInterfaces().map(NetworkInterface::getName).toList();
    if (!names.equals(List.of("lo"))) {
      throw new IllegalStateException("The network must have only loopback, but has " + names);
    }
  }

  private static List<String> inside(List<String> program) {
    List<String> command = new ArrayList<>(List.of("unshare", "--net"));
    if (new UnixSystem().getUid() != 0) {
      // The user stays who they are, since PostgreSQL refuses to run as root.
      command.addAll(List.of("--map-current-user", "--keep-caps"));
    }
    command.addAll(
        List.of("sh", "-c", "PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec \"$@\"", "sh"));
    command.addAll(program);
    return command;
  }
}
