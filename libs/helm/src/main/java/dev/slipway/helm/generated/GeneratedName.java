package dev.slipway.helm.generated;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The fixed start and end of a partly generated word, such as "web-" in {@code web-x7k2p}. */
record GeneratedName(String start, String end) {
  static final GeneratedName NONE = new GeneratedName("", "");

  private static final Pattern WORD = Pattern.compile("[-+/\\w]+={0,2}");
  private static final String SEPARATORS = "-/_";

  /** What all samples share, up to a separator. A separator alone may match by chance. */
  static GeneratedName of(String word, List<String> samples) {
    if (samples.isEmpty() || !WORD.matcher(word).matches()) {
      return NONE;
    }
    String start = "";
    String end = "";
    for (int at = 1; at < word.length() - 1; at++) {
      if (isSeparator(word, at) && end.isEmpty()) {
        String before = word.substring(0, at + 1);
        String after = word.substring(at);
        if (samples.stream().allMatch(sample -> sample.startsWith(before))) {
          start = before;
        } else if (after.length() > 2
            && !after.endsWith("=")
            && samples.stream().allMatch(sample -> sample.endsWith(after))) {
          end = after;
        }
      }
    }
    return new GeneratedName(start, end);
  }

  String around(String value) {
    return start + value + end;
  }

  String valueIn(String word) {
    return word.substring(start.length(), word.length() - end.length());
  }

  /** The fixed start and end that another version of the word has around a value of this length. */
  Optional<GeneratedName> in(String word, int length) {
    if (equals(NONE)) {
      return Optional.of(NONE);
    }
    // The value mostly comes last, unless the word has a fixed end alone.
    return IntStream.rangeClosed(0, word.length() - length)
        .map(at -> start.isEmpty() ? at : word.length() - length - at)
        .filter(at -> at == 0 || isSeparator(word, at - 1))
        .filter(at -> at + length == word.length() || isSeparator(word, at + length))
        .mapToObj(at -> new GeneratedName(word.substring(0, at), word.substring(at + length)))
        .max(Comparator.comparing(other -> other.start.equals(start) || other.end.equals(end)))
        .or(
            () ->
                Optional.of(this)
                    .filter(
                        same -> word.matches(Pattern.quote(start) + ".+" + Pattern.quote(end))));
  }

  private static boolean isSeparator(String word, int at) {
    return SEPARATORS.indexOf(word.charAt(at)) >= 0;
  }
}
