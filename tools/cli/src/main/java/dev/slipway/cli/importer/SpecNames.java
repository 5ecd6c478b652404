package dev.slipway.cli.importer;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.Digests;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;

/** Gives out names that are valid and are not given twice. */
public final class SpecNames {
  private final Set<String> given = new HashSet<>();

  /** The first free one of the wishes, or else the last with a number. */
  public String claim(String kind, String... wishes) {
    for (int i = 0; ; i++) {
      String wish =
          i < wishes.length ? wishes[i] : wishes[wishes.length - 1] + "-" + (i - wishes.length + 2);
      String name = shortened(valid(wish), 63);
      if (given.add(kind + "/" + name)) {
        return name;
      }
    }
  }

  public static String valid(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-").replaceAll("^-|-$", "");
  }

  /** Ends a long name with a hash of it, just as Flux shortens the name of a release. */
  public static String shortened(String name, int longest) {
    return name.length() <= longest
        ? name
        : name.substring(0, longest - 13)
            + "-"
            + Digests.sha256(name.getBytes(UTF_8)).substring(0, 12);
  }
}
