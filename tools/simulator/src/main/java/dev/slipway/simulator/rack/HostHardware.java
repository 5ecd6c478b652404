package dev.slipway.simulator.rack;

import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/** What a server is made of. It follows from the server's number and the rack's address range. */
public record HostHardware(
    String name,
    String zone,
    String address,
    String mac,
    int cpus,
    int memoryGib,
    List<Disk> disks) {
  public static final int MOST_HOSTS = 10_000;
  private static final int HOSTS_PER_BLOCK = 250;
  private static final long GB = 1_000_000_000L;

  /** One disk, under its device path. */
  public record Disk(String name, long sizeBytes, boolean rotational, String serialNumber) {
    /** A World Wide Name as inspection reports it. It follows from the serial number. */
    public String wwn() {
      return "0x5000c500%08x".formatted(serialNumber.hashCode());
    }

    /** Its name by its place on the bus, which follows from the last letter of its device. */
    public String busPath() {
      return "/dev/disk/by-path/pci-0000:00:17.0-ata-" + (name.charAt(name.length() - 1) - 'a' + 1);
    }
  }

  /** The loopback addresses from 127.second.third.1 upwards. */
  record Range(int second, int third) {
    static Range pick(Random random) {
      return new Range(random.nextInt(16, 250), random.nextInt(256 - MOST_HOSTS / HOSTS_PER_BLOCK));
    }
  }

  /** The MAC address of each NIC, by its name. The server boots from the first. */
  public Map<String, String> nics() {
    return new TreeMap<>(Map.of("eth0", mac, "eth1", mac.replaceFirst("^02:00", "02:01")));
  }

  static HostHardware of(int number, Range range) {
    int index = number - 1;
    int third = range.third() + index / HOSTS_PER_BLOCK;
    int fourth = index % HOSTS_PER_BLOCK + 1;
    int cpus = 16 * (1 + index % 4);
    return new HostHardware(
        "host-" + number,
        List.of("a", "b", "c").get(index % 3),
        "127." + range.second() + "." + third + "." + fourth,
        String.format("02:00:7f:%02x:%02x:%02x", range.second(), third, fourth),
        cpus,
        cpus * 4,
        List.of(
            new Disk("/dev/sda", 480 * GB, false, "SIM" + number + "A"),
            new Disk(
                "/dev/sdb", (2000 + index % 2 * 2000) * GB, index % 2 == 1, "SIM" + number + "B")));
  }
}
