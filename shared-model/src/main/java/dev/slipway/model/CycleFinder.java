package dev.slipway.model;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Finds cycles among things that need each other. */
public final class CycleFinder {
  private CycleFinder() {}

  /**
   * One cycle, with its first member again at the end, or nothing. It uses no recursion, as a chain
   * may be long.
   */
  public static <T> List<T> first(Map<T, List<T>> needs) {
    Set<T> cleared = new HashSet<>();
    for (T start : needs.keySet()) {
      Deque<T> path = new ArrayDeque<>(List.of(start));
      Map<T, Iterator<T>> open = new HashMap<>();
      while (!path.isEmpty()) {
        Iterator<T> rest =
            open.computeIfAbsent(
                path.getLast(), member -> needs.getOrDefault(member, List.of()).iterator());
        if (!rest.hasNext()) {
          open.remove(path.getLast());
          cleared.add(path.removeLast());
          continue;
        }
        T next = rest.next();
        if (open.containsKey(next)) {
          return Stream.concat(
                  path.stream().dropWhile(member -> !member.equals(next)), Stream.of(next))
              .toList();
        }
        if (!cleared.contains(next)) {
          path.addLast(next);
        }
      }
    }
    return List.of();
  }
}
