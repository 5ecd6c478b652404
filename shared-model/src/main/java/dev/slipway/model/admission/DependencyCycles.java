package dev.slipway.model.admission;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.CycleFinder;
import dev.slipway.model.Desired;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.admission.ValidDocument.Manifest;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.ApplicationSpec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Applications and AddonSets that wait for each other would wait for ever. */
public final class DependencyCycles {
  private static final int NAMES_SHOWN = 20;

  private static final Set<String> WAITING =
      Set.of(Kinds.APPLICATION.name(), Kinds.ADDON_SET.name());

  private DependencyCycles() {}

  public static List<ApplicationSpec.Dependency> dependsOn(Spec spec) {
    return spec instanceof ApplicationSpec application
        ? application.dependsOn()
        : spec instanceof AddonSetSpec set ? set.dependsOn() : List.of();
  }

  /** The Applications and AddonSets that it waits for. */
  public static List<ResourceKey> needs(Manifest manifest) {
    return needs(manifest.key(), manifest.spec());
  }

  /** One that is being deleted waits for nothing. */
  public static List<ResourceKey> needs(Desired stored) {
    return WAITING.contains(stored.kind()) && !stored.metadata().deleting()
        ? needs(stored.key(), Kinds.named(stored.kind()).orElseThrow().readSpec(stored.spec()))
        : List.of();
  }

  private static List<ResourceKey> needs(ResourceKey key, Spec spec) {
    return dependsOn(spec).stream()
        .filter(dependency -> WAITING.contains(dependency.kind()))
        .map(
            dependency ->
                Kinds.named(dependency.kind())
                    .orElseThrow()
                    .key(key.namespace(), dependency.name()))
        .toList();
  }

  /** The stored ones must include all that the submitted ones wait for, at any distance. */
  static List<Violation> check(List<Manifest> submitted, Collection<Desired> stored) {
    Map<ResourceKey, List<ResourceKey>> needs = new LinkedHashMap<>();
    submitted.forEach(manifest -> needs.put(manifest.key(), needs(manifest)));
    stored.forEach(other -> needs.computeIfAbsent(other.key(), unused -> needs(other)));
    List<ResourceKey> cycle = CycleFinder.first(needs);
    Set<ResourceKey> members = Set.copyOf(cycle);
    return submitted.stream()
        .filter(manifest -> members.contains(manifest.key()))
        .limit(1)
        .map(
            manifest ->
                manifest
                    .origin()
                    .violation(
                        "makes a cycle: " + describe(cycle, manifest.key()), "spec", "dependsOn"))
        .toList();
  }

  private static String describe(List<ResourceKey> cycle, ResourceKey from) {
    List<ResourceKey> members = new ArrayList<>(cycle.subList(1, cycle.size()));
    Collections.rotate(members, -members.indexOf(from));
    int left = members.size() - NAMES_SHOWN;
    return members.stream().limit(NAMES_SHOWN).map(ResourceKey::name).collect(joining(" -> "))
        + (left > 0 ? " -> (" + left + " more)" : "")
        + " -> "
        + from.name();
  }
}
