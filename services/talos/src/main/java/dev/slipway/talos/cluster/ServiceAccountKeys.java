package dev.slipway.talos.cluster;

import dev.slipway.pki.KeyType;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.security.PrivateKey;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Makes the RSA key of the next bundle ahead of time, since it takes seconds and all of a bring-up
 * waits for it.
 */
@Singleton
class ServiceAccountKeys {

  private @Nullable CompletableFuture<PrivateKey> next;

  synchronized CompletableFuture<PrivateKey> prepare() {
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
