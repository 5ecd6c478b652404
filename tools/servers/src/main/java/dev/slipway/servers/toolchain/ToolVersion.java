package dev.slipway.servers.toolchain;

import java.util.Comparator;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The part of a program's version that decides whether it fits. */
record ToolVersion(int major, int minor) implements Comparable<ToolVersion> {
  /** Finds the version that follows the label, so that a number in a warning is not taken. */
  static Optional<ToolVersion> after(String label, String output) {
    Matcher match =
        Pattern.compile("(?m)^\\s*" + label + "\\s*v?(\\d{1,4})\\.(\\d{1,4})").matcher(output);
    return match.find()
        ? Optional.of(
            new ToolVersion(Integer.parseInt(match.group(1)), Integer.parseInt(match.group(2))))
        : Optional.empty();
  }

  /** Both bounds count as inside. One without a minor version takes in all of its major. */
  boolean isBetween(String oldest, String newest) {
    return compareTo(bound(oldest, 0)) >= 0 && compareTo(bound(newest, Integer.MAX_VALUE)) <= 0;
  }

  private static ToolVersion bound(String text, int missingMinor) {
    String[] parts = text.split("\\.", -1);
    return new ToolVersion(
        Integer.parseInt(parts[0]), parts.length > 1 ? Integer.parseInt(parts[1]) : missingMinor);
  }

  @Override
  public int compareTo(ToolVersion other) {
    return Comparator.comparingInt(ToolVersion::major)
        .thenComparingInt(ToolVersion::minor)
        .compare(this, other);
  }
}
