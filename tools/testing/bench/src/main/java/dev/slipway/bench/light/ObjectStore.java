package dev.slipway.bench.light;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;

/** The objects of one kind in one light cluster, with their watchers. */
final class ObjectStore {
  private final Map<String, ObjectNode> objects = new LinkedHashMap<>();
  private final Set<Consumer<String>> watchers = new HashSet<>();
  private long version = 1;

  /** Returns whether the object is new. It gets its uid and version here. */
  synchronized boolean put(ObjectNode object) {
    ObjectNode metadata = object.withObjectProperty("metadata");
    String id = metadata.path("namespace").asText() + "/" + metadata.path("name").asText();
    ObjectNode before = objects.put(id, object);
    metadata
        .put(
            "uid",
            before == null ? UUID.randomUUID().toString() : before.at("/metadata/uid").asText())
        .put("resourceVersion", Long.toString(++version));
    String event = event(before == null ? "ADDED" : "MODIFIED", object);
    watchers.forEach(watcher -> watcher.accept(event));
    return before == null;
  }

  /** A watch that is away at that moment misses it. */
  synchronized Optional<ObjectNode> remove(String namespace, String name) {
    Optional<ObjectNode> gone = Optional.ofNullable(objects.remove(namespace + "/" + name));
    gone.ifPresent(
        object -> {
          object.withObjectProperty("metadata").put("resourceVersion", Long.toString(++version));
          watchers.forEach(watcher -> watcher.accept(event("DELETED", object)));
        });
    return gone;
  }

  synchronized Optional<ObjectNode> find(String namespace, String name) {
    return Optional.ofNullable(objects.get(namespace + "/" + name));
  }

  synchronized ObjectNode list(String kind) {
    ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", kind + "List");
    list.putObject("metadata").put("resourceVersion", Long.toString(version));
    list.putArray("items").addAll(objects.values());
    return list;
  }

  /**
   * Hands over what has changed since a version, and then each change, until the returned action is
   * run.
   */
  synchronized Runnable watch(long since, Consumer<String> watcher) {
    objects.values().stream()
        .filter(object -> versionOf(object) > since)
        .sorted(Comparator.comparingLong(ObjectStore::versionOf))
        .forEach(object -> watcher.accept(event("MODIFIED", object)));
    watchers.add(watcher);
    return () -> unwatch(watcher);
  }

  private synchronized void unwatch(Consumer<String> watcher) {
    watchers.remove(watcher);
  }

  private static long versionOf(JsonNode object) {
    return object.at("/metadata/resourceVersion").asLong();
  }

  private static String event(String type, ObjectNode object) {
    return Json.text(Json.object().put("type", type).set("object", object)) + "\n";
  }
}
