package dev.slipway.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FairPoolTest {
  private final FairPool threads = new FairPool("test", 4, 2);
  private final CompletableFuture<Boolean> gate = new CompletableFuture<>();
  private final TaskHandle busy = new TaskHandle("busy");
  private final TaskHandle other = new TaskHandle("other");
  private final AtomicInteger runs = new AtomicInteger();

  @AfterEach
  void close() {
    gate.complete(true);
    threads.close();
  }

  @Test
  void aNamespacesBacklogDelaysNoOtherNotEvenInWorkThatTheyShare() {
    var backlog = IntStream.range(0, 20).mapToObj(n -> busy.run(threads, gate::join)).toList();
    SharedTask<Integer> shared = new SharedTask<>(runs::incrementAndGet);

    shared.join(busy, threads);
    shared.join(other, threads);

    await().until(shared.result()::isDone);
    gate.complete(true);
    await().until(() -> backlog.stream().allMatch(CompletableFuture::isDone));
    assertThat(runs).hasValue(1);
  }

  @Test
  void sharedWorkGoesOnUntilTheLastHasLeft() {
    SharedTask<Integer> wanted = new SharedTask<>(gate, runs::incrementAndGet);
    SharedTask<Integer> unwanted = new SharedTask<>(gate, runs::incrementAndGet);
    wanted.join(busy, threads);
    wanted.join(other, threads);
    unwanted.join(busy, threads);

    busy.close();
    gate.complete(true);

    await().until(() -> wanted.result().isDone() && unwanted.result().isCancelled());
    assertThat(wanted.result().join()).isEqualTo(1);
    assertThat(unwanted.join(other, threads)).isFalse();
  }
}
