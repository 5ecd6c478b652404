package dev.slipway.gateway.rest;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.gateway.read.ReadScope;
import dev.slipway.gateway.read.WatchState;
import dev.slipway.model.Desired;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.WatchEvent;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerResponse;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * One watch as server-sent events. It queues keys and not events, so a slow reader skips versions
 * and costs no memory. All its state lives on its request's event loop.
 */
final class WatchStream {
  private static final Duration KEEP_ALIVE = Duration.ofSeconds(15);

  private final Vertx vertx;
  private final Context context;
  private final HttpServerResponse response;
  private final ReadScope scope;
  private final ResourceCache cache;
  private final WatchState state;
  private final Set<ResourceKey> changed = new LinkedHashSet<>();
  private boolean synced;

  WatchStream(Vertx vertx, HttpServerResponse response, ReadScope scope, ResourceCache cache) {
    this.vertx = vertx;
    this.context = vertx.getOrCreateContext();
    this.response = response;
    this.scope = scope;
    this.cache = cache;
    this.state = new WatchState(scope, cache);
  }

  /** Subscribes before it lists what exists, so that no change is missed in between. */
  void open(Supplier<List<Desired>> existing) {
    Runnable unsubscribe = cache.subscribe(this::onChange);
    long keepAlive = vertx.setPeriodic(KEEP_ALIVE.toMillis(), timer -> keepAlive());
    Runnable close =
        () -> {
          unsubscribe.run();
          vertx.cancelTimer(keepAlive);
        };
    response.closeHandler(closed -> close.run()).drainHandler(drained -> flush());
    var unused =
        context
            .executeBlocking(existing::get, false)
            .onSuccess(this::begin)
            .onFailure(
                failure -> {
                  close.run();
                  JsonResponses.send(response, JsonResponses.problemOf(failure));
                });
  }

  private void onChange(ResourceCache.Change change) {
    if (scope.covers(change.key())) {
      context.runOnContext(
          ignored -> {
            changed.add(change.key());
            flush();
          });
    }
  }

  private void begin(List<Desired> existing) {
    response
        .setChunked(true)
        .putHeader("Content-Type", "text/event-stream")
        .putHeader("Cache-Control", "no-store");
    existing.forEach(stored -> state.existing(stored).ifPresent(this::send));
    send(new WatchEvent(WatchEvent.Type.SYNCED, null));
    synced = true;
    flush();
  }

  private void flush() {
    while (synced && !changed.isEmpty() && !response.closed() && !response.writeQueueFull()) {
      ResourceKey key = changed.iterator().next();
      changed.remove(key);
      state.changed(key).forEach(this::send);
    }
  }

  private void keepAlive() {
    if (synced && !response.closed() && !response.writeQueueFull()) {
      write(":\n\n");
    }
  }

  private void send(WatchEvent event) {
    write("data: " + Json.text(event) + "\n\n");
  }

  private void write(String text) {
    if (!response.closed()) {
      var unused = response.write(text);
    }
  }
}
