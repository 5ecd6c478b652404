package dev.slipway.cli.importer;

import dev.slipway.model.kinds.application.ApplicationSpec;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What waits for what, with no cycle. A node is an {@link ImportedSpec}, or any other value that
 * stands for a moment, such as a Kustomization being ready.
 */
public final class SpecOrder {
  private final Map<Object, Set<Object>> awaited = new HashMap<>();

  /** Adds nothing, and returns false, if it would make a cycle. */
  public boolean add(Object waiter, Object first) {
    if (waiter.equals(first) || waits(first, waiter)) {
      return false;
    }
    awaited.computeIfAbsent(waiter, unused -> new LinkedHashSet<>()).add(first);
    return true;
  }

  public boolean waits(Object node, Object other) {
    return before(node, new LinkedHashSet<>()).contains(other);
  }

  /** Sets a spec's {@code dependsOn}, without what another entry already waits for. */
  public void writeTo(ImportedSpec spec) {
    List<ImportedSpec> all =
        before(spec, new LinkedHashSet<>()).stream()
            .filter(ImportedSpec.class::isInstance)
            .map(ImportedSpec.class::cast)
            .toList();
    Set<Object> implied = new HashSet<>();
    all.forEach(other -> before(other, implied));
    ImportedSpec.putAny(
        spec.spec(),
        "dependsOn",
        all.stream()
            .filter(other -> !implied.contains(other))
            .sorted(Comparator.comparing(ImportedSpec::name).thenComparing(ImportedSpec::kind))
            .map(other -> new ApplicationSpec.Dependency(other.kind(), other.name()))
            .toList());
  }

  private Set<Object> before(Object node, Set<Object> found) {
    for (Object first : awaited.getOrDefault(node, Set.of())) {
      if (found.add(first)) {
        before(first, found);
      }
    }
    return found;
  }
}
