package dev.slipway.talos.change;

import dev.slipway.model.kinds.cluster.ReleaseVersion;
import java.util.Optional;

/** The parts of a container image's name. A missing tag is empty. */
public record ImageName(String repository, String tag, boolean pinned) {
  public static Optional<ReleaseVersion> versionOf(String image) {
    return ReleaseVersion.of(of(image).tag());
  }

  public static ImageName of(String image) {
    String name = image.split("@", -1)[0];
    int colon = name.lastIndexOf(':');
    return colon > name.lastIndexOf('/')
        ? new ImageName(name.substring(0, colon), name.substring(colon + 1), image.contains("@"))
        : new ImageName(name, "", image.contains("@"));
  }
}
