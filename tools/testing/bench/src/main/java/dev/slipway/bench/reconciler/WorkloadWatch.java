package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Json;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** Tells when the API server shows a workload's objects, as a time of {@link System#nanoTime}. */
public final class WorkloadWatch implements AutoCloseable {
  private record Value(String configMap, String value) {}

  private final HttpEndpoint api;
  private final AtomicInteger missing;
  private final CompletableFuture<Long> allCreated = new CompletableFuture<>();
  private final Map<Value, CompletableFuture<Long>> expected = new ConcurrentHashMap<>();
  private final Map<String, String> versions = new ConcurrentHashMap<>();
  private final Map<String, Runnable> stops = new ConcurrentHashMap<>();
  private volatile boolean closed;

  private WorkloadWatch(HttpEndpoint api, SampleWorkload workload, List<String> collections) {
    this.api = api;
    this.missing = new AtomicInteger(workload.services() * collections.size());
    for (String collection : collections) {
      noteVersion(collection, Json.read(api.get(collection + "?limit=1"), JsonNode.class));
      follow(collection);
    }
  }

  public static WorkloadWatch ofAllKinds(HttpEndpoint api, SampleWorkload workload) {
    return new WorkloadWatch(api, workload, workload.collections());
  }

  public static WorkloadWatch ofConfigMaps(HttpEndpoint api, SampleWorkload workload) {
    return new WorkloadWatch(api, workload, List.of(workload.configMaps()));
  }

  /** When the last of the objects is created. None may have existed before the watch. */
  public CompletableFuture<Long> allCreated() {
    return allCreated;
  }

  /** When a write next leaves this value in a service's ConfigMap. */
  public CompletableFuture<Long> valueSeen(int service, String value) {
    return expected.computeIfAbsent(
        new Value(SampleWorkload.name(service), value), unused -> new CompletableFuture<>());
  }

  @Override
  public synchronized void close() {
    closed = true;
    stops.values().forEach(Runnable::run);
  }

  // The server ends a watch that is old or falls behind, so it is resumed.
  private synchronized void follow(String collection) {
    if (!closed) {
      stops.put(
          collection,
          api.lines(
              collection + "?watch=true&resourceVersion=" + versions.get(collection),
              line -> onEvent(collection, line),
              () -> new Thread(() -> follow(collection)).start()));
    }
  }

  private void onEvent(String collection, String line) {
    long now = System.nanoTime();
    JsonNode event = Json.read(line, JsonNode.class);
    JsonNode object = event.path("object");
    String type = event.path("type").asText();
    if (type.equals("ERROR")) {
      closed = true;
      var failure = new IllegalStateException("The watch of " + collection + " failed: " + object);
      allCreated.completeExceptionally(failure);
      expected.values().forEach(seen -> seen.completeExceptionally(failure));
      return;
    }
    noteVersion(collection, object);
    if (type.equals("ADDED") && missing.decrementAndGet() == 0) {
      allCreated.complete(now);
    }
    CompletableFuture<Long> seen =
        expected.remove(
            new Value(object.at("/metadata/name").asText(), object.at("/data/value").asText()));
    if (seen != null) {
      seen.complete(now);
    }
  }

  private void noteVersion(String collection, JsonNode object) {
    versions.put(collection, object.at("/metadata/resourceVersion").asText());
  }
}
