package dev.slipway.model.kinds.host;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.kinds.network.Nic;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What Metal3 knows of a host.
 *
 * @param state Metal3's provisioning state
 * @param consumer who holds the host, as {@code Kind/namespace/name}
 * @param cleaningMode the host's {@code automatedCleaningMode}
 * @param openTo the other namespaces that may claim it, or {@code *}
 * @param setAsideFor set while selectors pass it over: the {@link Image#tag} that they do so for,
 *     or empty for all
 * @param nics its network cards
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
    @Nullable String cleaningMode,
    List<String> openTo,
    @Nullable String setAsideFor,
    @Nullable HostLimits limits,
    List<Nic> nics) {
  /** Metal3's default, which erases every disk's partition table. */
  public static final String METADATA_CLEANING = "metadata";

  public static final String NO_CLEANING = "disabled";

  /**
   * A disk that inspection found.
   *
   * @param busPath its name in {@code /dev/disk/by-path}
   * @param system the image may be written to it
   */
  public record Disk(
      String name,
      long sizeBytes,
      @Nullable String wwn,
      @Nullable String serialNumber,
      @Nullable String busPath,
      boolean rotational,
      boolean system) {
    /**
     * A root device hint that names this disk at every boot, and no other. Volumes of one RAID
     * controller may share a WWN, and namespaces of one NVMe drive a serial number.
     */
    public Optional<Map.Entry<String, String>> hintAmong(List<Disk> all) {
      return hint("wwn", Disk::wwn, all)
          .or(() -> hint("serialNumber", Disk::serialNumber, all))
          .or(() -> hint("deviceName", Disk::busPath, all));
    }

    private Optional<Map.Entry<String, String>> hint(
        String key, Function<Disk, @Nullable String> id, List<Disk> all) {
      return Optional.ofNullable(id.apply(this))
          .filter(
              own -> all.stream().filter(disk -> own.equalsIgnoreCase(id.apply(disk))).count() == 1)
          .map(own -> Map.entry(key, own));
    }

    Disk withSystem(boolean chosen) {
      return new Disk(name, sizeBytes, wwn, serialNumber, busPath, rotational, chosen);
    }

    /**
     * Whether this is its device name, with or without {@code /dev/}, its WWN or its serial number.
     */
    public boolean answersTo(String given) {
      return name.equals(given)
          || name.equals("/dev/" + given)
          || given.equalsIgnoreCase(wwn)
          || given.equals(serialNumber);
    }

    @Override
    public String toString() {
      return name + " (" + Math.round(sizeBytes / 1e9) + " GB)";
    }
  }

  /** What taking or freeing this host erases, as a clause with no full stop. */
  public String erasure() {
    if (NO_CLEANING.equals(cleaningMode)) {
      return "cleaning is disabled, so Metal3 erases no data disk; the system disk is overwritten whenever the host is imaged";
    }
    return "Metal3 erases the partition table of every disk, data disks too"
        + (disks.isEmpty()
            ? ""
            : disks.stream().map(Disk::toString).collect(joining(", ", ": ", "")));
  }
}
