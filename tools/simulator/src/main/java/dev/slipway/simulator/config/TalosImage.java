package dev.slipway.simulator.config;

import dev.slipway.model.kinds.cluster.TalosRelease;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What is in a disk image. Nothing is downloaded: the URL alone tells.
 *
 * @param platform where the image looks for its config; only {@code openstack} reads Metal3's
 *     config drive
 * @param schematic the Image Factory's id of its build; null for one from elsewhere
 */
public record TalosImage(String version, String platform, @Nullable String schematic) {
  private static final Pattern SCHEMATIC = Pattern.compile("/([0-9a-f]{64})[/:]");
  private static final Pattern INSTALLER_PLATFORM = Pattern.compile("/([a-z]+)-installer[-/:]");
  private static final String DEFAULT_VERSION = "v1.12.6";
  private static final Pattern VERSION = Pattern.compile("v1\\.\\d{1,3}\\.\\d+");
  private static final Pattern PLATFORM = Pattern.compile("openstack|nocloud|metal(?!3)");

  public static TalosImage at(String url, boolean liveIso) {
    Matcher version = VERSION.matcher(url);
    Matcher platform = PLATFORM.matcher(url.substring(url.lastIndexOf('/') + 1));
    String usual = liveIso ? "metal" : "openstack";
    return new TalosImage(
        version.find() ? version.group() : DEFAULT_VERSION,
        platform.find() ? platform.group() : usual,
        schematicIn(url));
  }

  /** Returns what an installer whose tag names a version leaves in place of this. */
  public TalosImage after(String installer) {
    // An installer brings its own kernel arguments, and they name the platform.
    Matcher built = INSTALLER_PLATFORM.matcher(installer);
    return new TalosImage(
        versionOfInstaller(installer).orElseThrow(),
        built.find() ? built.group(1) : "metal",
        schematicIn(installer));
  }

  private static @Nullable String schematicIn(String name) {
    Matcher id = SCHEMATIC.matcher(name);
    return id.find() ? id.group(1) : null;
  }

  /** Returns the version that an installer image's tag names. */
  public static Optional<String> versionOfInstaller(String image) {
    Matcher version = VERSION.matcher(image.substring(image.lastIndexOf('/') + 1));
    return version.find() ? Optional.of(version.group()) : Optional.empty();
  }

  /**
   * Returns whether this version's installer agrees to replace the other, and can read its config.
   */
  public boolean replaces(TalosImage running, ParsedConfig config) {
    int step = minor() - running.minor();
    return step >= -1 && step <= 2 && VersionRules.unknownPart(config, this).isEmpty();
  }

  /** Returns the CoreDNS that the last patch releases of this Talos install. */
  public String coreDnsImage() {
    return TalosRelease.of(version).orElse(TalosRelease.V1_12).coreDnsImage();
  }

  public boolean isAtLeast(TalosRelease release) {
    return minor() >= release.minorNumber();
  }

  public boolean readsConfigDrive() {
    return platform.equals("openstack");
  }

  /** Returns the mode that configs are validated in. */
  public String mode() {
    return platform.equals("metal") ? "metal" : "cloud";
  }

  int minor() {
    return Integer.parseInt(version.split("\\.", -1)[1]);
  }
}
