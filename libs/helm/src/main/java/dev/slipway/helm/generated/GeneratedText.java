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
 * A text of which a chart generates some parts, such as the password in a URL. The text is split
 * into tokens, and a token that is generated is called a slot.
 *
 * @param stems the fixed start and end of each slot, by its index among the tokens
 * @param affixes the fixed letters that touch a generated value, by that value
 */
record GeneratedText(
    List<String> tokens,
    SortedMap<Integer, GeneratedName> stems,
    Map<String, AdjacentText> affixes) {
  static final int MIN_UNIQUE_LENGTH = 8;

  /** A PEM block, a bcrypt hash, a decimal, a word of base64 characters, or any one character. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "-----BEGIN [A-Z ]++-----[^-]*+-----END [A-Z ]++-----"
              + "|\\$2[aby]\\$\\d\\d\\$[./A-Za-z0-9]{53}"
              + "|[-+]?\\d++\\.\\d++"
              + "|[-+/\\w]++={0,2}|(?s:.)");

  /** Finds the slots by comparing the text with other renderings of it. */
  static GeneratedText of(String text, List<String> others) {
    List<String> tokens = tokensOf(text);
    List<List<String>> samples = others.stream().map(GeneratedText::tokensOf).toList();
    List<Change> changes =
        samples.stream()
            .flatMap(sample -> changes(tokens, sample).stream())
            .sorted(Comparator.comparingInt(Change::from))
            .toList();
    // Random punctuation lines up by chance, and must not be taken for fixed text.
    boolean punctuation =
        changes.stream()
            .anyMatch(
                change ->
                    change.count() != 1
                        || change.to() != change.from() + 1
                        || !isWord(tokens.get(change.from())));
    List<String> merged = new ArrayList<>();
    Set<Integer> slots = new TreeSet<>();
    int done = 0;
    for (Change change : changes) {
      List<String> between = tokens.subList(done, Math.max(done, change.from()));
      boolean sameSlot =
          !slots.isEmpty()
              && (between.isEmpty()
                  || (punctuation
                      && between.stream().noneMatch(token -> isWord(token) || token.equals("\n"))));
      int from = sameSlot ? done : change.from();
      if (!sameSlot) {
        merged.addAll(between);
        slots.add(merged.size());
        merged.add("");
      }
      done = Math.max(done, change.to());
      merged.add(merged.remove(merged.size() - 1) + String.join("", tokens.subList(from, done)));
    }
    merged.addAll(tokens.subList(done, tokens.size()));
    boolean hasFixedText =
        IntStream.range(0, merged.size())
            .anyMatch(
                index ->
                    !slots.contains(index)
                        && (isWord(merged.get(index)) || merged.get(index).equals("\n")));
    GeneratedText words =
        hasFixedText && !slots.isEmpty()
            ? ofWords(merged, slots)
            : ofWords(List.of(text), Set.of(0));
    List<Map<Integer, String>> sampled = others.stream().map(words::valuesIn).toList();
    words.stems.replaceAll(
        (slot, none) ->
            GeneratedName.of(
                words.tokens.get(slot),
                sampled.stream().map(sample -> sample.getOrDefault(slot, "")).toList()));
    List<Map<Integer, String>> values = others.stream().map(words::valuesIn).toList();
    for (int slot : words.slots()) {
      String value = words.value(slot);
      AdjacentText affix =
          AdjacentText.of(
              value, values.stream().map(sample -> sample.getOrDefault(slot, "")).toList());
      if (!affix.equals(AdjacentText.NONE)) {
        words.affixes.put(value, affix);
      }
    }
    return words;
  }

  AdjacentText affix(int slot) {
    return affixes.getOrDefault(value(slot), AdjacentText.NONE);
  }

  Set<Integer> slots() {
    return stems.keySet();
  }

  /** The generated value in a slot. */
  String value(int slot) {
    return stem(slot).valueIn(tokens.get(slot));
  }

  List<String> values() {
    return slots().stream().map(this::value).toList();
  }

  /**
   * The text by which copies of a slot's value are recognised; empty if it is too short to be
   * unique.
   */
  Optional<String> mark(int slot) {
    return Stream.of(value(slot), tokens.get(slot))
        .filter(text -> text.length() >= MIN_UNIQUE_LENGTH)
        .findFirst();
  }

  /**
   * Adapts to another version of the text. Where that has a word of a different form, such as one
   * that a person set, the whole word counts as the value.
   */
  GeneratedText fittedTo(String other) {
    SortedMap<Integer, GeneratedName> fitted = new TreeMap<>(stems);
    wordsIn(other)
        .forEach(
            (slot, word) -> {
              if (stemIn(slot, word).isEmpty()) {
                fitted.put(slot, GeneratedName.NONE);
              }
            });
    return new GeneratedText(tokens, fitted, affixes);
  }

  /** Whether another version has a word as long as this slot's that matches no slot. */
  boolean hasUnmatchedWordLike(int slot, String other) {
    Set<String> placed = new HashSet<>(tokens);
    placed.addAll(wordsIn(other).values());
    return tokensOf(other).stream()
        .anyMatch(word -> word.length() == tokens.get(slot).length() && !placed.contains(word));
  }

  /** The value of each slot in another version of the text, where it can be found. */
  Map<Integer, String> valuesIn(String other) {
    Map<Integer, String> values = wordsIn(other);
    values.replaceAll((slot, word) -> stemIn(slot, word).orElse(GeneratedName.NONE).valueIn(word));
    return values;
  }

  /** The same slots in another version of the text. */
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

  /** The text with other values in its slots. */
  String filled(IntFunction<String> value) {
    return IntStream.range(0, tokens.size())
        .mapToObj(
            index ->
                slots().contains(index)
                    ? stem(index).around(value.apply(index))
                    : tokens.get(index))
        .collect(joining());
  }

  @Override
  public String toString() {
    return "GeneratedText";
  }

  /** The tokens from {@code from} up to {@code to} were replaced by {@code count} others. */
  private record Change(int from, int to, int count) {}

  private record Range(int from, int to) {}

  private static GeneratedText ofWords(List<String> tokens, Set<Integer> slots) {
    SortedMap<Integer, GeneratedName> stems = new TreeMap<>();
    slots.forEach(slot -> stems.put(slot, GeneratedName.NONE));
    return new GeneratedText(tokens, stems, new HashMap<>());
  }

  private GeneratedName stem(int slot) {
    return stems.getOrDefault(slot, GeneratedName.NONE);
  }

  private Optional<GeneratedName> stemIn(int slot, String word) {
    return stem(slot).in(word, value(slot).length());
  }

  /**
   * The word in each slot of another version. A key that precedes a value in both texts finds it
   * even if the lines were reordered.
   */
  private Map<Integer, String> wordsIn(String other) {
    Map<Integer, String> words = new HashMap<>();
    locate(other)
        .forEach((slot, place) -> words.put(slot, other.substring(place.from(), place.to())));
    List<String> theirs = tokensOf(other);
    Map<Integer, String> named = new HashMap<>();
    slots().forEach(slot -> valueAfterKey(slot, theirs).ifPresent(word -> named.put(slot, word)));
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

  private Optional<String> valueAfterKey(int slot, List<String> theirs) {
    int start = slot - 1;
    while (start > 0 && tokens.get(start).chars().noneMatch(Character::isLetterOrDigit)) {
      start--;
    }
    if (start < 0 || slots().contains(start) || mark(slot).isEmpty()) {
      return Optional.empty();
    }
    List<String> name = tokens.subList(start, slot);
    return Optional.of(indexOfSubList(theirs, name))
        .filter(at -> at >= 0 && at == lastIndexOfSubList(theirs, name))
        .filter(at -> indexOfSubList(tokens, name) == lastIndexOfSubList(tokens, name))
        .flatMap(at -> theirs.stream().skip((long) at + name.size()).findFirst())
        .filter(word -> word.length() == tokens.get(slot).length());
  }

  /** For each slot, in order, its character range in the other text. */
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
    for (int slot : slots()) {
      Range candidates = tokensAt(slot, changes);
      if (candidates == null
          || candidates.from() >= theirs.size()
          || offsets[candidates.from()] < taken) {
        continue;
      }
      int from = offsets[candidates.from()];
      int length = tokens.get(slot).length();
      // A value from the same generator has the same length, which shows where it ends.
      boolean sameLength =
          theirs.get(candidates.from()).length() == length
              || (slot + 1 < tokens.size()
                  && other.startsWith(tokens.get(slot + 1), from + length)
                  && other.substring(from, from + length).indexOf('\n') < 0);
      int to = sameLength ? from + length : offsets[candidates.to()];
      // Otherwise a new `password: …` would get the value of the `debug: true` that it replaces.
      if (to > from
          && (followsTheSameWord(slot, changes) || (sameLength && length >= MIN_UNIQUE_LENGTH))) {
        places.put(slot, new Range(from, to));
        taken = to;
      }
    }
    return places;
  }

  /** The other text's tokens in a slot's place; null if the surrounding text has changed too. */
  private static @Nullable Range tokensAt(int slot, List<Change> changes) {
    int from = slot;
    for (Change change : changes) {
      int size = change.to() - change.from();
      if (change.from() == slot) {
        return new Range(
            from,
            from
                + (size == change.count()
                    ? 1
                    : size <= 1 ? change.count() : Math.min(1, change.count())));
      }
      if (change.from() < slot && slot < change.to() && size != change.count()) {
        return null;
      }
      from += change.from() < slot && change.to() <= slot ? change.count() - size : 0;
    }
    return new Range(from, from + 1);
  }

  private boolean followsTheSameWord(int slot, List<Change> changes) {
    for (int index = slot - 1; index >= 0; index--) {
      if (!slots().contains(index) && isWord(tokens.get(index))) {
        int word = index;
        return changes.stream().noneMatch(change -> change.from() <= word && word < change.to());
      }
    }
    return true;
  }

  /**
   * Renderings with equally many tokens are compared by position, so nothing lines up by chance.
   */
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
