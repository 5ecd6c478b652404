package dev.slipway.cli.terminal;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps text from a server or a file from sending escape sequences to the terminal. */
public final class Printable {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\\n\\t]]");
  private static final Pattern CONTROL_OR_DIRECTION =
      Pattern.compile("[\\p{Cc}\\x{202A}-\\x{202E}\\x{2066}-\\x{2069}]");
  private static final Pattern BREAKS = Pattern.compile("[\\r\\n\\t\\x{2028}\\x{2029}]+");

  private Printable() {}

  /** Escapes as JSON does, so that a JSON document keeps its meaning. Lines stay lines. */
  public static String text(String text) {
    return escape(CONTROL, text);
  }

  /** One line, so that a value cannot pose as another row or message. */
  public static String line(String text) {
    return escape(CONTROL_OR_DIRECTION, BREAKS.matcher(text).replaceAll(" ")).stripTrailing();
  }

  private static String escape(Pattern unsafe, String text) {
    return unsafe
        .matcher(text)
        .replaceAll(
            found -> Matcher.quoteReplacement("\\u%04x".formatted((int) found.group().charAt(0))));
  }
}
