package dev.slipway.servers.process;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Command lines for JVMs that share a small machine. */
public final class Jvm {
  private Jvm() {}

  /** For a process that does little: it starts sooner without the optimising compiler. */
  public static List<String> command(int heapMebibytes, List<String> arguments) {
    List<String> command = optimising(heapMebibytes, arguments);
    command.add(1, "-XX:TieredStopAtLevel=1");
    return command;
  }

  /**
   * For a process that works hard. On two cores the optimising compiler takes more from that work
   * than it gives back in the first minutes, so it runs only where it has a core to itself.
   */
  public static List<String> service(int heapMebibytes, List<String> arguments) {
    return Runtime.getRuntime().availableProcessors() > 2
        ? optimising(heapMebibytes, arguments)
        : command(heapMebibytes, arguments);
  }

  /** This JVM's {@code java}, set to stay small, followed by the arguments. */
  private static List<String> optimising(int heapMebibytes, List<String> arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());

    command.add("-XX:+UseSerialGC");
    // A service's heap is mostly tables that stay, and the default keeps a third of it from them.
    command.add("-XX:NewRatio=4");
    // Fewer page faults and TLB misses, which cost most on a virtual machine.
    command.add("-XX:+UseTransparentHugePages");
    command.add("-XX:-UsePerfData");
    command.add("-XX:+ExitOnOutOfMemoryError");
    // Enough to start without a full collection; pages are taken only as they are used.
    command.add("-Xms" + Math.min(heapMebibytes, 192) + "m");
    command.add("-XX:MetaspaceSize=192m");
    command.add("-Xmx" + heapMebibytes + "m");
    command.addAll(arguments);
    return command;
  }
}
