package dev.slipway.helm.chart;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.semver4j.Semver;

/** Semantic versions, with or without a leading v, and ranges of them. */
public final class Versions {
  /** The semver library overflows its stack on a longer text, and a long on more digits. */
  private static final Pattern READABLE = Pattern.compile("(?s)(?=.{0,255}\\z)(?!.*\\d{19}).*");

  private static final Pattern ONE_VERSION =
      Pattern.compile("v?\\d+(\\.\\d+){2}([-+][-+.0-9A-Za-z]+)?");

  private Versions() {}

  /** Whether it is an exact version and not a range. */
  public static boolean isOneVersion(String version) {
    return ONE_VERSION.matcher(version).matches();
  }

  /** Helm takes {@code v1.2.3} and {@code 1.2.3} for one version. */
  public static boolean same(String left, String right) {
    return withoutPrefix(left).equals(withoutPrefix(right));
  }

  static String withoutPrefix(String version) {
    return version.startsWith("v") ? version.substring(1) : version;
  }

  /** A pre-release fits only a range that names one. What cannot be read fits nothing. */
  public static boolean satisfies(String version, String range) {
    if (!READABLE.matcher(version).matches() || !READABLE.matcher(range).matches()) {
      return false;
    }
    try {
      Semver parsed = Semver.parse(version);
      return parsed != null && parsed.satisfies(range.replace(',', ' '));
    } catch (NumberFormatException numberTooLarge) {
      return false;
    }
  }

  public static Optional<String> newest(Stream<String> versions, String range) {
    return versions
        .filter(version -> satisfies(version, range))
        .max(
            Comparator.comparing((String version) -> new Semver(version))
                .thenComparing(Comparator.naturalOrder()));
  }
}
