package dev.slipway.inventory.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.kinds.host.HostStatus;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** A BareMetalHost's disks, and which of them its image may be written to. */
final class HostDisks {
  private HostDisks() {}

  static List<HostStatus.Disk> of(JsonNode spec, JsonNode status) {
    return status
        .at("/hardware/storage")
        .valueStream()
        .map(
            disk ->
                new HostStatus.Disk(
                    deviceName(disk),
                    disk.path("sizeBytes").asLong(),
                    text(disk.path("wwn")),
                    text(disk.path("serialNumber")),
                    mayBeRoot(spec, disk)))
        .toList();
  }

  /** With no hints Metal3 asks for /dev/sda, which a server with only NVMe disks does not have. */
  static boolean hasRoot(JsonNode spec, JsonNode status) {
    JsonNode storage = status.at("/hardware/storage");
    return storage.isEmpty()
        || !spec.path("rootDeviceHints").isEmpty()
        || hasRaid(spec)
        || storage
            .valueStream()
            .map(HostDisks::deviceName)
            .anyMatch(name -> name.startsWith("/dev/sd") || name.startsWith("/dev/disk/"));
  }

  private static boolean hasRaid(JsonNode spec) {
    return spec.path("raid").valueStream().anyMatch(volumes -> !volumes.isEmpty());
  }

  /** Metal3 names a disk by its bus path if it has one, and lists the kernel's name beside that. */
  private static String deviceName(JsonNode disk) {
    return disk.path("alternateNames")
        .valueStream()
        .map(JsonNode::asText)
        .filter(name -> !name.startsWith("/dev/disk/"))
        .findFirst()
        .orElse(disk.path("name").asText());
  }

  private static boolean mayBeRoot(JsonNode spec, JsonNode disk) {
    // Metal3 builds RAID volumes out of whichever disks it likes.
    if (hasRaid(spec)) {
      return true;
    }
    // With no hints it writes to whichever disk comes up as /dev/sda.
    return spec.path("rootDeviceHints")
        .propertyStream()
        .allMatch(hint -> fits(disk, hint.getKey(), hint.getValue()));
  }

  /**
   * A hint that is not understood rules no disk out. Nor does a kernel's name or SCSI address,
   * which may be another disk's at the next boot.
   */
  private static boolean fits(JsonNode disk, String hint, JsonNode value) {
    String wanted = value.asText();
    String found = disk.path(hint).asText();
    return wanted.isEmpty()
        || switch (hint) {
          case "deviceName" -> !wanted.startsWith("/dev/disk/") || isNamed(disk, wanted);
          case "model", "vendor" ->
              found.toLowerCase(Locale.ROOT).contains(wanted.toLowerCase(Locale.ROOT));
          case "serialNumber", "wwn", "wwnWithExtension", "wwnVendorExtension" ->
              found.equalsIgnoreCase(wanted);
          case "rotational" -> disk.path(hint).asBoolean() == value.asBoolean();
          case "minSizeGigabytes" -> (disk.path("sizeBytes").asLong() >> 30) >= value.asLong();
          default -> true;
        };
  }

  private static boolean isNamed(JsonNode disk, String name) {
    return disk.path("name").asText().equals(name)
        || disk.path("alternateNames").valueStream().map(JsonNode::asText).anyMatch(name::equals);
  }

  private static @Nullable String text(JsonNode value) {
    return value.asText().isEmpty() ? null : value.asText();
  }
}
