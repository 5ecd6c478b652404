package dev.slipway.cli.importer.argocd;

import dev.slipway.cli.importer.LocalRepository;
import dev.slipway.cli.importer.NotConvertible;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;

/** Glob patterns on a repository's paths. */
final class PathPatterns {
  private PathPatterns() {}

  static boolean matches(String glob, String path) {
    try {
      return FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(Path.of(path));
    } catch (IllegalArgumentException e) {
      throw new NotConvertible("the pattern " + glob + " is not understood. Simplify it.");
    }
  }

  /** The folders that match, without hidden ones. */
  static List<String> folders(LocalRepository checkout, String glob) {
    String fixed = LocalRepository.join(".", glob.replaceFirst("[^/]*([*?\\[{].*)?$", ""));
    return checkout.isFolder(fixed)
        ? checkout.descendants(fixed).stream()
            .filter(
                path ->
                    !path.matches("(.*/)?\\..*") && matches(glob, path) && checkout.isFolder(path))
            .toList()
        : List.of();
  }
}
