package dev.slipway.talos.change;

/** The parts of a container image's name. A missing tag is empty. */
public record ImageName(String repository, String tag, boolean pinned) {
  public static ImageName of(String image) {
    String name = image.split("@", -1)[0];
    int colon = name.lastIndexOf(':');
    return colon > name.lastIndexOf('/')
        ? new ImageName(name.substring(0, colon), name.substring(colon + 1), image.contains("@"))
        : new ImageName(name, "", image.contains("@"));
  }
}
