package dev.slipway.addons.helm;

import static java.util.stream.Collectors.joining;

import dev.slipway.common.Faults;
import dev.slipway.model.Limits;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.UnreadableText;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * How helm is told of a chart.
 *
 * @param reference the chart argument
 * @param flags what helm needs beside it, each as one {@code --name=value} word
 */
public record ChartSource(String reference, List<String> flags) {

  /**
   * Finds a chart. One that is not on this machine is left to helm to look for.
   *
   * @param version null for the newest
   * @throws IllegalArgumentException saying why a file:// chart cannot be used
   */
  public static ChartSource of(
      String repository, String chart, @Nullable String version, boolean allowFiles) {
    URI url = URI.create(repository.replace(" ", "%20"));
    List<String> flags =
        new ArrayList<>(version == null ? List.of() : List.of("--version=" + version));
    if (url.getScheme().equals("oci")) {
      return new ChartSource(repository.replaceAll("/+$", "") + "/" + chart, flags);
    }
    if (!url.getScheme().equals("file")) {
      flags.add("--repo=" + url);
      return new ChartSource(chart, flags);
    }
    if (!allowFiles) {
      throw new IllegalArgumentException("a file:// repository works only under `slipway up`");
    }
    try {
      return new ChartSource(
          inFolder(Path.of(url.getPath()), chart, version).toString(), List.of());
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
      String found = versionIn(description);
      if (!sameVersion(found, version)) {
        throw new IllegalArgumentException(
            description + " has version " + found + ", not " + version);
      }
    }
    return folder.resolve(chart);
  }

  private static String versionIn(Path description) {
    try {
      return Documents.read(Files.readAllBytes(description), Limits.DEFAULT).stream()
          .map(document -> document.content().path("version").asText())
          .collect(joining());
    } catch (IOException | UnreadableText e) {
      throw new IllegalArgumentException(description + " cannot be read: " + Faults.describe(e));
    }
  }

  private static String withoutPrefix(String version) {
    return version.startsWith("v") ? version.substring(1) : version;
  }
}
