package dev.slipway.servers.process;

import dev.slipway.servers.ServerException;
import dev.slipway.servers.Waiting;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Keeps one server running: adopts or starts it, restarts it with back-off, bounds its log. */
public final class SupervisedServer implements AutoCloseable {
  /** Receives a server's lifecycle events. */
  public interface Listener {
    Listener NONE = new Listener() {};

    /** Something happened that belongs in a log. */
    default void noted(String name, String event) {}

    /** Another start has failed, of several in a row. The restarts go on. */
    default void keepsFailing(String name, String explanation) {}
  }

  private static final int FAILED_STARTS_TO_REPORT = 3;
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(100);
  private static final Duration WATCH_INTERVAL = Duration.ofMillis(250);
  private static final Duration FIRST_BACK_OFF = Duration.ofMillis(250);
  private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(10);
  private static final Duration STABLE_UPTIME = Duration.ofSeconds(20);

  private final ProcessFolder processes;
  private final Server server;
  private final List<SupervisedServer> prerequisites;
  private final Listener listener;
  private final Thread keeper;
  private final CompletableFuture<Void> keeperEnded = new CompletableFuture<>();
  private volatile boolean released;
  private volatile @Nullable ChildProcess answering;
  private volatile @Nullable String failure;
  private int failedStarts;

  private SupervisedServer(
      ProcessFolder processes,
      Server server,
      List<SupervisedServer> prerequisites,
      Listener listener) {
    this.processes = processes;
    this.server = server;
    this.prerequisites = List.copyOf(prerequisites);
    this.listener = listener;
    this.keeper = new Thread(this::keep, "keep-" + server.name());
    keeper.setDaemon(true);
  }

  /** Starts to supervise the server, and returns at once. */
  public static SupervisedServer start(ProcessFolder processes, Server server) {
    return start(processes, server, List.of(), Listener.NONE);
  }

  /** Starts to supervise the server. Each start waits until the prerequisites are ready. */
  public static SupervisedServer start(
      ProcessFolder processes,
      Server server,
      List<SupervisedServer> prerequisites,
      Listener listener) {
    SupervisedServer supervised = new SupervisedServer(processes, server, prerequisites, listener);
    supervised.keeper.start();
    return supervised;
  }

  /** Says whether the present process has answered and still runs. */
  public boolean isReady() {
    ChildProcess child = answering;
    return child != null && child.id().isAlive();
  }

  /** Waits for the server; fails, with the end of its log, if it keeps dying or takes too long. */
  public SupervisedServer awaitReady(Duration limit) {
    Waiting.until(limit, () -> isReady() || failure().isPresent() || released);
    if (isReady()) {
      return this;
    }
    String name = server.name();
    throw new ServerException(
        failure()
            .orElseGet(
                () ->
                    released
                        ? name + " was stopped before it was ready."
                        : "%s was not ready within %d s.%s"
                            .formatted(name, limit.toSeconds(), processes.log(name).excerpt())));
  }

  /** Ends the restarts and leaves the process running, for a later process to adopt or stop. */
  public void release() {
    released = true;
    keeper.interrupt();
    keeperEnded.join();
  }

  /** Ends the restarts and stops the process. */
  @Override
  public void close() {
    release();
    boolean interrupted = Thread.interrupted();
    try {
      processes.stop(server.name());
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private Optional<String> failure() {
    return Optional.ofNullable(failure)
        .or(() -> prerequisites.stream().flatMap(other -> other.failure().stream()).findFirst());
  }

  private void keep() {
    try {
      int quickExits = 0;
      while (!released) {
        long start = System.nanoTime();
        runOnce();
        quickExits = System.nanoTime() - start < STABLE_UPTIME.toNanos() ? quickExits + 1 : 0;
        Thread.sleep(backOff(quickExits).toMillis());
      }
    } catch (InterruptedException e) {
      // Released.
    } finally {
      keeperEnded.complete(null);
    }
  }

  static Duration backOff(int quickExits) {
    Duration doubled = FIRST_BACK_OFF.multipliedBy(1L << Math.min(quickExits, 10));
    return doubled.compareTo(LONGEST_BACK_OFF) < 0 ? doubled : LONGEST_BACK_OFF;
  }

  private void runOnce() {
    String name = server.name();
    try {
      ChildProcess child = adoptOrStart();
      listener.noted(
          name, (child.isAdopted() ? "adopted" : "started") + ", pid " + child.id().pid());
      boolean answered = watch(child);
      if (released) {
        return;
      }
      String end =
          child.exitStatus().isPresent()
              ? "exited with status " + child.exitStatus().getAsInt()
              : "exited";
      listener.noted(name, end);
      if (!answered) {
        startFailed(name + " " + end + " before it was ready." + processes.log(name).excerpt());
      }
    } catch (RuntimeException e) {
      if (!released) {
        String cause = e instanceof ServerException ? e.getMessage() : e.toString();
        listener.noted(name, "cannot start: " + cause);
        startFailed(name + " cannot start: " + cause);
      }
    }
  }

  private ChildProcess adoptOrStart() {
    Launch launch = server.launch();
    Optional<ChildProcess> adopted = processes.adopt(server.name(), launch);
    if (adopted.isPresent()) {
      return adopted.get();
    }
    processes.stop(server.name());
    while (!prerequisites.stream().allMatch(SupervisedServer::isReady)) {
      Waiting.pause(PROBE_INTERVAL);
    }
    server.prepare(processes);
    return processes.start(server.name(), launch);
  }

  /** Returns when the process has ended or is released, and says whether it ever answered. */
  private boolean watch(ChildProcess child) {
    boolean answered = false;
    while (!released && child.isAlive()) {
      if (!answered && server.answers()) {
        answered = true;
        failedStarts = 0;
        failure = null;
        answering = child;
        listener.noted(server.name(), "ready");
      }
      processes.log(server.name()).rotateIfLarge();
      Waiting.pause(answered ? WATCH_INTERVAL : PROBE_INTERVAL);
    }
    return answered;
  }

  private void startFailed(String explanation) {
    if (++failedStarts >= FAILED_STARTS_TO_REPORT) {
      failure = explanation;
      listener.keepsFailing(server.name(), explanation);
    }
  }
}
