package dev.slipway.kube.watch;

import dev.slipway.kube.api.Confinement;
import dev.slipway.process.Threads;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The view of each cluster, and the threads that calls to clusters are made on. */
public final class ClusterViews implements AutoCloseable {
  private static final int CALLS_AT_ONCE = 32;

  private record Key(String cluster, @Nullable Confinement confinement) {}

  private final Map<Key, ClusterView> views = new ConcurrentHashMap<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("cluster"));

  /** The view with Slipway's own rights. */
  public ClusterView of(String cluster, KubernetesClient client) {
    return of(cluster, client, null);
  }

  /** New credentials mean a new view; closing the old one wakes its users, so that they move. */
  public ClusterView of(
      String cluster, KubernetesClient client, @Nullable Confinement confinement) {
    Key key = new Key(cluster, confinement);
    if (!views.containsKey(key)) {
      dropAbandoned();
    }
    return views.compute(
        key,
        (unused, old) -> {
          if (old != null && old.uses(client)) {
            return old;
          }
          if (old != null) {
            old.close();
          }
          return new ClusterView(client, confinement, threads);
        });
  }

  /** Ends an owner's subscriptions to the view with Slipway's own rights. */
  public void leave(String cluster, String ownerUid) {
    Optional.ofNullable(views.get(new Key(cluster, null))).ifPresent(view -> view.leave(ownerUid));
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
        (key, view) -> {
          if (view.abandoned() && views.remove(key, view)) {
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
