package dev.slipway.compatibility.surface;

import java.util.HashMap;
import java.util.Map;

/**
 * Writes surfaces as text: a line for each element, indented under its parent, with two spaces
 * before each trait. Parts that this writer has listed already are referred to by {@code
 * like=PATH}.
 */
public final class BaselineWriter {
  static final String GAP = "  ";
  static final String LIKE = "like=";
  private static final int FEWEST_LINES_WORTH_A_REFERENCE = 5;

  private final Map<Map<String, ApiElement>, String> listedAt = new HashMap<>();

  public String write(ApiElement surface) {
    StringBuilder text = new StringBuilder();
    write(surface, surface.name(), 0, text);
    return text.toString();
  }

  private void write(ApiElement element, String path, int depth, StringBuilder text) {
    text.append(GAP.repeat(depth)).append(element.name());
    element.traits().forEach((trait, value) -> text.append(GAP).append(trait.text(value)));
    String earlier =
        linesUnder(element) < FEWEST_LINES_WORTH_A_REFERENCE
            ? null
            : listedAt.putIfAbsent(element.parts(), path);
    if (earlier != null) {
      text.append(GAP).append(LIKE).append(earlier).append('\n');
      return;
    }
    text.append('\n');
    for (ApiElement part : element.parts().values()) {
      write(part, ApiElement.path(path, part.name()), depth + 1, text);
    }
  }

  private static int linesUnder(ApiElement element) {
    return element.parts().values().stream().mapToInt(part -> 1 + linesUnder(part)).sum();
  }
}
