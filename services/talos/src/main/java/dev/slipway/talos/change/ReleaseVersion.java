package dev.slipway.talos.change;

import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A release of Talos, Kubernetes or CoreDNS. All are at major version 1. */
public record ReleaseVersion(int minor, int patch) implements Comparable<ReleaseVersion> {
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

  public static Optional<ReleaseVersion> ofImage(String image) {
    return of(ImageName.of(image).tag());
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
