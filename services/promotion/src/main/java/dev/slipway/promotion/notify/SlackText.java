package dev.slipway.promotion.notify;

/** Puts users' text into Slack's markup. */
public final class SlackText {
  private SlackText() {}

  /** Slack would read a link or a mention from angle brackets. */
  public static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }

  /** Escaped and then shortened, since escaping makes it longer. */
  public static String escape(String text, int longest) {
    String escaped = escape(text);
    return escaped.length() <= longest
        ? escaped
        : escaped.substring(0, longest).replaceFirst("&[a-z]*$", "") + "...";
  }

  /** A code block, in which nothing is markup, and which the text cannot end. */
  public static String block(String text, int longest) {
    return "```\n" + escape(text.replace('`', '\''), longest) + "\n```";
  }
}
