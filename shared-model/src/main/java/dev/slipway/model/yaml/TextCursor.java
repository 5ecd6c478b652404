package dev.slipway.model.yaml;

import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.reader.StreamReader;

/**
 * Lets SnakeYAML scan a text where it lies. Its own reader copies all of a word or comment again
 * for each 1,024 characters of it, so that one of a few MiB takes minutes.
 */
final class TextCursor extends StreamReader {
  private static final int[] NO_SNIPPET = {};

  private final String text;
  private int index;
  private int line;
  private int column;

  TextCursor(String text) {
    super("");
    this.text = text;
    for (int at = 0; at < text.length(); at++) {
      int character = text.charAt(at);
      if (character == '\n' || (character >= ' ' && character <= '~')) {
        continue;
      }
      character = text.codePointAt(at);
      at += Character.charCount(character) - 1;
      if (!isPrintable(character)) {
        throw new UnreadableText(
            1 + (int) text.chars().limit(at).filter(c -> c == '\n').count(),
            "not valid YAML: the character U+%04X is not allowed".formatted(character));
      }
    }
  }

  @Override
  public int peek() {
    return peek(0);
  }

  /** Neither half of a surrogate pair means anything in YAML, so each passes as a character. */
  @Override
  public int peek(int ahead) {
    return ahead < text.length() - index ? text.charAt(index + ahead) : 0;
  }

  @Override
  public String prefix(int length) {
    return text.substring(index, Math.min(text.length(), index + length));
  }

  @Override
  public String prefixForward(int length) {
    String withinLine = prefix(length);
    index += withinLine.length();
    column += withinLine.length();
    return withinLine;
  }

  @Override
  public void forward(int length) {
    for (int i = 0; i < length && index < text.length(); i++) {
      char passed = text.charAt(index++);
      if (passed == '\n'
          || passed == '\u0085'
          || passed == '\u2028'
          || passed == '\u2029'
          || (passed == '\r' && index < text.length() && peek() != '\n')) {
        line++;
        column = 0;
      } else if (passed != '\uFEFF') {
        column++;
      }
    }
  }

  @Override
  public Mark getMark() {
    return new Mark("text", index, line, column, NO_SNIPPET, 0);
  }

  @Override
  public int getIndex() {
    return index;
  }

  @Override
  public int getLine() {
    return line;
  }

  @Override
  public int getColumn() {
    return column;
  }
}
