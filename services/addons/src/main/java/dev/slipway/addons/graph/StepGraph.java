package dev.slipway.addons.graph;

import static java.util.stream.Collectors.joining;

import dev.slipway.addons.AddonReason;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;

/** Orders steps by their dependencies, and holds a step until those that it needs are done. */
public final class StepGraph {

  private StepGraph() {}

  /**
   * Advances each item once, and returns the states in that order.
   *
   * @param step advances one item. While an item that it needs is not done, it is given the state
   *     to return instead of starting a change. An item with nothing to change ignores that.
   */
  public static <T> Map<ApplyRef, StepState> advance(
      List<T> items,
      Function<T, ApplyRef> refOf,
      Function<T, List<ApplyRef>> needsOf,
      BiFunction<T, Optional<StepState>, StepState> step) {
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    // For each step, the root causes that keep its dependents from starting.
    Map<ApplyRef, Set<ApplyRef>> obstacles = new HashMap<>();
    for (T item : inOrder(items, refOf, needsOf)) {
      ApplyRef ref = refOf.apply(item);
      Set<ApplyRef> ahead = new LinkedHashSet<>();
      needsOf.apply(item).forEach(need -> ahead.addAll(obstacles.getOrDefault(need, Set.of())));
      Optional<StepState> blocked = blockedBy(ahead, states);
      StepState state = step.apply(item, blocked);
      states.put(ref, state);
      if (!(state instanceof StepState.Done) && !blocked.equals(Optional.of(state))) {
        ahead.add(ref);
      }
      obstacles.put(ref, ahead);
    }
    return states;
  }

  /**
   * Sorts each item after those that it needs, and otherwise keeps the order. A need that is not in
   * the list counts as met.
   */
  public static <T, K> List<T> inOrder(
      List<? extends T> items, Function<T, K> key, Function<T, List<K>> needs) {
    Map<K, T> rest = new LinkedHashMap<>();
    items.forEach(item -> rest.put(key.apply(item), item));
    List<T> ordered = new ArrayList<>();
    while (!rest.isEmpty()) {
      T next =
          rest.values().stream()
              .filter(item -> needs.apply(item).stream().noneMatch(rest::containsKey))
              .findFirst()
              .orElseThrow(() -> new IllegalStateException("the steps need each other in a cycle"));
      rest.remove(key.apply(next));
      ordered.add(next);
    }
    return ordered;
  }

  /** The state of a step that must wait for these unfinished steps; empty if there are none. */
  public static Optional<StepState> blockedBy(
      Collection<ApplyRef> ahead, Map<ApplyRef, StepState> states) {
    List<ApplyRef> stuck =
        ahead.stream().filter(ref -> !(states.get(ref) instanceof StepState.Working)).toList();
    if (!stuck.isEmpty()) {
      String message = "it comes after " + names(stuck) + ", which is not done";
      return Optional.of(StepState.blocked(AddonReason.DEPENDENCY_FAILED.because(message)));
    }
    Obstacle waiting = AddonReason.WAITING_FOR_DEPENDENCY.because("waiting for " + names(ahead));
    return ahead.isEmpty() ? Optional.empty() : Optional.of(new StepState.Working(waiting));
  }

  private static String names(Collection<ApplyRef> refs) {
    return refs.stream().map(ApplyRef::name).collect(joining(", "));
  }
}
