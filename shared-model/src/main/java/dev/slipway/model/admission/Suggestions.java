package dev.slipway.model.admission;

import dev.slipway.model.Excerpts;
import dev.slipway.model.kinds.Kinds;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Words for error messages. */
public final class Suggestions {
  private static final int LONGEST_QUOTE = 300;

  private Suggestions() {}

  /** Points from a word that is not known to the nearest one that is. */
  public static String nearest(String word, Collection<String> known) {
    String typed = shortened(word).toLowerCase(Locale.ROOT);
    ToIntFunction<String> distance =
        name ->
            LevenshteinDistance.getDefaultInstance().apply(typed, name.toLowerCase(Locale.ROOT));
    return known.stream()
        .min(Comparator.comparingInt(distance))
        .map(
            name ->
                distance.applyAsInt(name) <= Math.max(2, name.length() / 2)
                    ? "did you mean \"" + name + "\"?"
                    : "the nearest is \"" + name + "\", of " + String.join(", ", known))
        .orElse("none is allowed here");
  }

  /** Why a word names no kind. */
  public static String unknownKind(String word) {
    return "unknown kind; " + nearest(word, Kinds.names());
  }

  /** Users' text is quoted only so far, so that an answer stays small whatever the request was. */
  static String shortened(String text) {
    return Excerpts.text(text, LONGEST_QUOTE);
  }
}
