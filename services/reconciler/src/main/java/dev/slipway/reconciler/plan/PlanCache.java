package dev.slipway.reconciler.plan;

import dev.slipway.reconciler.render.Rendering;
import dev.slipway.reconciler.render.manifest.Manifest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Caches an Application's plans until what is declared, or a kind's scope, changes. */
public final class PlanCache {
  /** The source's revision, and the stable one beside a canary. */
  private static final int KEPT = 2;

  /** Whether the kind of {@code sample} was namespaced when the plan was made. */
  private record Scope(Manifest sample, Optional<Boolean> namespaced) {}

  private record Kept(Rendering rendering, List<Scope> scopes, SyncPlan plan) {}

  private final Deque<Kept> kept = new ArrayDeque<>();

  /**
   * See {@link SyncPlan#of}.
   *
   * @param current whether a plan that was made earlier may be used again
   * @param finish makes the last changes to a new plan
   */
  public SyncPlan of(
      Rendering rendering,
      Function<Manifest, Optional<Boolean>> namespaced,
      Predicate<SyncPlan> current,
      UnaryOperator<SyncPlan> finish) {
    kept.removeIf(
        known -> known.rendering().declaresTheSameAs(rendering) && !current.test(known.plan()));
    for (Kept known : kept) {
      if (known.rendering().declaresTheSameAs(rendering)
          && known.scopes().stream()
              .allMatch(scope -> namespaced.apply(scope.sample()).equals(scope.namespaced()))) {
        kept.removeIf(other -> other.plan().equals(known.plan()));
        kept.addFirst(known);
        return known.plan();
      }
    }
    Map<List<String>, Scope> scopes = new HashMap<>();
    SyncPlan plan =
        finish.apply(
            SyncPlan.of(
                rendering,
                manifest ->
                    scopes
                        .computeIfAbsent(
                            List.of(manifest.apiVersion(), manifest.kind()),
                            unused -> new Scope(manifest, namespaced.apply(manifest)))
                        .namespaced()));
    kept.addFirst(new Kept(rendering, List.copyOf(scopes.values()), plan));
    if (kept.size() > KEPT) {
      kept.removeLast();
    }
    return plan;
  }

  /** Drops every other plan. */
  public void trim(SyncPlan inUse) {
    kept.removeIf(other -> !other.plan().equals(inUse));
  }
}
