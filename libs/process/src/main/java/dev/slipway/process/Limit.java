package dev.slipway.process;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;

/**
 * What Slipway reads from a server that a spec names, or from a program, is limited in size and
 * time. Past a limit, the resource that needs it is not Ready, and its message names the variable.
 * Slipway tries again later.
 */
public enum Limit {
  /** One reply or watch event of a workload cluster's API server, and a list that is kept whole. */
  API_REPLY_BYTES(64L << 20),
  /** One reply or watch event of a workload cluster's API server. */
  API_TIME(Duration.ofSeconds(30)),
  /** The objects on all pages of one list, and the objects that one watch follows. */
  API_LIST_OBJECTS(200_000),
  /** Reading all pages of one list. */
  API_LIST_TIME(Duration.ofMinutes(5)),
  /**
   * A git server's refs and messages. Each line counts 100 bytes more than its length, so about
   * 400,000 refs fit the default.
   */
  GIT_REFS_BYTES(64L << 20),
  /** What one git fetch brings. */
  GIT_FETCH_BYTES(2L << 30),
  /** The objects that one git fetch brings. */
  GIT_FETCH_OBJECTS(2_000_000),
  /** One file, anywhere in the git history that is fetched. */
  GIT_OBJECT_BYTES(128L << 20),
  /** One git fetch. */
  GIT_FETCH_TIME(Duration.ofMinutes(10)),
  /** How long a git server may send nothing. */
  GIT_SILENCE_TIME(Duration.ofMinutes(1)),
  /** A chart repository's index. */
  CHART_INDEX_BYTES(128L << 20),
  /** A chart, an OCI artefact, or a kustomization's remote file. */
  CHART_BYTES(64L << 20),
  /**
   * The download of an index, a chart, an artefact or a remote file. Except with a registry, Helm
   * gives up after two minutes whatever this says.
   */
  CHART_TIME(Duration.ofMinutes(2)),
  /** How long an Application stays Ready while its source does not answer. */
  SOURCE_STALE_TIME(Duration.ofMinutes(1)),
  /** One run of {@code helm template}, {@code kustomize} or {@code sops}. */
  PROGRAM_TIME(Duration.ofMinutes(2)),
  /**
   * The memory of one run of {@code helm}, {@code kustomize} or {@code sops}. The default is a
   * quarter of the container's memory, and at most 2 GiB.
   */
  PROGRAM_MEMORY_BYTES(programMemory()),
  /** One reply of any Prometheus. */
  PROMETHEUS_REPLY_BYTES(16L << 20),
  /** One message of a Talos node. Each call also has a fixed deadline. */
  TALOS_REPLY_BYTES(4L << 20),
  /** An etcd snapshot. */
  TALOS_SNAPSHOT_BYTES(16L << 30);

  /** A time is in milliseconds. */
  final long defaultValue;

  Limit(long defaultValue) {
    this.defaultValue = defaultValue;
  }

  Limit(Duration defaultValue) {
    this(defaultValue.toMillis());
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

  public boolean isTime() {
    return name().endsWith("_TIME");
  }

  public boolean isSize() {
    return name().endsWith("_BYTES");
  }
}
