package dev.slipway.model.kinds;

import static java.util.stream.Collectors.joining;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What Metal3 knows of a host.
 *
 * @param state Metal3's provisioning state
 * @param consumer who holds the host, as {@code Kind/namespace/name}
 * @param cleaningMode the host's {@code automatedCleaningMode}
 */
public record HostStatus(
    @Nullable String state,
    @Nullable String zone,
    int cpus,
    long memoryMebibytes,
    boolean poweredOn,
    @Nullable String consumer,
    List<Address> addresses,
    List<Disk> disks,
    @Nullable String cleaningMode) {
  /** Metal3's default, which erases every disk's partition table. */
  public static final String METADATA_CLEANING = "metadata";

  /** A disk that inspection found. */
  public record Disk(String name, long sizeBytes) {
    @Override
    public String toString() {
      return name + " (" + Math.round(sizeBytes / 1e9) + " GB)";
    }
  }

  /** What taking or freeing this host erases, as a clause with no full stop. */
  public String erasure() {
    if ("disabled".equals(cleaningMode)) {
      return "cleaning is disabled, so Metal3 erases no data disk; the system disk is overwritten whenever the host is imaged";
    }
    return "Metal3 erases the partition table of every disk, data disks too"
        + (disks.isEmpty()
            ? ""
            : disks.stream().map(Disk::toString).collect(joining(", ", ": ", "")));
  }
}
