package dev.slipway.chaos.work;

import dev.slipway.chaos.site.Site;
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
public final class Workload implements AutoCloseable {
  /** The rest between two rounds of a chore, which leaves a small machine time for restarts. */
  private static final Duration REST = Duration.ofSeconds(5);

  private final User user;
  private final Secrets secrets;
  private final List<Chore> chores;
  private final List<Thread> threads = new ArrayList<>();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Queue<String> failures = new ConcurrentLinkedQueue<>();
  private final AtomicInteger rounds = new AtomicInteger();

  public Workload(Site site, Journal journal) {
    user = new User(site, site.gateways(), journal);
    secrets = new Secrets(new Repository(user, "git-secret"));
    chores =
        List.of(
            new ControlPlanes(user),
            new Workers(user),
            new Addons(user),
            new Notes(user, Notes.Door.REST),
            new Notes(user, Notes.Door.KAFKA),
            new Guests(user),
            new Files(new Repository(user, "files")),
            new Accident(new Repository(user, "archive")),
            new Releases(new Repository(user, "shop"), /* measured= */ true),
            new Releases(new Repository(user, "blind"), /* measured= */ false),
            secrets);
  }

  /** Asks for the cluster and all that goes into it, and does not wait for any of that. */
  public void begin() {
    Waiting.forAll(chores, Chore::begin);
  }

  /** Waits for the cluster, and then sets every user to work. */
  public void carryOn() {
    user.awaitReady(User.key(Kinds.CLUSTER, "edge"));
    user.awaitReady(User.key(Kinds.MACHINE_POOL, "edge-worker"));
    for (Chore chore : chores) {
      Thread thread = new Thread(() -> repeat(chore), chore.getClass().getSimpleName());
      threads.add(thread);
      thread.start();
    }
  }

  /** Lets each user end the round that they are in. Returns what any of them waited for in vain. */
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

  private void repeat(Chore chore) {
    try {
      int number = 0;
      do {
        chore.round(++number);
        rounds.incrementAndGet();
      } while (!closing.await(REST.toMillis(), TimeUnit.MILLISECONDS));
    } catch (RuntimeException | InterruptedException e) {
      failures.add(Thread.currentThread().getName() + ": " + e.getMessage());
    }
  }
}
