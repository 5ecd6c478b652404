package dev.slipway.compatibility.surface;

import java.util.ArrayList;
import java.util.List;

/** Finds the changes of a surface that would break a program written against a release. */
public final class BreakingChanges {
  private BreakingChanges() {}

  /** One sentence for each, which names the element by its path. */
  public static List<String> between(ApiElement released, ApiElement current) {
    List<String> breaks = new ArrayList<>();
    compare(released.name(), released, current, breaks);
    return breaks;
  }

  private static void compare(
      String path, ApiElement released, ApiElement current, List<String> breaks) {
    for (Trait trait : Trait.values()) {
      trait
          .breakingChange(released.traits().get(trait), current.traits().get(trait))
          .ifPresent(breach -> breaks.add(path + ": " + breach));
    }
    for (ApiElement was : released.parts().values()) {
      ApiElement now = current.parts().get(was.name());
      if (now == null) {
        breaks.add(ApiElement.path(path, was.name()) + ": is removed");
      } else {
        compare(ApiElement.path(path, was.name()), was, now, breaks);
      }
    }
    for (ApiElement now : current.parts().values()) {
      if (!released.parts().containsKey(now.name()) && now.traits().containsKey(Trait.REQUIRED)) {
        breaks.add(ApiElement.path(path, now.name()) + ": is new, and required");
      }
    }
  }
}
