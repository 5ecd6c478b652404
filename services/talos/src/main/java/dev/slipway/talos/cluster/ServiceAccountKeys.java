package dev.slipway.talos.cluster;

import dev.slipway.common.Faults;
import dev.slipway.common.Threads;
import dev.slipway.pki.KeyType;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.net.URISyntaxException;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Makes the RSA key of the next bundle ahead of time, since it takes seconds and all of a bring-up
 * waits for it.
 */
@Singleton
class ServiceAccountKeys {
  private static final Logger LOG = Logger.getLogger(ServiceAccountKeys.class);

  private @Nullable CompletableFuture<PrivateKey> next;
  private volatile @Nullable Process process;

  synchronized CompletableFuture<PrivateKey> prepare() {
    if (next == null) {
      next =
          CompletableFuture.supplyAsync(this::generate, work -> Threads.start("talos-keys", work));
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

  @PreDestroy
  void close() {
    Optional.ofNullable(process).ifPresent(Process::destroy);
  }

  private PrivateKey generate() {
    try {
      Process started = KeyProcess.start();
      process = started;
      return KeyProcess.keyOf(started);
    } catch (IOException | URISyntaxException | GeneralSecurityException e) {
      LOG.infof(
          "Making an RSA key in this process, since a separate one failed: %s", Faults.describe(e));
      return KeyType.RSA_4096.generate().getPrivate();
    }
  }
}
