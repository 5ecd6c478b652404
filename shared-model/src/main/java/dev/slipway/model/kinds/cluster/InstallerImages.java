package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Field;
import dev.slipway.model.kinds.host.Image;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** References to the container image that installs Talos. */
public final class InstallerImages {
  private static final String STOCK = "ghcr.io/siderolabs/installer";
  private static final String FACTORY = "factory.talos.dev/";
  private static final Pattern REFERENCE =
      Pattern.compile(
          "(?:[A-Za-z0-9.-]+(?::\\d{1,5})?/)?[a-z0-9][a-z0-9._/-]*"
              + "(?::(?<tag>\\w[\\w.-]{0,127}))?(?<digest>@sha256:[0-9a-f]{64})?");
  private static final Pattern RELEASE_TAG = Pattern.compile("v\\d+\\.\\d+\\.\\d+");

  private InstallerImages() {}

  /** An image with neither tag nor digest follows the Talos version. */
  static String reference(@Nullable String given, String talosVersion, Image talosImage) {
    String image = given == null ? matching(talosImage, talosVersion) : given;
    Matcher parts = REFERENCE.matcher(image);
    if (parts.matches() && (parts.group("tag") != null || parts.group("digest") != null)) {
      return image;
    }
    return image + ":" + talosVersion + (RELEASE_TAG.matcher(talosVersion).matches() ? "" : ".0");
  }

  /** The installer that leaves a node with the extensions of the image. */
  private static String matching(Image image, String talosVersion) {
    if (image.schematic().isEmpty()) {
      return TalosRelease.V1_14.isReachedBy(talosVersion)
          ? FACTORY + "metal-installer/" + Image.PLAIN_SCHEMATIC
          : STOCK;
    }
    return FACTORY
        + (image.format() == Image.Format.LIVE_ISO ? "metal" : "openstack")
        + (image.url().contains("-secureboot.") ? "-installer-secureboot/" : "-installer/")
        + image.schematic().get();
  }

  /** Whether both are one repository's images, each tagged with a Talos release. */
  public static boolean differOnlyInRelease(String one, String other) {
    String tag = ":" + RELEASE_TAG.pattern() + "$";
    String repository = one.replaceFirst(tag, "");
    return !one.equals(other)
        && !repository.equals(one)
        && !repository.equals(other)
        && repository.equals(other.replaceFirst(tag, ""));
  }

  /** With no version, only the form is checked. */
  static void check(String image, @Nullable String talosVersion, Field field) {
    Matcher parts = REFERENCE.matcher(image);
    if (!parts.matches()) {
      field.reject("must be a container image, such as factory.talos.dev/installer/SCHEMATIC");
      return;
    }
    field.require(
        !TalosRelease.V1_14.isReachedBy(talosVersion) || !(image + ":").startsWith(STOCK + ":"),
        "is not published from Talos 1.14 on: leave it out, or name an Image Factory installer");
    String tag = parts.group("tag");
    field.require(
        tag == null
            || talosVersion == null
            || !RELEASE_TAG.matcher(tag).matches()
            || (tag + ".").startsWith(talosVersion + "."),
        "has the tag %s, but talosVersion is %s: change both, or leave the tag out"
            .formatted(tag, talosVersion));
  }
}
