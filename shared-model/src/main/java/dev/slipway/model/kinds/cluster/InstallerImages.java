package dev.slipway.model.kinds.cluster;

import dev.slipway.model.Field;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** References to the container image that installs Talos. */
final class InstallerImages {
  private static final String STOCK = "ghcr.io/siderolabs/installer";
  private static final Pattern REFERENCE =
      Pattern.compile(
          "(?:[A-Za-z0-9.-]+(?::\\d{1,5})?/)?[a-z0-9][a-z0-9._/-]*"
              + "(?::(?<tag>\\w[\\w.-]{0,127}))?(?<digest>@sha256:[0-9a-f]{64})?");
  private static final Pattern RELEASE_TAG = Pattern.compile("v\\d+\\.\\d+\\.\\d+");

  private InstallerImages() {}

  /** An image with neither tag nor digest follows the Talos version. */
  static String reference(@Nullable String given, String talosVersion) {
    String image = given == null ? STOCK : given;
    Matcher parts = REFERENCE.matcher(image);
    if (parts.matches() && (parts.group("tag") != null || parts.group("digest") != null)) {
      return image;
    }
    return image + ":" + talosVersion + (RELEASE_TAG.matcher(talosVersion).matches() ? "" : ".0");
  }

  /** With no version, only the form is checked. */
  static void check(String image, @Nullable String talosVersion, Field field) {
    Matcher parts = REFERENCE.matcher(image);
    if (!parts.matches()) {
      field.reject("must be a container image, such as factory.talos.dev/installer/SCHEMATIC");
      return;
    }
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
