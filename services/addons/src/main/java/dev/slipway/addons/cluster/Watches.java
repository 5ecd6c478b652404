package dev.slipway.addons.cluster;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.ReducedStateItemStore;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The watches of one AddonSet. They only wake it: a pass reads from the API server, since just
 * after an upgrade a cache would still show the healthy objects from before.
 */
final class Watches implements AutoCloseable {
  private final @Nullable Runnable wake;
  private final Map<String, SharedIndexInformer<?>> open = new HashMap<>();
  private final Set<String> used = new HashSet<>();

  /** With no {@code wake}, nothing is watched. */
  Watches(@Nullable Runnable wake) {
    this.wake = wake;
  }

  /** Opens the watch of this name, unless it is open. It does not wait for the server. */
  <T extends HasMetadata> void keep(String name, Informable<T> objects) {
    if (wake != null) {
      used.add(name);
      open.computeIfAbsent(name, unused -> start(objects.runnableInformer(0), wake));
    }
  }

  /**
   * The same for many objects, of which only the versions are held.
   *
   * @return the version last seen of the one with this key
   */
  Optional<String> keepVersions(
      String name,
      Informable<GenericKubernetesResource> objects,
      String key,
      KubernetesSerialization serialization) {
    if (wake == null) {
      return Optional.empty();
    }
    used.add(name);
    SharedIndexInformer<?> informer =
        open.computeIfAbsent(
            name,
            unused ->
                start(
                    objects
                        .runnableInformer(0)
                        .itemStore(
                            new ReducedStateItemStore<>(
                                ReducedStateItemStore.NAME_KEY_STATE,
                                GenericKubernetesResource.class,
                                serialization)),
                    wake));
    return Optional.ofNullable((HasMetadata) informer.getStore().getByKey(key))
        .map(object -> object.getMetadata().getResourceVersion());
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

  private static <T extends HasMetadata> SharedIndexInformer<T> start(
      SharedIndexInformer<T> informer, Runnable wake) {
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
