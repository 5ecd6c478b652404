package dev.slipway.reconciler.canary.model;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Optional;

/**
 * Builds the NetworkPolicies that give relabelled canary Pods the same limits and access as
 * stable's. Policies add up, so the source's own are not changed.
 */
record CanaryNetworkPolicies(List<Pods> canaries) {
  /** The labels of one canary's Pods, and of the Pods that they are copies of. */
  record Pods(ObjectId deployment, JsonNode labels, List<JsonNode> originals) {
    boolean missedBy(JsonNode selector) {
      return !SelectorMatcher.matches(selector, labels)
          && originals.stream().anyMatch(original -> SelectorMatcher.matches(selector, original));
    }
  }

  /** The candidate's rules, for the canaries that a policy misses, if it misses any. */
  Optional<ObjectNode> binding(ObjectNode spec, ObjectNode candidate, String namespace) {
    return missedBy(spec.path("podSelector"), namespace, false)
        .map(
            selector -> {
              ObjectNode copy = admitting(candidate, namespace).orElseGet(candidate::deepCopy);
              copy.set("podSelector", selector);
              return copy;
            });
  }

  /** The spec with canaries among its peers, if a rule names their originals and misses them. */
  Optional<ObjectNode> admitting(ObjectNode spec, String namespace) {
    ObjectNode copy = spec.deepCopy();
    ManifestTrees.objects(copy.path("ingress"))
        .forEach(rule -> widen(rule.path("from"), namespace));
    ManifestTrees.objects(copy.path("egress")).forEach(rule -> widen(rule.path("to"), namespace));
    return copy.equals(spec) ? Optional.empty() : Optional.of(copy);
  }

  private void widen(JsonNode peers, String namespace) {
    if (peers instanceof ArrayNode list) {
      for (ObjectNode peer : ManifestTrees.objects(list)) {
        missedBy(peer.path("podSelector"), namespace, peer.hasNonNull("namespaceSelector"))
            .ifPresent(
                selector -> list.addObject().<ObjectNode>setAll(peer).set("podSelector", selector));
      }
    }
  }

  /** A selector for the canaries that this one misses. */
  private Optional<ObjectNode> missedBy(JsonNode selector, String namespace, boolean anyNamespace) {
    List<String> missed =
        canaries.stream()
            .filter(pods -> anyNamespace || pods.deployment().namespace().equals(namespace))
            .filter(pods -> pods.missedBy(selector))
            .map(pods -> pods.deployment().name())
            .toList();
    if (missed.isEmpty()) {
      return Optional.empty();
    }
    ObjectNode own = Json.object();
    own.putArray("matchExpressions")
        .addObject()
        .put("key", CanaryManifests.CANARY_LABEL)
        .put("operator", "In")
        .set("values", Json.tree(missed));
    return Optional.of(own);
  }
}
