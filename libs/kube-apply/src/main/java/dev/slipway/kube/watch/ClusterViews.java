package dev.slipway.kube.watch;

import dev.slipway.process.Threads;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The view of each cluster, and the threads that calls to clusters are made on. */
public final class ClusterViews implements AutoCloseable {
  private static final int CALLS_AT_ONCE = 32;

  private final Map<String, ClusterView> views = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("cluster"));

  /** New credentials mean a new view; closing the old one wakes its users, so that they move. */
  public ClusterView of(String cluster, KubernetesClient client) {
    if (!views.containsKey(cluster)) {
      dropAbandoned();
    }
    return views.compute(
        cluster,
        (unused, old) -> {
          if (old != null && old.uses(client)) {
            return old;
          }
          if (old != null) {
            old.close();
          }
          return new ClusterView(client, threads);
        });
  }

  /** Ends an owner's subscriptions. */
  public void leave(String cluster, String ownerUid) {
    Optional.ofNullable(views.get(cluster)).ifPresent(view -> view.unsubscribe(ownerUid, Set.of()));
  }

  /** Makes a call for each item, several at a time, and returns when none is under way. */
  public <T> void sideBySide(List<T> items, Consumer<T> call) {
    if (items.size() <= 1) {
      items.forEach(call);
      return;
    }
    Queue<T> rest = new ConcurrentLinkedQueue<>(items);
    Runnable worker =
        () -> {
          for (T item = rest.poll(); item != null; item = rest.poll()) {
            call.accept(item);
          }
        };
    CompletableFuture.allOf(
            Stream.generate(() -> CompletableFuture.runAsync(worker, threads))
                .limit(Math.min(CALLS_AT_ONCE, items.size()))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  private void dropAbandoned() {
    views.forEach(
        (cluster, view) -> {
          if (view.abandoned() && views.remove(cluster, view)) {
            view.close();
          }
        });
  }

  @Override
  public void close() {
    views.values().forEach(ClusterView::close);
    threads.shutdownNow();
  }
}
