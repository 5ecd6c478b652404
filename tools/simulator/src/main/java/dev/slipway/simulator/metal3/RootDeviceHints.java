package dev.slipway.simulator.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.simulator.rack.HostHardware;
import java.util.List;
import java.util.Optional;

/** Chooses the disk that an image is written to. */
final class RootDeviceHints {
  private static final long GIB = 1L << 30;

  private RootDeviceHints() {}

  /**
   * Returns the first disk that meets every hint. Simulated disks have no model or vendor to meet.
   */
  static Optional<String> choose(List<HostHardware.Disk> disks, JsonNode hints) {
    return disks.stream()
        .filter(
            disk ->
                hints.properties().stream()
                    .allMatch(hint -> meets(disk, hint.getKey(), hint.getValue())))
        .map(HostHardware.Disk::name)
        .findFirst();
  }

  private static boolean meets(HostHardware.Disk disk, String hint, JsonNode value) {
    return switch (hint) {
      case "deviceName" -> List.of(disk.name(), disk.busPath()).contains(value.asText());
      case "serialNumber" -> disk.serialNumber().equals(value.asText());
      case "wwn" -> disk.wwn().equals(value.asText());
      case "minSizeGigabytes" -> disk.sizeBytes() / GIB >= value.asLong();
      case "rotational" -> disk.rotational() == value.asBoolean();
      default -> false;
    };
  }
}
