package dev.slipway.model.kinds.cluster;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A release of Talos, Kubernetes or CoreDNS. All are at major version 1. */
public record ReleaseVersion(int minor, int patch) implements Comparable<ReleaseVersion> {
  /** The minor releases that Talos' installer goes up by at most. */
  public static final int TALOS_STEP = 2;

  public static final int KUBERNETES_STEP = 1;

  private static final Pattern FORM =
      Pattern.compile("v1\\.(\\d{1,4})(?:\\.(\\d{1,4}))?(?:[-+].*)?");

  /** Reads {@code v1.12}, {@code v1.12.6} or {@code v1.34.3-slim}. */
  public static Optional<ReleaseVersion> of(@Nullable String text) {
    return Optional.ofNullable(text)
        .map(FORM::matcher)
        .filter(Matcher::matches)
        .map(
            parts ->
                new ReleaseVersion(
                    Integer.parseInt(parts.group(1)),
                    Integer.parseInt(requireNonNullElse(parts.group(2), "0"))));
  }

  /** The other if it is known and above the first; else the first. */
  public static String later(String first, @Nullable String other) {
    return other != null && isAbove(other, first) ? other : first;
  }

  /** False if either is unknown. */
  public static boolean isAbove(@Nullable String one, @Nullable String other) {
    return of(one).flatMap(own -> of(other).map(own::compareTo)).orElse(0) > 0;
  }

  /** The oldest of those that are known. */
  public static Optional<String> oldest(Stream<@Nullable String> versions) {
    return versions
        .flatMap(text -> of(text).stream())
        .min(Comparator.naturalOrder())
        .map(ReleaseVersion::toString);
  }

  /** Whether a node's version is the one asked for. {@code v1.12} asks for any patch release. */
  public static boolean satisfies(String running, String wanted) {
    return (running + ".").startsWith(wanted + ".") || running.startsWith(wanted + "-");
  }

  @Override
  public int compareTo(ReleaseVersion other) {
    return Comparator.comparingInt(ReleaseVersion::minor)
        .thenComparingInt(ReleaseVersion::patch)
        .compare(this, other);
  }

  @Override
  public String toString() {
    return "v1." + minor + "." + patch;
  }
}
