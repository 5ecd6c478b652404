package dev.slipway.bench.harness;

import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Reads the CPU time that a process has used so far. */
public final class CpuTime {
  private static final int MILLIS_PER_TICK = 10;

  private CpuTime() {}

  public static Duration of(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  /** Includes child processes, both running and ended. */
  public static Duration withChildren(ProcessHandle process) throws IOException {
    Duration ended =
        ticks(Files.readString(Path.of("/proc", Long.toString(process.pid()), "stat")), 13);
    return process.descendants().map(CpuTime::of).reduce(of(process).plus(ended), Duration::plus);
  }

  /** The time of a JVM's JIT compiler threads, which is warm-up and not a cost of the fleet. */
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

  /** User plus system time. {@code place} is the index of the user time, after the name. */
  private static Duration ticks(String stat, int place) {
    String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
    return Duration.ofMillis(
        MILLIS_PER_TICK * (Long.parseLong(fields[place]) + Long.parseLong(fields[place + 1])));
  }
}
