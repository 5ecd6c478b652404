package dev.slipway.reconciler.canary.model;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.RolloutStatus.Wanted;
import dev.slipway.reconciler.plan.SyncPlan;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The HTTPRoute that splits an attempt's traffic.
 *
 * @param services the Services that have a copy for the canary's Pods
 */
public record CanaryRoute(ObjectId id, String apiVersion, List<ObjectId> services) {
  static final String GROUP = "gateway.networking.k8s.io";

  private static final String BACKENDS = "backendRefs";
  private static final String FILTERS = "filters";
  private static final String WEIGHT = "weight";
  private static final String MIRROR = "/requestMirror/backendRef";
  private static final String REFUSED = "%s: its gateway says that %s is not true (%s)";
  private static final int HEAVIEST_ALLOWED = 1_000_000;

  /** Finds the route by name, preferring the one in the target namespace. */
  public static Optional<SyncPlan.Item> in(SyncPlan plan, String name, String targetNamespace) {
    return plan.items().stream()
        .filter(
            item ->
                item.id().group().equals(GROUP)
                    && item.id().kind().equals("HTTPRoute")
                    && item.id().name().equals(name))
        .max(Comparator.comparing(item -> item.id().namespace().equals(targetNamespace)));
  }

  /** The Services that a declared route sends any traffic to. */
  static Set<ObjectId> backendsOf(SyncPlan.Item route) {
    return ManifestTrees.read(route)
        .at("/spec/rules")
        .valueStream()
        .flatMap(rule -> rule.path(BACKENDS).valueStream())
        .filter(backend -> weight(backend) > 0)
        .map(backend -> target(backend, route.id()))
        .collect(toSet());
  }

  public ResourceType type() {
    return new ResourceType(apiVersion, id.kind(), "httproutes", true);
  }

  /** The declared route, with a step's traffic sent to the canary. */
  public SyncPlan.Item split(SyncPlan.Item declared, CanaryNames names, @Nullable Wanted step) {
    if (step == null || (!step.shadow() && step.weight() == 0)) {
      return declared;
    }
    ObjectNode route = ManifestTrees.read(declared);
    for (ObjectNode rule : ManifestTrees.objects(route.at("/spec/rules"))) {
      List<ObjectNode> backends = ManifestTrees.objects(rule.path(BACKENDS));
      List<ObjectNode> shared =
          backends.stream()
              .filter(backend -> services.contains(target(backend, id)) && weight(backend) > 0)
              .toList();
      if (step.shadow()) {
        shared.forEach(
            backend ->
                rule.withArrayProperty(FILTERS)
                    .addObject()
                    .put("type", "RequestMirror")
                    .putObject("requestMirror")
                    .set("backendRef", copyOf(backend, names).without(List.of(WEIGHT, FILTERS))));
      } else if (!shared.isEmpty()) {
        inHundredths(backends);
        for (ObjectNode backend : shared) {
          int taken = weight(backend) / 100 * step.weight();
          rule.withArrayProperty(BACKENDS).add(copyOf(backend, names).put(WEIGHT, taken));
          backend.put(WEIGHT, weight(backend) - taken);
        }
      }
    }
    return ManifestTrees.item(id, route, declared);
  }

  /**
   * A merge patch that takes the canary out of the live route, if it is in it. It needs no source,
   * so traffic returns to stable whatever has become of that.
   */
  public Optional<ObjectNode> withoutCanary(JsonNode live, CanaryNames names) {
    JsonNode rules = live.at("/spec/rules").deepCopy();
    for (ObjectNode rule : ManifestTrees.objects(rules)) {
      List<ObjectNode> backends = ManifestTrees.objects(rule.path(BACKENDS));
      for (ObjectNode canary : backends) {
        backends.stream()
            .filter(
                stable ->
                    names.copyOf(target(stable, id)).equals(target(canary, id))
                        && stable.path("port").equals(canary.path("port")))
            .findFirst()
            .ifPresent(stable -> stable.put(WEIGHT, weight(stable) + weight(canary)));
      }
      if (rule.get(BACKENDS) instanceof ArrayNode list) {
        list.removeIf(backend -> names.made(target(backend, id)));
      }
      if (rule.get(FILTERS) instanceof ArrayNode list) {
        list.removeIf(filter -> names.made(target(filter.at(MIRROR), id)));
      }
    }
    if (rules.equals(live.at("/spec/rules"))) {
      return Optional.empty();
    }
    ObjectNode patch = Json.object();
    patch.putObject("metadata").set("resourceVersion", live.at("/metadata/resourceVersion"));
    patch.putObject("spec").set("rules", rules);
    return Optional.of(patch);
  }

  /** Why the live route does not yet split traffic as the wanted one does. */
  public Optional<String> lag(JsonNode live, SyncPlan.Item wanted) {
    if (!traffic(live).equals(traffic(ManifestTrees.read(wanted)))) {
      return Optional.of(id + ": it does not have the step's backends");
    }
    Stream<String> refusals =
        conditions(live)
            .filter(condition -> !condition.path("status").asText().equals("True"))
            .map(
                each ->
                    REFUSED.formatted(
                        id, each.path("type").asText(), each.path("reason").asText()));
    return unseen(live).or(refusals::findFirst);
  }

  /** A message if a gateway that reports on the route has not seen its last change. */
  public Optional<String> unseen(JsonNode live) {
    long generation = live.at("/metadata/generation").asLong();
    return conditions(live)
            .anyMatch(
                condition -> condition.path("observedGeneration").asLong(generation) < generation)
        ? Optional.of(id + ": its gateway has not seen the change yet")
        : Optional.empty();
  }

  private static Stream<JsonNode> conditions(JsonNode live) {
    return live.at("/status/parents")
        .valueStream()
        .flatMap(parent -> parent.path("conditions").valueStream())
        .filter(
            condition ->
                Set.of("Accepted", "ResolvedRefs").contains(condition.path("type").asText()));
  }

  /** Where requests go, without the defaults that the API server adds. */
  private List<String> traffic(JsonNode route) {
    List<String> traffic = new ArrayList<>();
    for (JsonNode rule : route.at("/spec/rules")) {
      rule.path(BACKENDS)
          .forEach(backend -> traffic.add(target(backend, id) + "=" + weight(backend)));
      rule.path(FILTERS).forEach(filter -> traffic.add(target(filter.at(MIRROR), id).toString()));
    }
    return traffic;
  }

  /** Keeps the backends' proportions, and makes each weight divisible by a hundred. */
  private static void inHundredths(List<ObjectNode> backends) {
    int heaviest = backends.stream().mapToInt(CanaryRoute::weight).max().orElseThrow();
    double scale = Math.min(1, HEAVIEST_ALLOWED / 100.0 / heaviest);
    backends.forEach(
        backend ->
            backend.put(
                WEIGHT,
                100 * Math.min(HEAVIEST_ALLOWED / 100, (int) Math.ceil(weight(backend) * scale))));
  }

  private ObjectNode copyOf(ObjectNode backend, CanaryNames names) {
    return backend.deepCopy().put("name", names.copyOf(target(backend, id)).name());
  }

  private static int weight(JsonNode backend) {
    return backend.path(WEIGHT).asInt(1);
  }

  static ObjectId target(JsonNode backend, ObjectId route) {
    return new ObjectId(
        backend.path("group").asText(""),
        backend.path("kind").asText("Service"),
        backend.path("namespace").asText(route.namespace()),
        backend.path("name").asText());
  }
}
