package dev.slipway.compatibility.surface;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what a {@link BaselineWriter} wrote. */
public final class BaselineReader {
  private static final String TOP = "";

  /** The words of each line, by the path of the line's parent. */
  private final Map<String, List<List<String>>> linesUnder = new HashMap<>();

  private BaselineReader() {}

  /** Takes all files of one writer, since they refer to each other. Returns surfaces by name. */
  public static Map<String, ApiElement> read(List<String> listings) {
    BaselineReader reader = new BaselineReader();
    listings.forEach(reader::index);
    return ApiElement.named(TOP).withParts(reader.partsOf(TOP)).parts();
  }

  private void index(String listing) {
    List<String> ancestors = new ArrayList<>(List.of(TOP));
    for (String line : listing.lines().toList()) {
      String content = line.stripLeading();
      int depth = (line.length() - content.length()) / BaselineWriter.GAP.length();
      List<String> words = List.of(content.split(BaselineWriter.GAP, -1));
      ancestors.subList(depth + 1, ancestors.size()).clear();
      String parent = ancestors.get(depth);
      linesUnder.computeIfAbsent(parent, unused -> new ArrayList<>()).add(words);
      ancestors.add(pathOf(parent, words));
    }
  }

  private Stream<ApiElement> partsOf(String path) {
    return linesUnder.getOrDefault(path, List.of()).stream().map(words -> element(path, words));
  }

  private ApiElement element(String parent, List<String> words) {
    ApiElement element = ApiElement.named(words.get(0));
    String partsAt = pathOf(parent, words);
    for (String word : words.subList(1, words.size())) {
      if (word.startsWith(BaselineWriter.LIKE)) {
        partsAt = word.substring(BaselineWriter.LIKE.length());
        if (!linesUnder.containsKey(partsAt)) {
          throw new IllegalArgumentException("No baseline lists " + partsAt);
        }
      } else {
        String[] pair = word.split("=", 2);
        element =
            element.with(
                Trait.valueOf(pair[0].toUpperCase(Locale.ROOT)), pair.length == 2 ? pair[1] : "");
      }
    }
    return element.withParts(partsOf(partsAt));
  }

  private static String pathOf(String parent, List<String> words) {
    return parent.equals(TOP) ? words.get(0) : ApiElement.path(parent, words.get(0));
  }
}
