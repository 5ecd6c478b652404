package dev.slipway.process;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/** A bound on what is read from another server or from a program, with its default. */
public enum Limit {
  API_REPLY_BYTES(64L << 20),
  API_TIME(Duration.ofSeconds(30)),
  API_LIST_OBJECTS(200_000),
  API_LIST_TIME(Duration.ofMinutes(5)),
  GIT_REFS_BYTES(64L << 20),
  GIT_FETCH_BYTES(2L << 30),
  GIT_FETCH_OBJECTS(2_000_000),
  GIT_OBJECT_BYTES(128L << 20),
  GIT_FETCH_TIME(Duration.ofMinutes(10)),
  GIT_SILENCE_TIME(Duration.ofMinutes(1)),
  CHART_INDEX_BYTES(128L << 20),
  CHART_BYTES(64L << 20),
  CHART_TIME(Duration.ofMinutes(2)),
  SOURCE_STALE_TIME(Duration.ofMinutes(1)),
  PROGRAM_TIME(Duration.ofMinutes(2)),
  PROGRAM_MEMORY_BYTES(programMemory()),
  PROMETHEUS_REPLY_BYTES(16L << 20),
  TALOS_REPLY_BYTES(4L << 20),
  TALOS_SNAPSHOT_BYTES(16L << 30);

  /** A time is in milliseconds. */
  final long standard;

  Limit(long standard) {
    this.standard = standard;
  }

  Limit(Duration standard) {
    this(standard.toMillis());
  }

  /** Programs may take twice this together, and the heap takes half of a container. */
  private static long programMemory() {
    long total =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Math.min(2048, (total >> 20) / 4) << 20;
  }

  /** The environment variable that sets it. */
  public String setting() {
    return "SLIPWAY_LIMITS_" + name();
  }

  boolean isTime() {
    return name().endsWith("_TIME");
  }

  boolean isSize() {
    return name().endsWith("_BYTES");
  }
}
