package dev.slipway.addons.helm;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file:// repository: a folder of charts, packed or not. */
public final class ChartFolder {
  private ChartFolder() {}

  /**
   * Finds a chart.
   *
   * @param version null for whichever the unpacked chart has
   * @throws IllegalArgumentException saying why it cannot be used
   */
  static Path find(String repository, String chart, @Nullable String version, boolean allowFiles) {
    URI url = URI.create(repository.replace(" ", "%20"));
    if (!allowFiles) {
      throw new IllegalArgumentException("a file:// repository works only under `slipway up`");
    }
    try {
      return inFolder(Path.of(url.getPath()), chart, version);
    } catch (InvalidPathException e) {
      throw new IllegalArgumentException("the repository is not a path that this machine can read");
    }
  }

  /** Helm takes {@code v1.2.3} and {@code 1.2.3} for one version. */
  public static boolean sameVersion(String left, String right) {
    return withoutPrefix(left).equals(withoutPrefix(right));
  }

  // Helm ignores --version for a path, so the version is checked here.
  private static Path inFolder(Path folder, String chart, @Nullable String version) {
    if (version != null) {
      for (String prefix : List.of("-", "-v")) {
        Path archive = folder.resolve(chart + prefix + withoutPrefix(version) + ".tgz");
        if (Files.isRegularFile(archive)) {
          return archive;
        }
      }
    }
    Path description = folder.resolve(chart).resolve("Chart.yaml");
    if (!Files.isRegularFile(description)) {
      throw new IllegalArgumentException(
          "there is no "
              + description
              + (version == null
                  ? "; for a packaged chart, give its version"
                  : " and no " + chart + "-" + version + ".tgz beside it"));
    }
    if (version != null) {
      String found = ChartFiles.version(folder.resolve(chart));
      if (!sameVersion(found, version)) {
        throw new IllegalArgumentException(
            description + " has version " + found + ", not " + version);
      }
    }
    return folder.resolve(chart);
  }

  static String withoutPrefix(String version) {
    return version.startsWith("v") ? version.substring(1) : version;
  }
}
