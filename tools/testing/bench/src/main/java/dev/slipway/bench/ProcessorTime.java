package dev.slipway.bench;

import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** What a process has used of the cores so far. */
public final class ProcessorTime {
  private static final int MILLIS_IN_A_TICK = 10;

  private ProcessorTime() {}

  public static Duration of(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  /** With the children that run, and those that have ended. */
  public static Duration withChildren(ProcessHandle process) throws IOException {
    Duration ended =
        ticks(Files.readString(Path.of("/proc", Long.toString(process.pid()), "stat")), 13);
    return process
        .descendants()
        .map(ProcessorTime::of)
        .reduce(of(process).plus(ended), Duration::plus);
  }

  /** A JVM's compiler threads, whose work belongs to its warm-up and not to a fleet's size. */
  public static Duration ofCompilers(ProcessHandle process) throws IOException {
    Duration sum = Duration.ZERO;
    for (Path thread : PrivateFiles.list(Path.of("/proc", Long.toString(process.pid()), "task"))) {
      try {
        String stat = Files.readString(thread.resolve("stat"));
        sum = stat.contains(" CompilerThre)") ? sum.plus(ticks(stat, 11)) : sum;
      } catch (IOException e) {
        if (Files.exists(thread)) {
          throw e;
        }
      }
    }
    return sum;
  }

  /** The sum of a user time and the system time after it, by their place after the name. */
  private static Duration ticks(String stat, int place) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return Duration.ofMillis(
        MILLIS_IN_A_TICK * (Long.parseLong(fields[place]) + Long.parseLong(fields[place + 1])));
  }
}
