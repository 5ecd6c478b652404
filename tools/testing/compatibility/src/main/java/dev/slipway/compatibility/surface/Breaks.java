package dev.slipway.compatibility.surface;

import java.util.ArrayList;
import java.util.List;

/** Finds the changes of a surface that would break a program written against a release. */
public final class Breaks {
  private Breaks() {}

  /** One sentence for each, which names the element by its path. */
  public static List<String> between(Element released, Element current) {
    List<String> breaks = new ArrayList<>();
    compare(released.name(), released, current, breaks);
    return breaks;
  }

  private static void compare(String path, Element released, Element current, List<String> breaks) {
    for (Trait trait : Trait.values()) {
      trait
          .breach(released.traits().get(trait), current.traits().get(trait))
          .ifPresent(breach -> breaks.add(path + ": " + breach));
    }
    for (Element was : released.parts().values()) {
      Element now = current.parts().get(was.name());
      if (now == null) {
        breaks.add(Element.path(path, was.name()) + ": is removed");
      } else {
        compare(Element.path(path, was.name()), was, now, breaks);
      }
    }
    for (Element now : current.parts().values()) {
      if (!released.parts().containsKey(now.name()) && now.traits().containsKey(Trait.REQUIRED)) {
        breaks.add(Element.path(path, now.name()) + ": is new, and required");
      }
    }
  }
}
