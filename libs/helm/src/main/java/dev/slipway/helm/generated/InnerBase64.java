package dev.slipway.helm.generated;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Decodes and re-encodes base64 inside a text, such as {@code user:password} in a registry login.
 */
final class InnerBase64 {
  // Private-use characters that mark the start and end of a decoded part.
  private static final String OPEN = "\uE000";
  private static final String CLOSE = "\uE001";
  private static final Pattern OPENED = Pattern.compile(OPEN + "([^" + CLOSE + "]*+)" + CLOSE);
  private static final Pattern ENCODED = Pattern.compile("[A-Za-z0-9+/]{8,}+={0,2}");
  private static final Pattern NO_TEXT = Pattern.compile("[\\p{Cntrl}\\p{Co}\uFFFD&&[^\\s]]");

  private InnerBase64() {}

  static String open(String text) {
    return ENCODED
        .matcher(text)
        .replaceAll(
            word ->
                Matcher.quoteReplacement(
                    textIn(word.group()).map(inner -> OPEN + inner + CLOSE).orElse(word.group())));
  }

  static String close(String text) {
    return OPENED.matcher(text).replaceAll(inner -> encode(inner.group(1)));
  }

  static Optional<String> textIn(String word) {
    try {
      return Optional.of(new String(Base64.getDecoder().decode(word), UTF_8))
          .filter(text -> !NO_TEXT.matcher(text).find() && encode(text).equals(word));
    } catch (IllegalArgumentException notBase64) {
      return Optional.empty();
    }
  }

  private static String encode(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }
}
