package dev.slipway.helm.generated;

import static java.util.stream.Collectors.joining;

import com.github.difflib.DiffUtils;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntFunction;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A text of which a chart has made up some parts, such as the password in a URL.
 *
 * @param holes the indexes of the tokens that are made up
 */
record GeneratedText(List<String> tokens, Set<Integer> holes) {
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
    Set<Integer> holes = new TreeSet<>();
    for (String other : others) {
      for (Change change : changes(tokens, tokensOf(other))) {
        IntStream.range(change.from(), Math.max(change.to(), change.from() + 1))
            .filter(index -> index < tokens.size())
            .forEach(holes::add);
      }
    }
    // Random signs line up by chance, and must not be taken for the text around a value.
    boolean hasWords =
        IntStream.range(0, tokens.size())
            .anyMatch(index -> !holes.contains(index) && isWord(tokens.get(index)));
    boolean wordsOnly = holes.stream().allMatch(index -> isWord(tokens.get(index)));
    boolean sameShape = others.stream().allMatch(other -> tokensOf(other).size() == tokens.size());
    return !holes.isEmpty()
            && (hasWords || (wordsOnly && sameShape && text.length() > SHORTEST_TELLING * 8))
        ? new GeneratedText(tokens, holes)
        : new GeneratedText(List.of(text), Set.of(0));
  }

  /** What stands in each hole in another version of the text, where that can be told. */
  Map<Integer, String> valuesIn(String other) {
    List<String> theirs = tokensOf(other);
    Map<Integer, String> values = new HashMap<>();
    locate(theirs)
        .forEach(
            (hole, place) ->
                values.put(hole, String.join("", theirs.subList(place.from(), place.to()))));
    return values;
  }

  /** The same holes in another version of the text. */
  GeneratedText movedTo(String other) {
    List<String> theirs = tokensOf(other);
    List<String> merged = new ArrayList<>();
    Set<Integer> moved = new TreeSet<>();
    int next = 0;
    for (Change place : locate(theirs).values()) {
      merged.addAll(theirs.subList(next, place.from()));
      moved.add(merged.size());
      merged.add(String.join("", theirs.subList(place.from(), place.to())));
      next = place.to();
    }
    merged.addAll(theirs.subList(next, theirs.size()));
    return new GeneratedText(merged, moved);
  }

  /** The text with other values in its holes. */
  String filled(IntFunction<String> value) {
    return IntStream.range(0, tokens.size())
        .mapToObj(index -> holes.contains(index) ? value.apply(index) : tokens.get(index))
        .collect(joining());
  }

  @Override
  public String toString() {
    return "GeneratedText";
  }

  /** The tokens from {@code from} up to {@code to} have given way to {@code count} others. */
  private record Change(int from, int to, int count) {}

  /** For each hole, in order, the range of the other text's tokens that stands in it. */
  private NavigableMap<Integer, Change> locate(List<String> theirs) {
    NavigableMap<Integer, Change> places = new TreeMap<>();
    if (tokens.size() == 1) {
      if (!theirs.isEmpty() && !holes.isEmpty()) {
        places.put(0, new Change(0, theirs.size(), 1));
      }
      return places;
    }
    List<Change> changes = diff(tokens, theirs);
    for (int hole : holes) {
      int shift = 0;
      Change around = new Change(hole, hole + 1, 1);
      for (Change change : changes) {
        if (change.to() <= hole) {
          shift += change.count() - (change.to() - change.from());
        } else if (change.from() <= hole) {
          around = change;
        }
      }
      int size = around.to() - around.from();
      if (around.count() > 0 && (size == 1 || size == around.count())) {
        Change place = new Change(hole + shift, hole + shift + (size == 1 ? around.count() : 1), 1);
        int length = String.join("", theirs.subList(place.from(), place.to())).length();
        // Or a new `password: …` would get the value of the `debug: true` that it replaces.
        if (followsTheSameWord(hole, changes)
            || (length >= SHORTEST_TELLING && length == tokens.get(hole).length())) {
          places.put(hole, place);
        }
      }
    }
    return places;
  }

  private boolean followsTheSameWord(int hole, List<Change> changes) {
    for (int index = hole - 1; index >= 0; index--) {
      if (!holes.contains(index) && isWord(tokens.get(index))) {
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
