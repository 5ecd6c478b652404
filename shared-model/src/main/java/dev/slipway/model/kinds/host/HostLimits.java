package dev.slipway.model.kinds.host;

import java.util.Map;
import java.util.Optional;

/**
 * What about a server rules out some images, or all.
 *
 * @param architecture as Metal3 names it, such as {@code x86_64}; empty if it is unknown
 * @param noRootDisk Metal3 would find no disk to write an image to
 * @param staysOn it has {@code disablePowerOff}
 */
public record HostLimits(String architecture, boolean noRootDisk, boolean staysOn) {

  /** Metal3's names of architectures, and those in the names of Talos' images. */
  private static final Map<String, String> ARCHITECTURES =
      Map.of("x86_64", "amd64", "aarch64", "arm64");

  /** Why a host would be erased and then not boot an image, or could never be freed. */
  public enum Limit {
    ARCHITECTURE("of another architecture than the image"),
    NO_ROOT_DISK("without /dev/sda or rootDeviceHints"),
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

  public Optional<Limit> against(Image image) {
    String file = image.url().substring(image.url().lastIndexOf('/') + 1);
    String own = ARCHITECTURES.get(architecture);
    if (own != null
        && !file.contains(own)
        && ARCHITECTURES.values().stream().anyMatch(file::contains)) {
      return Optional.of(Limit.ARCHITECTURE);
    }
    if (noRootDisk && image.format() != Image.Format.LIVE_ISO) {
      return Optional.of(Limit.NO_ROOT_DISK);
    }
    // A host is freed by switching it off, which Metal3 refuses for such a one.
    return staysOn ? Optional.of(Limit.STAYS_ON) : Optional.empty();
  }
}
