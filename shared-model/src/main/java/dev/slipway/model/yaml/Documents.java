package dev.slipway.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Limits;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.List;

/** The one place where YAML and JSON from users are read. */
public final class Documents {
  private Documents() {}

  /**
   * Every document of a file in UTF-8 or, with a byte order mark, UTF-16. Empty documents are left
   * out.
   *
   * @throws UnreadableText if the syntax is wrong or a limit is passed
   */
  public static List<Document> read(byte[] bytes, Limits limits) {
    if (bytes.length > limits.requestBytes()) {
      throw new UnreadableText(0, "larger than the limit of " + Limits.size(limits.requestBytes()));
    }
    String text = decode(bytes);
    if (!looksLikeJson(text)) {
      return YamlReader.read(text, limits);
    }
    // JSON goes to a JSON parser first: YAML allows no tabs as indentation, and no second object.
    try {
      return JsonReader.read(text, limits);
    } catch (UnreadableText notJson) {
      try {
        return YamlReader.read(text, limits);
      } catch (UnreadableText notYaml) {
        throw notYaml.line() > notJson.line() ? notYaml : notJson;
      }
    }
  }

  public static List<Document> read(String text) {
    return read(text.getBytes(UTF_8), Limits.DEFAULT);
  }

  /**
   * YAML of a chart, or that one has rendered. Charts do repeat keys, and Helm lets the last one
   * win.
   */
  public static List<Document> readAsHelm(String text) {
    return YamlReader.readRepeatingKeys(text, Limits.DEFAULT);
  }

  static void add(List<Document> documents, Parsed root, Limits limits) {
    if (root.value().isNull()) {
      return;
    }
    if (documents.size() == limits.documents()) {
      throw new UnreadableText(
          root.lines().line(), "more than the limit of " + limits.documents() + " documents");
    }
    documents.add(new Document(root.value(), root.lines()));
  }

  private static boolean looksLikeJson(String text) {
    int first = text.chars().filter(c -> !Character.isWhitespace(c)).findFirst().orElse(0);
    return first == '{' || first == '[';
  }

  private static String decode(byte[] bytes) {
    int mark = bytes.length < 2 ? 0 : ((bytes[0] & 0xff) << 8) | (bytes[1] & 0xff);
    Charset charset = mark == 0xfeff || mark == 0xfffe ? StandardCharsets.UTF_16 : UTF_8;
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    boolean broken = charset.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true).isError();
    String text = decoded.flip().toString();
    if (broken) {
      int line = 1 + (int) text.chars().filter(c -> c == '\n').count();
      throw new UnreadableText(line, "not valid " + charset + "; save the file as UTF-8");
    }
    // Files that were joined with `cat` keep their marks, each at the start of a line.
    return (text.startsWith("\uFEFF") ? text.substring(1) : text).replace("\n\uFEFF", "\n");
  }
}
