package dev.slipway.chaos.workload;

import dev.slipway.chaos.evidence.UserJournal;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.servers.Waiting;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** Users who work on one cluster side by side, until they are told to finish. */
public final class ChaosWorkload implements AutoCloseable {
  /** The pause between two rounds of a scenario, which leaves a small machine time for restarts. */
  private static final Duration PAUSE = Duration.ofSeconds(5);

  private final ChaosUser user;
  private final SecretLeakScenario secrets;
  private final List<UserScenario> scenarios;
  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final AtomicInteger rounds = new AtomicInteger();

  public ChaosWorkload(ChaosSite site, UserJournal journal) {
    user = new ChaosUser(site, site.gateways(), journal);
    secrets = new SecretLeakScenario(new ScenarioRepository(user, "git-secret"));
    scenarios =
        List.of(
            new ControlPlaneScenario(user),
            new WorkerPoolScenario(user),
            new HelmUpgradeScenario(user),
            new InlineUpdateScenario(user, InlineUpdateScenario.Api.REST),
            new InlineUpdateScenario(user, InlineUpdateScenario.Api.KAFKA),
            new NameReuseScenario(user),
            new GitPruneScenario(new ScenarioRepository(user, "files")),
            new MassPruneScenario(new ScenarioRepository(user, "archive")),
            new CanaryScenario(new ScenarioRepository(user, "shop"), /* measured= */ true),
            new CanaryScenario(new ScenarioRepository(user, "blind"), /* measured= */ false),
            secrets);
  }

  /** Asks for the cluster and all that goes into it, and does not wait for any of that. */
  public void begin() {
    Waiting.forAll(scenarios, UserScenario::begin);
  }

  /** Waits for the cluster, and then sets every user to work. */
  public void startRounds() {
    user.awaitReady(ChaosUser.key(Kinds.CLUSTER, "edge"));
    user.awaitReady(ChaosUser.key(Kinds.MACHINE_POOL, "edge-worker"));
    for (UserScenario scenario : scenarios) {
      Thread thread = new Thread(() -> repeat(scenario), scenario.getClass().getSimpleName());
      threads.add(thread);
      thread.start();
    }
  }

  /** Lets each user end the round that they are in. Returns their failures. */
  public List<String> finish() throws InterruptedException {
    closing.countDown();
    for (Thread thread : threads) {
      thread.join();
    }
    return List.copyOf(failures);
  }

  public int rounds() {
    return rounds.get();
  }

  @Override
  public void close() {
    closing.countDown();
    threads.forEach(Thread::interrupt);
    secrets.close();
  }

  private void repeat(UserScenario scenario) {
    try {
      int number = 0;
      do {
        scenario.round(++number);
        rounds.incrementAndGet();
      } while (!closing.await(PAUSE.toMillis(), TimeUnit.MILLISECONDS));
    } catch (RuntimeException | InterruptedException e) {
      failures.add(Thread.currentThread().getName() + ": " + e.getMessage());
    }
  }
}
