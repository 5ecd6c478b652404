package dev.slipway.model.yaml;

import com.fasterxml.jackson.core.JsonPointer;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Where a node starts, and where its children do. Every node has one, so it is kept small.
 *
 * @param keys the index of the child under each; empty for a list
 */
record LineNumbers(int line, Map<String, Integer> keys, List<LineNumbers> children) {
  static LineNumbers at(int line) {
    return new LineNumbers(line, Map.of(), List.of());
  }

  /** The child that the pointer's first step names. */
  Optional<LineNumbers> child(JsonPointer step) {
    int index =
        keys.isEmpty()
            ? step.getMatchingIndex()
            : keys.getOrDefault(step.getMatchingProperty(), -1);
    return index >= 0 && index < children.size()
        ? Optional.of(children.get(index))
        : Optional.empty();
  }
}
