package dev.slipway.kube.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** Which kinds a cluster serves. What was found is remembered; what was not is asked for again. */
public final class Discovery {
  private final KubeApi api;
  private final Map<String, Map<String, ResourceType>> kindsByVersion = new ConcurrentHashMap<>();

  public Discovery(KubeApi api) {
    this.api = api;
  }

  public Optional<ResourceType> find(String apiVersion, String kind) {
    ResourceType known = kindsByVersion.getOrDefault(apiVersion, Map.of()).get(kind);
    return known != null ? Optional.of(known) : Optional.ofNullable(fetch(apiVersion).get(kind));
  }

  /** For an object that was applied through a version that may have been retired since. */
  public Optional<ResourceType> findInAnyVersion(String group, String kind) {
    return group.isEmpty()
        ? find("v1", kind)
        : api.find("/apis/" + group).stream()
            .flatMap(answer -> answer.path("versions").valueStream())
            .flatMap(version -> find(version.path("groupVersion").asText(), kind).stream())
            .findFirst();
  }

  /** The server lists its groups by priority, with the built-in ones first. */
  public Optional<ResourceType> findInAnyGroup(String kind) {
    return find("v1", kind)
        .or(
            () ->
                api.get("/apis")
                    .path("groups")
                    .valueStream()
                    .flatMap(group -> group.path("versions").valueStream())
                    .flatMap(
                        version ->
                            findIfAvailable(version.path("groupVersion").asText(), kind).stream())
                    .findFirst());
  }

  /** Like {@link #find}, but an aggregated API whose Pod does not run has no kinds. */
  public Optional<ResourceType> findIfAvailable(String apiVersion, String kind) {
    return ApiFailure.emptyIf(ApiFailure::unavailable, () -> find(apiVersion, kind));
  }

  /** The live object that a manifest declares; empty if it or its kind does not exist. */
  public Optional<ObjectNode> read(String apiVersion, String kind, String namespace, String name) {
    return findIfAvailable(apiVersion, kind)
        .flatMap(type -> api.find(type.path(type.id(namespace, name))));
  }

  public void forget(ResourceType type) {
    kindsByVersion.remove(type.apiVersion());
  }

  private Map<String, ResourceType> fetch(String apiVersion) {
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
