package dev.slipway.bench.reconciler;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.model.Json;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Edits a workload's ConfigMaps, and times how soon a watch shows the edit or its heal. */
final class DriftTimer implements AutoCloseable {
  private record Expected(String name, String value, CompletableFuture<Long> seenAt) {}

  private final HttpEndpoint api;
  private final SampleWorkload workload;
  private final Runnable stop;
  private volatile @Nullable Expected expected;
  private int count;

  DriftTimer(HttpEndpoint api, SampleWorkload workload) {
    this.api = api;
    this.workload = workload;
    String now =
        Json.read(api.get(workload.configMaps() + "?limit=1"), JsonNode.class)
            .at("/metadata/resourceVersion")
            .asText();
    this.stop =
        api.lines(workload.configMaps() + "?watch=true&resourceVersion=" + now, this::onEvent);
  }

  /** From sending an edit until the watch shows it. */
  Duration untilSeen() {
    return edit(edited -> edited);
  }

  /** From sending an edit until the watch shows the declared value again. */
  Duration untilHealed() {
    return edit(edited -> SampleWorkload.DECLARED_VALUE);
  }

  @Override
  public void close() {
    stop.run();
  }

  // Edit a different object each time, since Slipway delays the heals of a contested one.
  private Duration edit(UnaryOperator<String> awaited) {
    String name = SampleWorkload.name(workload.services() - 1 - count % workload.services());
    String value = "edit-" + count++;
    CompletableFuture<Long> seenAt = new CompletableFuture<>();
    expected = new Expected(name, awaited.apply(value), seenAt);
    long start = System.nanoTime();
    HttpEndpoint.await(
        api.call(
            HttpMethod.PATCH,
            workload.configMaps() + "/" + name + "?fieldManager=editor",
            "application/merge-patch+json",
            "{\"data\": {\"value\": \"" + value + "\"}}"));
    return Duration.ofNanos(seenAt.orTimeout(1, TimeUnit.MINUTES).join() - start);
  }

  private void onEvent(String line) {
    long now = System.nanoTime();
    JsonNode object = Json.read(line, JsonNode.class).path("object");
    Expected wanted = expected;
    if (wanted != null
        && object.at("/metadata/name").asText().equals(wanted.name())
        && object.at("/data/value").asText().equals(wanted.value())) {
      wanted.seenAt().complete(now);
    }
  }
}
