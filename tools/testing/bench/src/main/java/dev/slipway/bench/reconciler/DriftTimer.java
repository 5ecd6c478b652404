package dev.slipway.bench.reconciler;

import dev.slipway.bench.harness.HttpEndpoint;
import io.vertx.core.http.HttpMethod;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;

/** Edits a workload's ConfigMaps, and times how soon a watch shows the edit or its heal. */
public final class DriftTimer implements AutoCloseable {
  public static final Duration BETWEEN_EDITS = Duration.ofMillis(20);

  private final HttpEndpoint api;
  private final SampleWorkload workload;
  private final WorkloadWatch watch;
  private int count;

  public DriftTimer(HttpEndpoint api, SampleWorkload workload) {
    this.api = api;
    this.workload = workload;
    this.watch = WorkloadWatch.ofConfigMaps(api, workload);
  }

  /** From sending an edit until the watch shows it. */
  public Duration untilSeen() {
    return edit(edited -> edited).orTimeout(1, TimeUnit.MINUTES).join();
  }

  /** From sending an edit until the watch shows the declared value again. */
  Duration untilHealed() {
    return drift().orTimeout(1, TimeUnit.MINUTES).join();
  }

  /** The same, and returns once the edit is made. */
  public CompletableFuture<Duration> drift() {
    return edit(edited -> SampleWorkload.DECLARED_VALUE);
  }

  @Override
  public void close() {
    watch.close();
  }

  // Edit a different object each time, since Slipway delays the heals of a contested one.
  private CompletableFuture<Duration> edit(UnaryOperator<String> awaited) {
    int service = workload.services() - 1 - count % workload.services();
    String value = "edit-" + count++;
    CompletableFuture<Long> seenAt = watch.valueSeen(service, awaited.apply(value));
    long start = System.nanoTime();
    HttpEndpoint.await(
        api.call(
            HttpMethod.PATCH,
            workload.configMaps() + "/" + SampleWorkload.name(service) + "?fieldManager=editor",
            TargetApiServer.MERGE_PATCH,
            "{\"data\": {\"value\": \"" + value + "\"}}"));
    return seenAt.thenApply(seen -> Duration.ofNanos(seen - start));
  }
}
