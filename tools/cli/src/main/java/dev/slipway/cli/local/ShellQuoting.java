package dev.slipway.cli.local;

/** Text for a POSIX shell to read. */
final class ShellQuoting {
  private ShellQuoting() {}

  /** One word that the shell reads back as exactly the given text. */
  static String quote(String text) {
    return text.matches("[A-Za-z0-9_./:@%+,-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
