package dev.slipway.talos.cluster;

import dev.slipway.common.table.ResourceCache;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.pki.KeyType;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.security.PrivateKey;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the RSA key of a bundle in the background, since it takes seconds. */
@Singleton
class ServiceAccountKeys {

  private @Nullable CompletableFuture<PrivateKey> next;

  /**
   * Starts on a key if hosts come before any Cluster, since all of a bring-up waits for it. At any
   * other start it would only slow the services down.
   */
  void prepareForFirstCluster(ResourceCache cache) {
    AtomicBoolean hasHosts = new AtomicBoolean();
    Consumer<ResourceKey> note =
        key -> {
          if (key.kind().equals(Kinds.HOST.name())
              && !hasHosts.getAndSet(true)
              && cache
                  .desired()
                  .values()
                  .noneMatch(wanted -> wanted.spec() instanceof ClusterSpec)) {
            var unused = prepare();
          }
        };
    cache.subscribe(change -> note.accept(change.key()));
    cache.desired().keys().forEach(note);
  }

  private synchronized CompletableFuture<PrivateKey> prepare() {
    if (next == null) {
      next =
          CompletableFuture.supplyAsync(
              () -> KeyType.RSA_4096.generate().getPrivate(),
              work -> Threads.start("talos-keys", work));
    }
    return next;
  }

  /** A key that no one else gets; if there is none yet, {@code wake} is called when there is. */
  synchronized Optional<PrivateKey> take(Runnable wake) {
    CompletableFuture<PrivateKey> key = prepare();
    if (!key.isDone()) {
      var unused = key.whenComplete((made, failure) -> wake.run());
      return Optional.empty();
    }
    next = null;
    return Optional.of(key.join());
  }
}
