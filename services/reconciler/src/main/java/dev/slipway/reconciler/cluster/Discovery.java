package dev.slipway.reconciler.cluster;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Which kinds a cluster serves. What was found is remembered; what was not is asked for again. */
final class Discovery {
  private final KubeApi api;
  private final Map<String, Map<String, ResourceType>> kindsByVersion = new ConcurrentHashMap<>();

  Discovery(KubeApi api) {
    this.api = api;
  }

  Optional<ResourceType> find(String apiVersion, String kind) {
    ResourceType known = kindsByVersion.getOrDefault(apiVersion, Map.of()).get(kind);
    return known != null ? Optional.of(known) : Optional.ofNullable(ask(apiVersion).get(kind));
  }

  /** For an object that was applied through a version that may have been retired since. */
  Optional<ResourceType> findInAnyVersion(String group, String kind) {
    return group.isEmpty()
        ? find("v1", kind)
        : api.find("/apis/" + group).stream()
            .flatMap(answer -> answer.path("versions").valueStream())
            .flatMap(version -> find(version.path("groupVersion").asText(), kind).stream())
            .findFirst();
  }

  void forget(ResourceType type) {
    kindsByVersion.remove(type.apiVersion());
  }

  private Map<String, ResourceType> ask(String apiVersion) {
    Map<String, ResourceType> kinds = new HashMap<>();
    for (JsonNode resource :
        api.find(ResourceType.root(apiVersion)).orElseGet(Json::object).path("resources")) {
      String plural = resource.path("name").asText();
      String kind = resource.path("kind").asText();
      boolean watchable =
          resource.path("verbs").valueStream().anyMatch(verb -> verb.asText().equals("watch"));
      if (watchable && !plural.contains("/")) {
        kinds.put(
            kind,
            new ResourceType(apiVersion, kind, plural, resource.path("namespaced").asBoolean()));
      }
    }
    kindsByVersion.put(apiVersion, kinds);
    return kinds;
  }
}
