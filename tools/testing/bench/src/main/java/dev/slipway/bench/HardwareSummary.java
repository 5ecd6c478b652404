package dev.slipway.bench;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;

/** Describes the machine that the benchmarks run on. */
final class HardwareSummary {
  private HardwareSummary() {}

  static String describe() throws IOException {
    String processor =
        Files.readAllLines(Path.of("/proc/cpuinfo")).stream()
            .filter(line -> line.startsWith("model name"))
            .map(line -> line.substring(line.indexOf(':') + 1).strip())
            .findFirst()
            .orElse(System.getProperty("os.arch"));
    long memory =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return "Hardware: %s cores (%s), %s GiB, Java %s."
        .formatted(
            Runtime.getRuntime().availableProcessors(),
            processor,
            Math.round(memory / (double) (1 << 30)),
            System.getProperty("java.version"));
  }
}
