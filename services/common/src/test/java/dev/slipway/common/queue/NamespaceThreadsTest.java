package dev.slipway.common.queue;

import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class NamespaceThreadsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @Test
  void aNamespaceWhoseTasksHangHoldsUpNoOtherAndLosesNone() {
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    AtomicInteger done = new AtomicInteger();
    try (NamespaceThreads threads = new NamespaceThreads("test", 2)) {
      for (int i = 0; i < 10; i++) {
        threads.execute(
            "hung",
            () -> {
              gate.join();
              done.incrementAndGet();
            });
        threads.execute("other", done::incrementAndGet);
      }
      await().atMost(PATIENCE).until(() -> done.get() == 10);

      gate.complete(true);
      await().atMost(PATIENCE).until(() -> done.get() == 20);
    }
  }
}
