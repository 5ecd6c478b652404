package dev.slipway.common.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.process.Threads;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class GroupCommitTest {
  private final List<Set<Integer>> seen = new CopyOnWriteArrayList<>();
  private final CompletableFuture<Boolean> gate = new CompletableFuture<>();
  private final GroupCommit<Integer, Integer> inverses =
      new GroupCommit<>(
          numbers -> {
            seen.add(Set.copyOf(numbers));
            gate.join();
            return numbers.stream().map(number -> 12 / number).toList();
          });

  @Test
  void thoseWhoComeDuringABatchShareTheNextAndEachGetsItsOwnAnswer() throws Exception {
    List<Future<Integer>> answers = List.of(submit(1), submit(2), submit(3));
    gate.complete(true);

    assertThat(List.of(answers.get(0).get(), answers.get(1).get(), answers.get(2).get()))
        .containsExactly(12, 6, 4);
    assertThat(seen).containsExactly(Set.of(1), Set.of(2, 3));
  }

  @Test
  void aFailureReachesItsWholeBatchAndNoOther() throws Exception {
    List<Future<Integer>> answers = List.of(submit(1), submit(0), submit(3));
    gate.complete(true);

    assertThat(answers.get(0).get()).isEqualTo(12);
    assertThatThrownBy(answers.get(1)::get).hasCauseInstanceOf(ArithmeticException.class);
    assertThatThrownBy(answers.get(2)::get).hasCauseInstanceOf(ArithmeticException.class);
    assertThat(inverses.submit(4)).isEqualTo(3);
  }

  /** Returns once the caller runs a batch, or waits for one. */
  private Future<Integer> submit(int number) {
    FutureTask<Integer> answer = new FutureTask<>(() -> inverses.submit(number));
    Thread caller = Threads.start("caller", answer);
    await().until(() -> caller.getState() == Thread.State.WAITING);
    return answer;
  }
}
