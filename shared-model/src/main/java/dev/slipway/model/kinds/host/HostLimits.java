package dev.slipway.model.kinds.host;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What about a server rules out some images, or all.
 *
 * @param architecture as Metal3 names it, such as {@code x86_64}; empty if it is unknown
 * @param noRootDisk Metal3 would find no disk to write an image to
 * @param staysOn it has {@code disablePowerOff}
 * @param ownRootHints its owner's {@code rootDeviceHints} or RAID volumes decide the root disk
 * @param settledRootDisk otherwise, the device that a Machine's image goes to or went to; left out
 *     while a {@code rootDisk} may still choose
 */
public record HostLimits(
    String architecture,
    boolean noRootDisk,
    boolean staysOn,
    boolean ownRootHints,
    @Nullable String settledRootDisk) {

  /** Metal3's names of architectures, and those in the names of Talos' images. */
  private static final Map<String, String> ARCHITECTURES =
      Map.of("x86_64", "amd64", "aarch64", "arm64");

  /** Why a host would be erased and then not boot an image, or could never be freed. */
  public enum Limit {
    ARCHITECTURE("of another architecture than the image"),
    NO_ROOT_DISK("without /dev/sda or rootDeviceHints"),
    ROOT_DISK("without a system disk that fits rootDisk"),
    ROOT_DISK_ON_ISO("bound to boot a live ISO, which cannot follow rootDisk"),
    STAYS_ON("set to disablePowerOff");

    private final String words;

    Limit(String words) {
      this.words = words;
    }

    /** To follow "a host". */
    public String words() {
      return words;
    }
  }

  public Optional<Limit> against(
      Image image, @Nullable RootDisk rootDisk, List<HostStatus.Disk> disks) {
    String file = image.url().substring(image.url().lastIndexOf('/') + 1);
    String own = ARCHITECTURES.get(architecture);
    if (own != null
        && !file.contains(own)
        && ARCHITECTURES.values().stream().anyMatch(file::contains)) {
      return Optional.of(Limit.ARCHITECTURE);
    }
    boolean liveIso = image.format() == Image.Format.LIVE_ISO;
    if (rootDisk != null && liveIso) {
      return Optional.of(Limit.ROOT_DISK_ON_ISO);
    }
    if (!admits(rootDisk, disks)) {
      return Optional.of(Limit.ROOT_DISK);
    }
    if (noRootDisk && rootDisk == null && !liveIso) {
      return Optional.of(Limit.NO_ROOT_DISK);
    }
    // A host is freed by switching it off, which Metal3 refuses for such a one.
    return staysOn ? Optional.of(Limit.STAYS_ON) : Optional.empty();
  }

  /** Whether the image would go to a disk that {@code rootDisk} allows, or that the owner chose. */
  public boolean admits(@Nullable RootDisk rootDisk, List<HostStatus.Disk> disks) {
    return rootDisk == null
        || ownRootHints
        || choose(rootDisk, disks, HostPolicy.NONE).isPresent()
        || disks.stream()
            .anyMatch(disk -> disk.name().equals(settledRootDisk) && rootDisk.fits(disk));
  }

  /**
   * The disk that Slipway must name to Metal3. A settled choice stays, or the old system would be
   * left on its disk, and might boot.
   */
  public Optional<HostStatus.Disk> choose(
      @Nullable RootDisk rootDisk, List<HostStatus.Disk> disks, HostPolicy policy) {
    return rootDisk == null || ownRootHints || settledRootDisk != null
        ? Optional.empty()
        : rootDisk.choose(disks, policy);
  }

  /** Why the disks that the policy names could not be kept, once the root disk is chosen. */
  public Optional<String> risk(
      @Nullable RootDisk rootDisk, List<HostStatus.Disk> disks, HostPolicy policy) {
    return policy.risk(
        choose(rootDisk, disks, policy)
            .map(root -> disks.stream().map(disk -> disk.withSystem(disk.equals(root))).toList())
            .orElse(disks));
  }
}
