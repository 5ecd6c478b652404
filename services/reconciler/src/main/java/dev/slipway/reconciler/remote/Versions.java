package dev.slipway.reconciler.remote;

import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.semver4j.Semver;

/** Semantic versions, with or without a leading v, and ranges of them. */
public final class Versions {
  private Versions() {}

  /** A pre-release fits only a range that names one. */
  public static boolean satisfies(String version, String range) {
    Semver parsed = Semver.parse(version);
    return parsed != null && parsed.satisfies(range.replace(',', ' '));
  }

  public static Optional<String> newest(Stream<String> versions, String range) {
    return versions
        .filter(version -> satisfies(version, range))
        .max(
            Comparator.comparing((String version) -> new Semver(version))
                .thenComparing(Comparator.naturalOrder()));
  }
}
