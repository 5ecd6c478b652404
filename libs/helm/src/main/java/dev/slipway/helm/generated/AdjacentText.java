package dev.slipway.helm.generated;

import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Fixed letters that touch a generated value, such as "prod" in {@code prodX7k2p}. Unlike in a
 * {@link GeneratedName} there is no separator, so a live value does not show where they end.
 *
 * @param infixes fixed words between two generated parts, by their offset in the whole value
 */
record AdjacentText(String prefix, String suffix, SortedMap<Integer, String> infixes) {
  static final AdjacentText NONE = new AdjacentText("", "");

  /** One character alone may be part of a format, as the 4 of a UUID is. */
  private static final Pattern INFIX = Pattern.compile("[A-Za-z0-9]{2,}");

  /** Keys, certificates and hashes begin alike by their format. */
  private static final Pattern FORMATTED =
      Pattern.compile("-----BEGIN |LS0tLS1CRUdJT|^MII|\\$2[aby]\\$");

  private static final Pattern NUMBER_OR_DATE = Pattern.compile("[-+/_:.\\dTZ]*");
  private static final Pattern LONG_WORD = Pattern.compile("(?=.*[A-Za-z])[A-Za-z0-9]{8,}");

  AdjacentText(String prefix, String suffix) {
    this(prefix, suffix, new TreeMap<>());
  }

  /** The letters that all samples share. With few samples, some may be shared by chance. */
  static AdjacentText of(String value, List<String> samples) {
    if (samples.isEmpty() || FORMATTED.matcher(value).find()) {
      return NONE;
    }
    List<String> all = Stream.concat(Stream.of(value), samples.stream()).toList();
    int room = all.stream().mapToInt(String::length).min().orElseThrow() - 1;
    int start = 0;
    while (start < room && allStartWith(all, value.substring(0, start + 1))) {
      start++;
    }
    int end = 0;
    // The last letter before base64 padding has few possible values, so it matches by chance.
    while (!value.endsWith("=")
        && start + end < room
        && allEndWith(all, value.substring(value.length() - end - 1))) {
      end++;
    }
    AdjacentText shared =
        new AdjacentText(value.substring(0, start), value.substring(value.length() - end));
    List<String> rests = all.stream().map(shared::valueIn).toList();
    if (rests.stream().allMatch(NUMBER_OR_DATE.asMatchPredicate())) {
      // The first digits of a time are fixed only for a while.
      return new AdjacentText(
          shared.prefix.replaceFirst("\\d[-+/_:.\\dT]*$", ""),
          shared.suffix.replaceFirst("^[-+/_:.\\d]+", ""));
    }
    // The samples cover only two dates, and "June" begins as "July" does.
    return all.size() > 2 && rests.stream().distinct().count() <= 2
        ? NONE
        : new AdjacentText(shared.prefix, shared.suffix, infixes(all, start, value.length() - end));
  }

  /** The value with its generated parts masked, which is the same in every rendering. */
  String masked(String mask) {
    return around(infixes.isEmpty() ? mask : mask + infixes);
  }

  String around(String value) {
    return prefix + value + suffix;
  }

  String valueIn(String word) {
    return word.substring(prefix.length(), word.length() - suffix.length());
  }

  /**
   * Whether a live value has the same fixed letters as a newly rendered one, as far as can be told.
   */
  boolean fits(String live, String fresh) {
    if (equals(NONE)) {
      return live.length() <= fresh.length()
          || !Stream.of(live, fresh).allMatch(LONG_WORD.asMatchPredicate());
    }
    return live.length() >= prefix.length() + suffix.length()
        && live.startsWith(prefix)
        && live.endsWith(suffix)
        && infixes.entrySet().stream()
            .allMatch(word -> live.startsWith(word.getValue(), word.getKey()))
        && (live.length() == fresh.length()
            || Stream.of(live, fresh)
                .map(this::valueIn)
                .allMatch(NUMBER_OR_DATE.asMatchPredicate()));
  }

  @Override
  public String toString() {
    return "AdjacentText";
  }

  private static SortedMap<Integer, String> infixes(List<String> all, int from, int to) {
    String value = all.get(0);
    StringBuilder shared = new StringBuilder(" ".repeat(value.length()));
    IntStream.range(from, to)
        .filter(at -> all.stream().allMatch(sample -> sample.regionMatches(at, value, at, 1)))
        .forEach(at -> shared.setCharAt(at, value.charAt(at)));
    SortedMap<Integer, String> words = new TreeMap<>();
    INFIX.matcher(shared).results().forEach(word -> words.put(word.start(), word.group()));
    return words;
  }

  private static boolean allStartWith(List<String> texts, String start) {
    return texts.stream().allMatch(text -> text.startsWith(start));
  }

  private static boolean allEndWith(List<String> texts, String end) {
    return texts.stream().allMatch(text -> text.endsWith(end));
  }
}
