package dev.slipway.process;

import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * One resource's handle on its background tasks. Closing it stops those that no other resource
 * needs.
 */
public final class TaskHandle implements AutoCloseable {
  private final String namespace;
  private final Set<SharedTask<?>> tasks = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public TaskHandle(String namespace) {
    this.namespace = namespace;
  }

  public String namespace() {
    return namespace;
  }

  /** Starts work that is this resource's alone. */
  public <T> CompletableFuture<T> run(FairPool threads, Supplier<T> work) {
    SharedTask<T> task = new SharedTask<>(work);
    task.join(this, threads);
    return task.result();
  }

  @Override
  public void close() {
    closed = true;
    tasks.forEach(task -> task.leave(this));
  }

  boolean isClosed() {
    return closed;
  }

  void follow(SharedTask<?> task) {
    tasks.add(task);
    var unused = task.result().whenComplete((value, failure) -> tasks.remove(task));
    if (closed) {
      task.leave(this);
    }
  }
}
