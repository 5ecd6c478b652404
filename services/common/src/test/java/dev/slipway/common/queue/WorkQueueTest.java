package dev.slipway.common.queue;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.slipway.process.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WorkQueueTest {
  private final List<String> runs = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> gate = new CompletableFuture<>();

  @Test
  void eventsDuringARunBecomeOneMoreRun() {
    try (var queue = queue(8, (key, triggers) -> afterGate(key + triggers))) {
      queue.add("a", "lane", Trigger.SPEC);
      await().until(() -> runs.size() == 1);
      queue.add("a", "lane", Trigger.WATCH);
      queue.add("a", "lane", Trigger.DEPENDENCY);
      queue.add("a", "lane", Trigger.WATCH);
      assertThat(queue.running()).isEqualTo(1);

      gate.complete(true);

      await().until(() -> queue.running() == 0);
      assertThat(runs).containsExactly("a[SPEC]", "a[WATCH, DEPENDENCY]");
    }
  }

  @Test
  void aDependencyThatChangesDuringARunBringsAnotherAfterARest() {
    try (var queue = queue(8, (key, triggers) -> afterGate(key + triggers))) {
      queue.add("a", "lane", Trigger.SPEC);
      await().until(() -> runs.size() == 1);
      queue.add("a", "lane", Trigger.DEPENDENCY);
      queue.add("a", "lane", Trigger.DEPENDENCY);

      gate.complete(true);

      await().untilAsserted(() -> assertThat(runs).containsExactly("a[SPEC]", "a[DEPENDENCY]"));
    }
  }

  @Test
  void changesOvertakeRoutineRunsAndTakeTurnsWithThem() {
    try (var queue = queue(1, (key, triggers) -> afterGate(key))) {
      List.of("first", "a", "b", "c", "d").forEach(key -> queue.add(key, "lane", Trigger.TAKEOVER));
      List.of("d", "x", "y").forEach(key -> queue.add(key, "lane", Trigger.WATCH));
      gate.complete(true);

      await()
          .untilAsserted(
              () -> assertThat(runs).containsExactly("first", "d", "a", "x", "b", "y", "c"));
    }
  }

  @Test
  void aLaneThatHangsDelaysNoOther() {
    try (var queue =
        queue(
            3,
            (key, triggers) ->
                key.equals("healthy") ? note(key, new Requeue.Idle()) : afterGate(key))) {
      IntStream.range(0, 50).forEach(i -> queue.add("dead-" + i, "dead cluster", Trigger.SPEC));
      queue.add("healthy", "healthy cluster", Trigger.SPEC);

      await()
          .untilAsserted(
              () -> assertThat(runs).containsExactlyInAnyOrder("dead-0", "dead-1", "healthy"));
      assertThat(queue.depth()).isEqualTo(48);
      gate.complete(true);
      await().until(() -> runs.size() == 51);
    }
  }

  @Test
  void manyLanesThatHangLeaveThreadsForAnother() {
    try (var queue =
        new WorkQueue<String>(
            "test",
            16,
            4,
            Backoff.RUNS,
            (key, triggers) ->
                key.equals("healthy") ? note(key, new Requeue.Idle()) : afterGate(key))) {
      IntStream.range(0, 28)
          .forEach(i -> queue.add("dead-" + i, "dead cluster " + i / 4, Trigger.SPEC));
      queue.add("healthy", "healthy cluster", Trigger.SPEC);

      await().until(() -> runs.contains("healthy"));
      gate.complete(true);
      await().until(() -> runs.size() == 29 && queue.running() == 0);
    }
  }

  @Test
  void aNamespaceWithAnyNumberOfLanesThatHangLeavesThreadsForAnother() {
    try (var queue =
        new WorkQueue<String>(
            "test",
            16,
            4,
            Backoff.RUNS,
            (key, triggers) ->
                key.equals("healthy") ? note(key, new Requeue.Idle()) : afterGate(key),
            key -> key.replaceAll("-.*", ""))) {
      IntStream.range(0, 100).forEach(i -> queue.add("dead-" + i, "cluster " + i, Trigger.SPEC));
      assertThat(queue.running()).isEqualTo(12);
      queue.add("healthy", "healthy cluster", Trigger.SPEC);

      await().until(() -> runs.contains("healthy"));
      gate.complete(true);
      await().until(() -> runs.size() == 101 && queue.running() == 0);
    }
  }

  @Test
  void aNewEventEndsAWaitThatHoldsNoThread() {
    try (var queue =
        queue(1, (key, triggers) -> note(key + triggers, new Requeue.After(Duration.ofDays(1))))) {
      queue.add("a", "lane", Trigger.SPEC);
      await().until(() -> runs.size() == 1 && queue.running() == 0);

      queue.add("a", "lane", Trigger.SPEC);

      await().untilAsserted(() -> assertThat(runs).containsExactly("a[SPEC]", "a[SPEC]"));
    }
  }

  @Test
  void keepsTryingARunThatThrows() {
    BiFunction<String, Set<Trigger>, Requeue> failing =
        (key, triggers) -> {
          runs.add(triggers.toString());
          if (runs.size() < 12) {
            throw new IllegalStateException("not yet");
          }
          return new Requeue.Idle();
        };
    try (var queue = queue(1, failing)) {
      queue.add("a", "lane", Trigger.SPEC);

      await().untilAsserted(() -> assertThat(runs).hasSize(12).endsWith("[RETRY]"));
    }
  }

  @Test
  void backOffDoublesUpToItsLongest() {
    Backoff backoff = new Backoff(Duration.ofSeconds(1), Duration.ofSeconds(60));

    assertThat(backoff.after(3)).isBetween(Duration.ofSeconds(2), Duration.ofSeconds(4));
    assertThat(backoff.after(1000)).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(60));
  }

  private static WorkQueue<String> queue(
      int threads, BiFunction<String, Set<Trigger>, Requeue> worker) {
    return new WorkQueue<>(
        "test", threads, 2, new Backoff(Duration.ofMillis(1), Duration.ofMillis(4)), worker);
  }

  @Test
  void aRetryWithALatestTimeDoesNotWaitOutTheBackOff() {
    Backoff anHour = new Backoff(Duration.ofHours(1), Duration.ofHours(1));
    try (var queue =
        new WorkQueue<String>(
            "test",
            1,
            1,
            anHour,
            (key, triggers) -> note(key, new Requeue.Retry(Duration.ofMillis(1))))) {
      queue.add("a", "lane", Trigger.SPEC);

      await().until(() -> runs.size() > 2);
    }
  }

  private Requeue afterGate(String run) {
    runs.add(run);
    gate.join();
    return new Requeue.Idle();
  }

  private Requeue note(String run, Requeue next) {
    runs.add(run);
    return next;
  }
}
