package dev.slipway.model.yaml;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeType;
import dev.slipway.model.InputLimits;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The one place where YAML and JSON from users are read. */
public final class Documents {
  private Documents() {}

  /**
   * Every document of a file in UTF-8 or, with a byte order mark, UTF-16. Empty documents are left
   * out.
   *
   * @throws UnreadableText if the syntax is wrong or a limit is passed
   */
  public static List<Document> read(byte[] bytes, InputLimits limits) {
    return all(taker -> parse(text(bytes, limits), ParseLimits.forAllAtOnce(limits), taker));
  }

  public static List<Document> read(String text) {
    return read(text.getBytes(UTF_8), InputLimits.DEFAULT);
  }

  /**
   * YAML of a chart, or that one has rendered. Charts do repeat keys, and Helm lets the last one
   * win.
   */
  public static List<Document> readAsHelm(String text) {
    return all(
        taker ->
            YamlReader.readRepeatingKeys(
                text, ParseLimits.forOneAtATime(InputLimits.DEFAULT), taker));
  }

  /** As {@link #read}, for what a program sent as JSON. */
  public static List<Document> readJson(byte[] bytes, InputLimits limits) {
    return all(
        taker -> JsonReader.read(text(bytes, limits), ParseLimits.forAllAtOnce(limits), taker));
  }

  /** As {@link #read}, but keeps no document, so that the limit of values holds for each alone. */
  public static void forEach(byte[] bytes, InputLimits limits, Consumer<Document> taker) {
    parse(text(bytes, limits), ParseLimits.forOneAtATime(limits), unlessEmpty(taker));
  }

  /** How much a tree counts towards {@link InputLimits#values}. */
  public static long valuesIn(JsonNode tree) {
    long values = tree.isObject() ? 1L + tree.size() : 1L;
    for (JsonNode child : tree) {
      values += valuesIn(child);
    }
    return values;
  }

  private static List<Document> all(Consumer<Consumer<Document>> reading) {
    List<Document> documents = new ArrayList<>();
    reading.accept(unlessEmpty(documents::add));
    return documents;
  }

  private static Consumer<Document> unlessEmpty(Consumer<Document> taker) {
    return document -> {
      if (document.type() != JsonNodeType.NULL) {
        taker.accept(document);
      }
    };
  }

  private static void parse(String text, ParseLimits parseLimits, Consumer<Document> taker) {
    if (!looksLikeJson(text)) {
      YamlReader.read(text, parseLimits, taker);
      return;
    }
    // JSON goes to a JSON parser: YAML allows no tabs as indentation, and no second object.
    Optional<UnreadableText> notJson = JsonReader.syntaxFault(text, parseLimits);
    if (notJson.isEmpty()) {
      JsonReader.read(text, parseLimits, taker);
      return;
    }
    try {
      YamlReader.read(text, parseLimits, taker);
    } catch (UnreadableText notYaml) {
      throw notYaml.isPastLimit() || notYaml.line() > notJson.get().line()
          ? notYaml
          : notJson.get();
    }
  }

  private static boolean looksLikeJson(String text) {
    int first = text.chars().filter(c -> !Character.isWhitespace(c)).findFirst().orElse(0);
    return first == '{' || first == '[';
  }

  /** A file's text, from UTF-8 or, with a byte order mark, UTF-16. */
  public static String text(byte[] bytes, InputLimits limits) {
    if (bytes.length > limits.requestBytes()) {
      throw UnreadableText.pastLimit(
          0, "larger than the limit of " + InputLimits.size(limits.requestBytes()));
    }
    int mark = bytes.length < 2 ? 0 : ((bytes[0] & 0xff) << 8) | (bytes[1] & 0xff);
    Charset charset = mark == 0xfeff || mark == 0xfffe ? StandardCharsets.UTF_16 : UTF_8;
    String text = new String(bytes, charset);
    // Only a text with a replacement character can have been broken.
    if (text.indexOf('\uFFFD') >= 0) {
      CharBuffer sound = CharBuffer.allocate(text.length() + 1);
      if (charset.newDecoder().decode(ByteBuffer.wrap(bytes), sound, true).isError()) {
        int line = 1 + (int) sound.flip().chars().filter(c -> c == '\n').count();
        throw new UnreadableText(line, "not valid " + charset + "; save the file as UTF-8");
      }
    }
    // Files that were joined with `cat` keep their marks, each at the start of a line.
    return (text.startsWith("\uFEFF") ? text.substring(1) : text).replace("\n\uFEFF", "\n");
  }
}
