package dev.slipway.model.kinds;

import dev.slipway.model.Field;
import dev.slipway.model.kinds.AddonSetSpec.Release;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The rules between the releases of one set: unique names, and an order in which they can start.
 */
final class AddonSetDependencies {
  private AddonSetDependencies() {}

  static void check(List<Release> releases, Field list) {
    Map<String, List<String>> needs = new LinkedHashMap<>();
    list.each(
        releases,
        (release, field) ->
            field
                .at("name")
                .require(
                    needs.putIfAbsent(release.name(), release.dependsOn()) == null,
                    "an earlier release has this name"));
    list.each(
        releases,
        (release, field) ->
            field
                .at("dependsOn")
                .each(
                    release.dependsOn(),
                    (name, entry) ->
                        entry.require(needs.containsKey(name), "must name a release of this set")));
    List<String> cycle = cycle(needs);
    if (!cycle.isEmpty()) {
      int first = releases.stream().map(Release::name).toList().indexOf(cycle.get(0));
      list.at(first).at("dependsOn").reject("makes a cycle: " + String.join(" -> ", cycle));
    }
  }

  /**
   * One cycle, with its first name again at the end, or nothing. It uses no recursion, as a chain
   * may be long.
   */
  private static List<String> cycle(Map<String, List<String>> needs) {
    Set<String> cleared = new HashSet<>();
    for (String start : needs.keySet()) {
      Deque<String> path = new ArrayDeque<>(List.of(start));
      Map<String, Iterator<String>> open = new HashMap<>();
      while (!path.isEmpty()) {
        Iterator<String> rest =
            open.computeIfAbsent(
                path.getLast(), name -> needs.getOrDefault(name, List.of()).iterator());
        if (!rest.hasNext()) {
          open.remove(path.getLast());
          cleared.add(path.removeLast());
          continue;
        }
        String next = rest.next();
        if (open.containsKey(next)) {
          return Stream.concat(path.stream().dropWhile(name -> !name.equals(next)), Stream.of(next))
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
