package dev.slipway.model;

import static java.util.stream.Collectors.joining;

import java.util.Collection;

/** Keeps a message short, whatever it quotes. */
public final class Excerpts {
  private Excerpts() {}

  /** The text, or its start and "...". */
  public static String text(String text, int longest) {
    return text.length() <= longest ? text : text.substring(0, longest) + "...";
  }

  /** Cuts a commit id or a digest to what people compare. */
  public static String revision(String revision) {
    return revision.replaceAll("(\\p{XDigit}{12})\\p{XDigit}{28,}", "$1");
  }

  /** Such as "a, b and 3 more". */
  public static String list(Collection<String> names, int shown) {
    int others = names.size() - shown;
    return names.stream().limit(shown).collect(joining(", "))
        + (others > 0 ? " and " + others + " more" : "");
  }
}
