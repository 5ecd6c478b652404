package dev.slipway.model.kinds.host;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What must hold for a host beyond its image.
 *
 * @param disks those that outlive each imaging, by device name, WWN or serial number. While there
 *     are any, Metal3's cleaning is off for the host, and it is not imaged if one of them is at
 *     risk.
 * @param eraseDisks whether they are erased when the host is freed, and all its other disks with
 *     them. If not, the host is set aside: selectors pass it over, and a Machine can still name it.
 * @param setAside why the host is to be kept from other Machines when it is freed. It is then freed
 *     at once, with no wait for a cleaning that a dead host never finishes.
 */
public record HostPolicy(List<String> disks, boolean eraseDisks, @Nullable String setAside) {
  public static final HostPolicy NONE = new HostPolicy(List.of(), false, null);

  public boolean keepsDisks() {
    return !disks.isEmpty();
  }

  /** Why no host could keep the named disks with this image, if so, to follow "the host". */
  public Optional<String> risk(Image image) {
    return keepsDisks() && image.format() == Image.Format.LIVE_ISO
        ? Optional.of("would boot a live ISO, which installs on a disk that Metal3 does not choose")
        : Optional.empty();
  }

  /** What freeing the host does to its data disks, as a clause. It must keep some. */
  public String erasure() {
    return eraseDisks
        ? "by its delete rule, Metal3 erases the partition table of every disk, "
            + String.join(", ", disks)
            + " among them"
        : "Metal3 erases no data disk, and the host is set aside with " + String.join(", ", disks);
  }

  /** Why a host with these disks could not keep the named ones, if so. */
  public Optional<String> risk(List<HostStatus.Disk> present) {
    for (String name : disks) {
      List<HostStatus.Disk> matching =
          present.stream().filter(disk -> disk.answersTo(name)).toList();
      if (matching.isEmpty()) {
        return Optional.of("has no disk " + name);
      }
      if (matching.stream().anyMatch(HostStatus.Disk::system)) {
        return Optional.of(
            "may get its image written to the disk "
                + name
                + ", until its rootDeviceHints name another by WWN, serial number or bus path");
      }
    }
    return Optional.empty();
  }
}
