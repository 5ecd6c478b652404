package dev.slipway.reconciler.plan;

import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.source.Rendering;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * An Application's plans. Each is made again only when what is declared, or a kind's scope,
 * changes.
 */
public final class Plans {
  /** The source's revision, and the stable one beside a canary. */
  private static final int KEPT = 2;

  /** What the cluster said of one kind, for which {@code sample} stands. */
  private record Scope(Manifest sample, Optional<Boolean> namespaced) {}

  private record Kept(Rendering rendering, List<Scope> scopes, Plan plan) {}

  private final Deque<Kept> kept = new ArrayDeque<>();

  /**
   * See {@link Plan#of}.
   *
   * @param current whether a plan that was made earlier may be used again
   * @param finish makes the last changes to a new plan
   */
  public Plan of(
      Rendering rendering,
      Function<Manifest, Optional<Boolean>> namespaced,
      Predicate<Plan> current,
      UnaryOperator<Plan> finish) {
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
    Plan plan =
        finish.apply(
            Plan.of(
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

  /** Lets go of all but this one. */
  public void trim(Plan inUse) {
    kept.removeIf(other -> !other.plan().equals(inUse));
  }
}
