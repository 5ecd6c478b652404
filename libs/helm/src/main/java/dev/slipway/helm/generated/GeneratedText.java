package dev.slipway.helm.generated;

import static java.util.Collections.indexOfSubList;
import static java.util.Collections.lastIndexOfSubList;
import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A text of which a chart has made up some parts, such as the password in a URL.
 *
 * @param stems by the index of each token that is made up, which is called a hole
 * @param affixes by the values that have one
 */
record GeneratedText(
    List<String> tokens,
    SortedMap<Integer, GeneratedName> stems,
    Map<String, AdjacentText> affixes) {
  static final int SHORTEST_TELLING = 8;

  /** A PEM block, a bcrypt hash, a fraction, a word with what base64 has, or any one character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "-----BEGIN [A-Z ]++-----[^-]*+-----END [A-Z ]++-----"
              + "|\\$2[aby]\\$\\d\\d\\$[./A-Za-z0-9]{53}"
              + "|[-+]?\\d++\\.\\d++"
              + "|[-+/\\w]++={0,2}|(?s:.)");

  /** Learns the holes from other draws of the same text. */
  static GeneratedText of(String text, List<String> others) {
    List<String> tokens = tokensOf(text);
    List<List<String>> draws = others.stream().map(GeneratedText::tokensOf).toList();
    List<Change> changes =
        draws.stream()
            .flatMap(draw -> changes(tokens, draw).stream())
            .sorted(Comparator.comparingInt(Change::from))
            .toList();
    // Random signs line up by chance, and must not be taken for the text around a value.
    boolean signs =
        changes.stream()
            .anyMatch(
                change ->
                    change.count() != 1
                        || change.to() != change.from() + 1
                        || !isWord(tokens.get(change.from())));
    List<String> merged = new ArrayList<>();
    Set<Integer> holes = new TreeSet<>();
    int done = 0;
    for (Change change : changes) {
      List<String> between = tokens.subList(done, Math.max(done, change.from()));
      boolean sameHole =
          !holes.isEmpty()
              && (between.isEmpty()
                  || (signs
                      && between.stream().noneMatch(token -> isWord(token) || token.equals("\n"))));
      int from = sameHole ? done : change.from();
      if (!sameHole) {
        merged.addAll(between);
        holes.add(merged.size());
        merged.add("");
      }
      done = Math.max(done, change.to());
      merged.add(merged.remove(merged.size() - 1) + String.join("", tokens.subList(from, done)));
    }
    merged.addAll(tokens.subList(done, tokens.size()));
    boolean framed =
        IntStream.range(0, merged.size())
            .anyMatch(
                index ->
                    !holes.contains(index)
                        && (isWord(merged.get(index)) || merged.get(index).equals("\n")));
    GeneratedText words =
        framed && !holes.isEmpty() ? ofWords(merged, holes) : ofWords(List.of(text), Set.of(0));
    List<Map<Integer, String>> drawn = others.stream().map(words::valuesIn).toList();
    words.stems.replaceAll(
        (hole, none) ->
            GeneratedName.of(
                words.tokens.get(hole),
                drawn.stream().map(draw -> draw.getOrDefault(hole, "")).toList()));
    List<Map<Integer, String>> values = others.stream().map(words::valuesIn).toList();
    for (int hole : words.holes()) {
      String value = words.value(hole);
      AdjacentText affix =
          AdjacentText.of(value, values.stream().map(draw -> draw.getOrDefault(hole, "")).toList());
      if (!affix.equals(AdjacentText.NONE)) {
        words.affixes.put(value, affix);
      }
    }
    return words;
  }

  AdjacentText affix(int hole) {
    return affixes.getOrDefault(value(hole), AdjacentText.NONE);
  }

  Set<Integer> holes() {
    return stems.keySet();
  }

  /** What is made up in a hole. */
  String value(int hole) {
    return stem(hole).valueIn(tokens.get(hole));
  }

  List<String> values() {
    return holes().stream().map(this::value).toList();
  }

  /** What a copy of a hole's value is known by; empty if it is too short to tell. */
  Optional<String> mark(int hole) {
    return Stream.of(value(hole), tokens.get(hole))
        .filter(text -> text.length() >= SHORTEST_TELLING)
        .findFirst();
  }

  /**
   * Where another version has a word of another form, as one that a person set, all of it is the
   * value.
   */
  GeneratedText fittedTo(String other) {
    SortedMap<Integer, GeneratedName> fitted = new TreeMap<>(stems);
    wordsIn(other)
        .forEach(
            (hole, word) -> {
              if (stemIn(hole, word).isEmpty()) {
                fitted.put(hole, GeneratedName.NONE);
              }
            });
    return new GeneratedText(tokens, fitted, affixes);
  }

  /** Whether another version has a word like the one in this hole, for which no hole is left. */
  boolean leavesOutOneLike(int hole, String other) {
    Set<String> placed = new HashSet<>(tokens);
    placed.addAll(wordsIn(other).values());
    return tokensOf(other).stream()
        .anyMatch(word -> word.length() == tokens.get(hole).length() && !placed.contains(word));
  }

  /** What stands in each hole in another version of the text, where that can be told. */
  Map<Integer, String> valuesIn(String other) {
    Map<Integer, String> values = wordsIn(other);
    values.replaceAll((hole, word) -> stemIn(hole, word).orElse(GeneratedName.NONE).valueIn(word));
    return values;
  }

  /** The same holes in another version of the text. */
  GeneratedText movedTo(String other) {
    List<String> merged = new ArrayList<>();
    SortedMap<Integer, GeneratedName> moved = new TreeMap<>();
    Map<String, AdjacentText> movedAffixes = new HashMap<>();
    int next = 0;
    for (Map.Entry<Integer, Range> found : locate(other).entrySet()) {
      Range place = found.getValue();
      String word = other.substring(place.from(), place.to());
      merged.addAll(tokensOf(other.substring(next, place.from())));
      GeneratedName stem = stemIn(found.getKey(), word).orElse(GeneratedName.NONE);
      AdjacentText affix = affix(found.getKey());
      if (!affix.equals(AdjacentText.NONE)
          && affix.fits(stem.valueIn(word), value(found.getKey()))) {
        movedAffixes.put(stem.valueIn(word), affix);
      }
      moved.put(merged.size(), stem);
      merged.add(word);
      next = place.to();
    }
    merged.addAll(tokensOf(other.substring(next)));
    return new GeneratedText(merged, moved, movedAffixes);
  }

  /** The text with other values in its holes. */
  String filled(IntFunction<String> value) {
    return IntStream.range(0, tokens.size())
        .mapToObj(
            index ->
                holes().contains(index)
                    ? stem(index).around(value.apply(index))
                    : tokens.get(index))
        .collect(joining());
  }

  @Override
  public String toString() {
    return "GeneratedText";
  }

  /** The tokens from {@code from} up to {@code to} have given way to {@code count} others. */
  private record Change(int from, int to, int count) {}

  private record Range(int from, int to) {}

  private static GeneratedText ofWords(List<String> tokens, Set<Integer> holes) {
    SortedMap<Integer, GeneratedName> stems = new TreeMap<>();
    holes.forEach(hole -> stems.put(hole, GeneratedName.NONE));
    return new GeneratedText(tokens, stems, new HashMap<>());
  }

  private GeneratedName stem(int hole) {
    return stems.getOrDefault(hole, GeneratedName.NONE);
  }

  private Optional<GeneratedName> stemIn(int hole, String word) {
    return stem(hole).in(word, value(hole).length());
  }

  /**
   * A name that stands before a value in both texts finds it even if the lines have been reordered.
   */
  private Map<Integer, String> wordsIn(String other) {
    Map<Integer, String> words = new HashMap<>();
    locate(other)
        .forEach((hole, place) -> words.put(hole, other.substring(place.from(), place.to())));
    List<String> theirs = tokensOf(other);
    Map<Integer, String> named = new HashMap<>();
    holes().forEach(hole -> underItsName(hole, theirs).ifPresent(word -> named.put(hole, word)));
    words
        .entrySet()
        .removeIf(
            found ->
                named.entrySet().stream()
                    .anyMatch(
                        rightful ->
                            rightful.getValue().equals(found.getValue())
                                && !value(rightful.getKey()).equals(value(found.getKey()))));
    named.forEach(words::putIfAbsent);
    return words;
  }

  private Optional<String> underItsName(int hole, List<String> theirs) {
    int start = hole - 1;
    while (start > 0 && tokens.get(start).chars().noneMatch(Character::isLetterOrDigit)) {
      start--;
    }
    if (start < 0 || holes().contains(start) || mark(hole).isEmpty()) {
      return Optional.empty();
    }
    List<String> name = tokens.subList(start, hole);
    return Optional.of(indexOfSubList(theirs, name))
        .filter(at -> at >= 0 && at == lastIndexOfSubList(theirs, name))
        .filter(at -> indexOfSubList(tokens, name) == lastIndexOfSubList(tokens, name))
        .flatMap(at -> theirs.stream().skip((long) at + name.size()).findFirst())
        .filter(word -> word.length() == tokens.get(hole).length());
  }

  /** For each hole, in order, the characters of the other text that stand in it. */
  private Map<Integer, Range> locate(String other) {
    if (tokens.size() == 1) {
      return other.isEmpty() || stems.isEmpty()
          ? Map.of()
          : Map.of(0, new Range(0, other.length()));
    }
    List<String> theirs = tokensOf(other);
    int[] offsets = new int[theirs.size() + 1];
    IntStream.range(0, theirs.size())
        .forEach(index -> offsets[index + 1] = offsets[index] + theirs.get(index).length());
    List<Change> changes = diff(tokens, theirs);
    Map<Integer, Range> places = new TreeMap<>();
    int taken = 0;
    for (int hole : holes()) {
      Range candidates = tokensAt(hole, changes);
      if (candidates == null
          || candidates.from() >= theirs.size()
          || offsets[candidates.from()] < taken) {
        continue;
      }
      int from = offsets[candidates.from()];
      int length = tokens.get(hole).length();
      // What was generated the same way is as long, which tells it from the text that follows it.
      boolean sameLength =
          theirs.get(candidates.from()).length() == length
              || (hole + 1 < tokens.size()
                  && other.startsWith(tokens.get(hole + 1), from + length)
                  && other.substring(from, from + length).indexOf('\n') < 0);
      int to = sameLength ? from + length : offsets[candidates.to()];
      // Or a new `password: …` would get the value of the `debug: true` that it replaces.
      if (to > from
          && (followsTheSameWord(hole, changes) || (sameLength && length >= SHORTEST_TELLING))) {
        places.put(hole, new Range(from, to));
        taken = to;
      }
    }
    return places;
  }

  /** The other text's tokens that take a hole's place; null if the text around it is lost too. */
  private static @Nullable Range tokensAt(int hole, List<Change> changes) {
    int from = hole;
    for (Change change : changes) {
      int size = change.to() - change.from();
      if (change.from() == hole) {
        return new Range(
            from,
            from
                + (size == change.count()
                    ? 1
                    : size <= 1 ? change.count() : Math.min(1, change.count())));
      }
      if (change.from() < hole && hole < change.to() && size != change.count()) {
        return null;
      }
      from += change.from() < hole && change.to() <= hole ? change.count() - size : 0;
    }
    return new Range(from, from + 1);
  }

  private boolean followsTheSameWord(int hole, List<Change> changes) {
    for (int index = hole - 1; index >= 0; index--) {
      if (!holes().contains(index) && isWord(tokens.get(index))) {
        int word = index;
        return changes.stream().noneMatch(change -> change.from() <= word && word < change.to());
      }
    }
    return true;
  }

  /** Draws mostly have the same shape, and then nothing can line up by chance. */
  private static List<Change> changes(List<String> tokens, List<String> other) {
    return tokens.size() != other.size()
        ? diff(tokens, other)
        : IntStream.range(0, tokens.size())
            .filter(index -> !tokens.get(index).equals(other.get(index)))
            .mapToObj(index -> new Change(index, index + 1, 1))
            .toList();
  }

  private static List<Change> diff(List<String> tokens, List<String> other) {
    return DiffUtils.diff(tokens, other).getDeltas().stream()
        .map(
            delta ->
                new Change(
                    delta.getSource().getPosition(),
                    delta.getSource().getPosition() + delta.getSource().size(),
                    delta.getTarget().size()))
        .toList();
  }

  private static boolean isWord(String token) {
    return token.chars().filter(Character::isLetterOrDigit).count() > 1;
  }

  private static List<String> tokensOf(String text) {
    return TOKEN.matcher(text).results().map(MatchResult::group).toList();
  }
}
