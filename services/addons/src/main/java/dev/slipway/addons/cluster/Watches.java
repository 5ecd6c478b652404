package dev.slipway.addons.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * The watches of one AddonSet. They only wake it: a pass reads from the API server, since just
 * after an upgrade a cache would still show the healthy objects from before.
 */
final class Watches implements AutoCloseable {
  private final Runnable wake;
  private final Map<String, SharedIndexInformer<?>> open = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  Watches(Runnable wake) {
    this.wake = wake;
  }

  /** Opens the watch of this name, unless it is open. It does not wait for the server. */
  <T extends HasMetadata> void keep(String name, Informable<T> objects) {
    used.add(name);
    open.computeIfAbsent(name, unused -> start(objects.runnableInformer(0)));
  }

  /** Closes those that nothing has asked for since the last call. */
  void closeUnused() {
    for (String name : Set.copyOf(open.keySet())) {
      if (!used.contains(name)) {
        requireNonNull(open.remove(name)).close();
      }
    }
    used.clear();
  }

  @Override
  public void close() {
    used.clear();
    closeUnused();
  }

  private <T extends HasMetadata> SharedIndexInformer<T> start(SharedIndexInformer<T> informer) {
    informer.exceptionHandler((started, failure) -> true);
    informer.addEventHandler(
        new ResourceEventHandler<T>() {
          @Override
          public void onAdd(T object) {
            wake.run();
          }

          @Override
          public void onUpdate(T before, T after) {
            wake.run();
          }

          @Override
          public void onDelete(T object, boolean finalStateUnknown) {
            wake.run();
          }
        });
    // An object may have gone between the pass's read and the watch's first list.
    var unused = informer.start().thenRun(wake);
    return informer;
  }
}
