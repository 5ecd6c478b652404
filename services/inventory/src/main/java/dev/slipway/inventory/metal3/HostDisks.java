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
                    busPath(disk),
                    disk.path("rotational").asBoolean(),
                    mayBeRoot(spec, disk)))
        .toList();
  }

  /** With no hints Metal3 asks for /dev/sda, which a server with only NVMe disks does not have. */
  static boolean hasDefaultRoot(JsonNode status) {
    JsonNode storage = status.at("/hardware/storage");
    return storage.isEmpty()
        || storage
            .valueStream()
            .map(HostDisks::deviceName)
            .anyMatch(name -> name.startsWith("/dev/sd") || name.startsWith("/dev/disk/"));
  }

  /** Whether the host's owner has said where an image goes. */
  static boolean hasOwnHints(JsonNode spec, JsonNode annotations) {
    return hasRaid(spec)
        || (!spec.path("rootDeviceHints").isEmpty() && !hasOurHints(spec, annotations));
  }

  static boolean hasOurHints(JsonNode spec, JsonNode annotations) {
    return spec.path("rootDeviceHints")
        .toString()
        .equals(annotations.path(HostAnnotations.ROOT_HINTS).textValue());
  }

  /** The disk that Slipway's hints name, or Metal3's default on a host that was imaged without. */
  static @Nullable String settledRoot(
      JsonNode spec, JsonNode annotations, List<HostStatus.Disk> disks) {
    if (hasOurHints(spec, annotations)) {
      return disks.stream()
          .filter(HostStatus.Disk::system)
          .map(HostStatus.Disk::name)
          .findFirst()
          .orElse("");
    }
    boolean imaged = spec.hasNonNull("consumerRef") && !annotations.has(HostAnnotations.RESERVED);
    return imaged && !hasOwnHints(spec, annotations) ? "/dev/sda" : null;
  }

  private static @Nullable String busPath(JsonNode disk) {
    String name = disk.path("name").asText();
    return name.startsWith("/dev/disk/by-path/") ? name : null;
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
