package dev.slipway.talos.change;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.kinds.host.Image;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The Image Factory's ids, which tell two builds of one Talos version apart. */
public final class Schematics {
  /** The id of an image with nothing added. It also stands for a Talos that names none. */
  public static final String PLAIN = Image.PLAIN_SCHEMATIC;

  public static final String METAL = "metal";

  static final String PLAIN_INSTALLER = "ghcr.io/siderolabs/installer";
  static final String FACTORY = "factory.talos.dev/";
  private static final Pattern ID = Pattern.compile("[0-9a-f]{64}");

  private static final Pattern FACTORY_INSTALLER =
      Pattern.compile(".*/(?:([a-z-]+)-)?installer(?:-secureboot)?/" + ID.pattern());

  private Schematics() {}

  /** The repository of the public installer that leaves a node on this platform and schematic. */
  static String installerFor(String platform, String schematic, String talosVersion) {
    return platform.equals(METAL)
            && schematic.equals(PLAIN)
            && !TalosRelease.V1_14.isReachedBy(talosVersion)
        ? PLAIN_INSTALLER
        : FACTORY + platform + "-installer/" + schematic;
  }

  /** The platform that this installer leaves a node on; empty if its name does not tell. */
  static Optional<String> platformOf(String installer) {
    String repository = ImageName.of(installer).repository();
    Matcher factory = FACTORY_INSTALLER.matcher(repository);
    if (factory.matches()) {
      return Optional.of(requireNonNullElse(factory.group(1), METAL));
    }
    return Optional.of(METAL).filter(unused -> repository.endsWith("/siderolabs/installer"));
  }

  /**
   * What a node reports once this installer has run; empty if the installer's name does not tell.
   */
  public static Optional<String> installedBy(String installer) {
    String repository = ImageName.of(installer).repository();
    return repository.equals(PLAIN_INSTALLER)
        ? Optional.of(PLAIN)
        : Optional.of(repository.substring(repository.lastIndexOf('/') + 1))
            .filter(ID.asMatchPredicate());
  }
}
