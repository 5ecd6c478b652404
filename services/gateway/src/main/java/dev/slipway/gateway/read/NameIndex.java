package dev.slipway.gateway.read;

import dev.slipway.model.ResourceKey;
import java.util.Comparator;
import java.util.HashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/**
 * Finds the resources of one kind by any part of their name. It keeps every suffix of every name
 * sorted, so the names that contain a text are neighbours.
 */
final class NameIndex {
  private record Suffix(ResourceKey key, int start) {
    int compareText(Suffix other) {
      String mine = key.name();
      String theirs = other.key.name();
      int i = start;
      int j = other.start;
      for (; i < mine.length() && j < theirs.length(); i++, j++) {
        if (mine.charAt(i) != theirs.charAt(j)) {
          return mine.charAt(i) - theirs.charAt(j);
        }
      }
      return (mine.length() - i) - (theirs.length() - j);
    }
  }

  private static final Comparator<Suffix> BY_TEXT = Suffix::compareText;

  private final NavigableSet<Suffix> suffixes =
      new TreeSet<>(BY_TEXT.thenComparing(Suffix::key, IndexedResource.BY_NAME));

  void add(ResourceKey key) {
    for (int start = 0; start < key.name().length(); start++) {
      suffixes.add(new Suffix(key, start));
    }
  }

  void remove(ResourceKey key) {
    for (int start = 0; start < key.name().length(); start++) {
      suffixes.remove(new Suffix(key, start));
    }
  }

  Set<ResourceKey> containing(String text) {
    Set<ResourceKey> found = new HashSet<>();
    for (Suffix suffix : suffixes.tailSet(new Suffix(new ResourceKey("", "", text), 0))) {
      if (!suffix.key().name().startsWith(text, suffix.start())) {
        break;
      }
      found.add(suffix.key());
    }
    return found;
  }
}
