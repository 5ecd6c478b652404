package dev.slipway.helm.chart;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Detects files whose real content is elsewhere or encrypted, as with Git LFS and git-crypt. */
public final class PlaceholderFiles {
  private static final Map<String, String> KINDS_BY_START =
      Map.of(
          "version https://git-lfs.github.com/spec/", "a Git LFS pointer",
          "/annex/objects/", "a git-annex pointer",
          "\0GITCRYPT\0", "encrypted with git-crypt");

  private final List<String> found = new ArrayList<>();

  /** As in "logo.png is a Git LFS pointer"; empty for any other file. */
  public static Optional<String> describe(String file, byte[] content) {
    String start = new String(content, 0, Math.min(content.length, 64), ISO_8859_1);
    return KINDS_BY_START.entrySet().stream()
        .filter(kind -> start.startsWith(kind.getKey()))
        .findFirst()
        .map(kind -> file + " is " + kind.getValue());
  }

  /** Looks at one file of a chart. */
  public void check(String file, byte[] content) {
    describe(file, content).ifPresent(found::add);
  }

  /**
   * The first placeholder, if the chart reads files at all. A logo in Git LFS is harmless
   * otherwise.
   */
  public Optional<String> readBy(Path chart, List<String> values) {
    return found.stream()
        .findFirst()
        .filter(first -> ChartTraits.of(chart, values).has(ChartTraits.Trait.FILES));
  }
}
