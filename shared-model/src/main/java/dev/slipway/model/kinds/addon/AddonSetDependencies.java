package dev.slipway.model.kinds.addon;

import dev.slipway.model.CycleFinder;
import dev.slipway.model.Field;
import dev.slipway.model.kinds.addon.AddonSetSpec.Release;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rules between the releases of one set: unique names, and an order in which they can start.
 */
final class AddonSetDependencies {
  private AddonSetDependencies() {}

  static void check(List<Release> releases, List<String> ofPresets, Field list) {
    Map<String, List<String>> needs = new LinkedHashMap<>();
    ofPresets.forEach(name -> needs.put(name, List.of()));
    list.each(
        releases,
        (release, field) ->
            field
                .at("name")
                .require(
                    needs.putIfAbsent(release.name(), release.dependsOn()) == null,
                    ofPresets.contains(release.name())
                        ? "a preset of this set has a release of this name"
                        : "an earlier release has this name"));
    list.each(
        releases,
        (release, field) ->
            field
                .at("dependsOn")
                .each(
                    release.dependsOn(),
                    (name, entry) ->
                        entry.require(needs.containsKey(name), "must name a release of this set")));
    List<String> cycle = CycleFinder.first(needs);
    if (!cycle.isEmpty()) {
      int first = releases.stream().map(Release::name).toList().indexOf(cycle.get(0));
      list.at(first).at("dependsOn").reject("makes a cycle: " + String.join(" -> ", cycle));
    }
  }
}
