package dev.slipway.helm.chart;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A file:// repository: a folder of charts, packed or not. */
final class ChartFolder {

  private ChartFolder() {}

  /**
   * Finds a chart.
   *
   * @param version null for whichever the unpacked chart has
   * @throws IllegalArgumentException saying why it cannot be used
   */
  static ChartCache.Chart find(
      String repository, String chart, @Nullable String version, boolean allowFiles) {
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

  // Helm ignores --version for a path, so the version is checked here.
  private static ChartCache.Chart inFolder(Path folder, String chart, @Nullable String version) {
    if (version != null) {
      for (String prefix : List.of("-", "-v")) {
        Path archive = folder.resolve(chart + prefix + Versions.withoutPrefix(version) + ".tgz");
        if (Files.isRegularFile(archive)) {
          return new ChartCache.Chart(
              prefix.substring(1) + Versions.withoutPrefix(version), archive);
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
    String found = ChartFiles.version(folder.resolve(chart));
    if (version != null && !Versions.same(found, version) && !Versions.satisfies(found, version)) {
      throw new IllegalArgumentException(
          description + " has version " + found + ", not " + version);
    }
    Path unpacked = folder.resolve(chart);
    PlaceholderFiles placeholders = new PlaceholderFiles();
    ChartFiles.all(unpacked, name -> true)
        .forEach((name, content) -> placeholders.check(unpacked.resolve(name).toString(), content));
    Optional<String> unreadable = placeholders.readBy(unpacked, List.of());
    if (unreadable.isPresent()) {
      throw new IllegalArgumentException(unreadable.get());
    }
    return new ChartCache.Chart(found, unpacked);
  }
}
