package dev.slipway.model.kinds.host;

import dev.slipway.model.Field;
import dev.slipway.model.Quantities;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The disk that Talos is written to: the smallest that fits. The host's own {@code rootDeviceHints}
 * win.
 *
 * @param minSize the least size, such as {@code 200Gi}; left out, {@code 10Gi}
 * @param rotational true for a hard disk, false for an SSD or NVMe; left out, either
 */
public record RootDisk(@Nullable String minSize, @Nullable Boolean rotational) {
  /** Talos' own minimum. It also rules out a BMC's virtual media. */
  private static final BigInteger DEFAULT_MIN_SIZE = BigInteger.TEN.shiftLeft(30);

  boolean fits(HostStatus.Disk disk) {
    BigInteger least =
        Optional.ofNullable(minSize).flatMap(Quantities::bytes).orElse(DEFAULT_MIN_SIZE);
    return (rotational == null || rotational == disk.rotational())
        && BigInteger.valueOf(disk.sizeBytes()).compareTo(least) >= 0;
  }

  /** A disk to keep comes last, and {@link HostPolicy#risk} then refuses the host. */
  Optional<HostStatus.Disk> choose(List<HostStatus.Disk> disks, HostPolicy policy) {
    return disks.stream()
        .filter(disk -> fits(disk) && disk.hintAmong(disks).isPresent())
        .min(
            Comparator.comparing(
                    (HostStatus.Disk disk) -> policy.disks().stream().anyMatch(disk::answersTo))
                .thenComparingLong(HostStatus.Disk::sizeBytes)
                .thenComparing(HostStatus.Disk::name));
  }

  public void check(Field rootDisk) {
    rootDisk
        .at("minSize")
        .require(
            minSize == null || Quantities.bytes(minSize).isPresent(),
            "must be a size, such as 200Gi");
  }
}
