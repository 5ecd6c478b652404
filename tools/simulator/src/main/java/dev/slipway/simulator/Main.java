package dev.slipway.simulator;

import dev.slipway.simulator.rack.HostHardware;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.logging.Level;
import java.util.logging.Logger;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The simulator's command line. */
@Command(
    name = "slipway-simulator",
    description = "Simulates bare-metal servers until it gets SIGTERM.")
public final class Main implements Callable<Integer> {
  // Held, because the JDK forgets the level of a logger that nothing refers to.
  private static final Logger GRPC_LOG = Logger.getLogger("io.grpc");

  @Option(names = "--dir", required = true, description = "The folder that keeps all state.")
  Path dir = Path.of("");

  @Option(
      names = "--kubeconfig",
      required = true,
      description = "The management cluster, where the BareMetalHosts go.")
  Path kubeconfig = Path.of("");

  @Option(names = "--hosts", required = true, description = "The least number of hosts.")
  int hosts;

  @Option(names = "--port", required = true, description = "The HTTP port on 127.0.0.1.")
  int port;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this text.")
  boolean help;

  public static void main(String[] args) {
    // gRPC logs a stack trace for each refused handshake and each health probe.
    GRPC_LOG.setLevel(Level.SEVERE);
    System.exit(new CommandLine(new Main()).setExpandAtFiles(false).execute(args));
  }

  @Override
  public Integer call() throws InterruptedException {
    if (hosts < 1 || hosts > HostHardware.MOST_HOSTS) {
      return refuse(
          "--hosts must be from 1 to " + HostHardware.MOST_HOSTS, CommandLine.ExitCode.USAGE);
    }
    if (port < 1 || port > 65_535) {
      return refuse("--port must be from 1 to 65535", CommandLine.ExitCode.USAGE);
    }
    if (!Files.isRegularFile(kubeconfig) || !Files.isReadable(kubeconfig)) {
      return refuse("--kubeconfig: cannot read " + kubeconfig, CommandLine.ExitCode.USAGE);
    }
    Simulator simulator = new Simulator();
    Runtime.getRuntime().addShutdownHook(new Thread(simulator::close, "shutdown"));
    try {
      simulator.start(dir.toAbsolutePath(), kubeconfig, hosts, port);
    } catch (IOException | RuntimeException e) {
      return refuse("The simulator cannot start: " + e.getMessage(), CommandLine.ExitCode.SOFTWARE);
    }
    new CountDownLatch(1).await();
    return CommandLine.ExitCode.OK;
  }

  private static int refuse(String why, int exitCode) {
    System.err.println(why);
    return exitCode;
  }
}
