package dev.slipway.reconciler.plan;

import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.source.Rendering;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An Application's plan, made again only when its rendering or the scope of a kind changes. */
public final class KeptPlan {
  /** What the cluster said of one kind, for which {@code sample} stands. */
  private record Scope(Manifest sample, Optional<Boolean> namespaced) {}

  private record Kept(Rendering rendering, List<Scope> scopes, Plan plan) {}

  private @Nullable Kept kept;

  /** See {@link Plan#of}. */
  public Plan of(Rendering rendering, Function<Manifest, Optional<Boolean>> namespaced) {
    if (kept != null
        && kept.rendering().equals(rendering)
        && kept.scopes().stream()
            .allMatch(scope -> namespaced.apply(scope.sample()).equals(scope.namespaced()))) {
      return kept.plan();
    }
    Map<List<String>, Scope> scopes = new HashMap<>();
    Plan plan =
        Plan.of(
            rendering,
            manifest ->
                scopes
                    .computeIfAbsent(
                        List.of(manifest.apiVersion(), manifest.kind()),
                        unused -> new Scope(manifest, namespaced.apply(manifest)))
                    .namespaced());
    kept = new Kept(rendering, List.copyOf(scopes.values()), plan);
    return plan;
  }
}
