package dev.slipway.addons.graph;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Advances every step once, each after those that it needs. */
public final class Graph {
  public static final String DEPENDENCY_FAILED = "DependencyFailed";
  public static final String WAITING_FOR_DEPENDENCY = "WaitingForDependency";

  private Graph() {}

  /** The state of each step, in the order in which they were advanced. */
  public static Map<ApplyRef, StepState> advance(List<? extends Step> steps) {
    Map<ApplyRef, StepState> states = new LinkedHashMap<>();
    // For each step, the first causes that keep those behind it from starting.
    Map<ApplyRef, Set<ApplyRef>> obstacles = new HashMap<>();
    for (Step step : inOrder(steps, Step::ref, Step::needs)) {
      Set<ApplyRef> ahead = new LinkedHashSet<>();
      step.needs().forEach(need -> ahead.addAll(obstacles.getOrDefault(need, Set.of())));
      Optional<StepState> blocked = blockedBy(ahead, states);
      StepState state = step.advance(blocked);
      states.put(step.ref(), state);
      if (!(state instanceof StepState.Done) && !blocked.equals(Optional.of(state))) {
        ahead.add(step.ref());
      }
      obstacles.put(step.ref(), ahead);
    }
    return states;
  }

  /**
   * Each item after those that it needs, and otherwise as given. A need that is not among them is
   * met.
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

  /** The state of a step that must wait for these, none of which is done. */
  public static Optional<StepState> blockedBy(
      Collection<ApplyRef> ahead, Map<ApplyRef, StepState> states) {
    List<ApplyRef> stuck =
        ahead.stream().filter(ref -> !(states.get(ref) instanceof StepState.Working)).toList();
    if (!stuck.isEmpty()) {
      return Optional.of(
          new StepState.Held(
              Outcome.Reason.DEPENDENCY_FAILED,
              DEPENDENCY_FAILED,
              "it comes after " + names(stuck) + ", which is not done",
              "See to that first."));
    }
    return ahead.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new StepState.Working(
                WAITING_FOR_DEPENDENCY,
                "waiting for " + names(ahead),
                "It starts by itself after that."));
  }

  private static String names(Collection<ApplyRef> refs) {
    return refs.stream().map(ApplyRef::name).collect(joining(", "));
  }
}
