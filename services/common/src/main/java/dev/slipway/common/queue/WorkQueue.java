package dev.slipway.common.queue;

import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Runs each key that is added, one run at a time for a key; whatever arrives during a run becomes
 * one more. Keys are in lanes that take turns and hold only so many threads each, so a lane that
 * hangs delays no other. Half of the threads are kept for the first run of each lane, so that many
 * lanes that hang do not either. Namespaces take turns too, and one holds at most three quarters of
 * the threads that the others leave. A key that waits holds no thread.
 */
public final class WorkQueue<K> implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(WorkQueue.class);
  private static final Duration REST = Duration.ofMillis(80);

  private final BiFunction<K, Set<Trigger>, Requeue> worker;
  private final int threads;
  private final int threadsPerLane;
  private final Backoff backoff;
  private final ExecutorService pool;
  private final ScheduledThreadPoolExecutor timers;
  private final Map<K, Item> items = new HashMap<>();
  private final Map<String, Lane> lanes = new HashMap<>();
  private final Function<K, String> namespaceOf;
  private final Map<String, Integer> busyByNamespace = new HashMap<>();
  private final Turns firstTurns = new Turns();
  private final Turns furtherTurns = new Turns();
  private int busyLanes;
  private int running;
  private int depth;

  private final class Item {
    final K key;
    final Set<Trigger> triggers = EnumSet.noneOf(Trigger.class);
    String lane;
    boolean active;
    int failures;
    @Nullable ScheduledFuture<?> timer;

    Item(K key, String lane) {
      this.key = key;
      this.lane = lane;
    }
  }

  private final class Lane {
    final String name;
    final String namespace;
    final Set<Item> changed = new LinkedHashSet<>();
    final Set<Item> routine = new LinkedHashSet<>();
    boolean routineIsNext;
    int busy;

    Lane(String name, String namespace) {
      this.name = name;
      this.namespace = namespace;
    }

    boolean isEmpty() {
      return changed.isEmpty() && routine.isEmpty();
    }

    /** The two lines take turns, so a change overtakes routine runs and cannot starve them. */
    Item take() {
      boolean takesRoutine = changed.isEmpty() || (routineIsNext && !routine.isEmpty());
      routineIsNext = !takesRoutine;
      Set<Item> line = takesRoutine ? routine : changed;
      Item first = line.iterator().next();
      line.remove(first);
      return first;
    }
  }

  /** Lanes that wait for a thread, by namespace, each in the order of their turns. */
  private final class Turns {
    private final Map<String, Set<Lane>> byNamespace = new LinkedHashMap<>();

    void add(Lane lane) {
      byNamespace.computeIfAbsent(lane.namespace, unused -> new LinkedHashSet<>()).add(lane);
    }

    void remove(Lane lane) {
      Set<Lane> rest = byNamespace.get(lane.namespace);
      if (rest != null && rest.remove(lane) && rest.isEmpty()) {
        byNamespace.remove(lane.namespace);
      }
    }

    @Nullable Lane take() {
      for (Map.Entry<String, Set<Lane>> turn : byNamespace.entrySet()) {
        if (busyByNamespace.getOrDefault(turn.getKey(), 0) < 3 * (threads - running)) {
          Lane lane = turn.getValue().iterator().next();
          remove(lane);
          Optional.ofNullable(byNamespace.remove(lane.namespace))
              .ifPresent(rest -> byNamespace.put(lane.namespace, rest));
          return lane;
        }
      }
      return null;
    }
  }

  /** Each key counts as a namespace of its own. */
  public WorkQueue(
      String name,
      int threads,
      int threadsPerLane,
      Backoff backoff,
      BiFunction<K, Set<Trigger>, Requeue> worker) {
    this(name, threads, threadsPerLane, backoff, worker, String::valueOf);
  }

  public WorkQueue(
      String name,
      int threads,
      int threadsPerLane,
      Backoff backoff,
      BiFunction<K, Set<Trigger>, Requeue> worker,
      Function<K, String> namespaceOf) {
    this.worker = worker;
    this.namespaceOf = namespaceOf;
    this.threads = threads;
    this.threadsPerLane = threadsPerLane;
    this.backoff = backoff;
    this.pool = Executors.newCachedThreadPool(Threads.named(name));
    this.timers = new ScheduledThreadPoolExecutor(1, Threads.named(name + "-timer"));
    timers.setRemoveOnCancelPolicy(true);
  }

  /** Asks for a run as soon as may be, which ends any wait or back-off of the key. */
  public synchronized void add(K key, String lane, Trigger trigger) {
    if (pool.isShutdown()) {
      return;
    }
    Item item = items.computeIfAbsent(key, unused -> new Item(key, lane));
    Lane waitsIn = lanes.get(item.lane);
    if (!trigger.isRoutine() && waitsIn != null && waitsIn.routine.remove(item)) {
      waitsIn.changed.add(item);
    }
    item.lane = lane;
    item.triggers.add(trigger);
    if (trigger == Trigger.SPEC) {
      item.failures = 0;
    }
    if (item.timer != null) {
      item.timer.cancel(false);
      item.timer = null;
    }
    if (!item.active) {
      enqueue(item);
      dispatch();
    }
  }

  /** How many keys wait for a thread. */
  public synchronized int depth() {
    return depth;
  }

  public synchronized int running() {
    return running;
  }

  @Override
  public synchronized void close() {
    timers.shutdownNow();
    pool.shutdownNow();
  }

  private void enqueue(Item item) {
    item.active = true;
    depth++;
    Lane lane =
        lanes.computeIfAbsent(item.lane, name -> new Lane(name, namespaceOf.apply(item.key)));
    (item.triggers.stream().allMatch(Trigger::isRoutine) ? lane.routine : lane.changed).add(item);
    offerTurn(lane);
  }

  private void offerTurn(Lane lane) {
    if (!lane.isEmpty() && lane.busy < threadsPerLane) {
      (lane.busy == 0 ? firstTurns : furtherTurns).add(lane);
    } else if (lane.isEmpty() && lane.busy == 0) {
      lanes.remove(lane.name);
    }
  }

  private void dispatch() {
    while (running < threads) {
      Lane first = firstTurns.take();
      Lane lane =
          first == null && 2 * (running - busyLanes) < threads ? furtherTurns.take() : first;
      if (lane == null) {
        return;
      }
      Item item = lane.take();
      Set<Trigger> triggers = EnumSet.copyOf(item.triggers);
      item.triggers.clear();
      depth--;
      running++;
      busyByNamespace.merge(lane.namespace, 1, Integer::sum);
      if (lane.busy++ == 0) {
        busyLanes++;
      }
      offerTurn(lane);
      pool.execute(() -> run(item, lane, triggers));
    }
  }

  private void run(Item item, Lane lane, Set<Trigger> triggers) {
    Requeue next = new Requeue.Retry();
    try {
      next = worker.apply(item.key, triggers);
    } catch (RuntimeException e) {
      if (!pool.isShutdown()) {
        LOG.warnf(
            "The run of %s failed and will be tried again: %s",
            item.key, ErrorMessages.describe(e));
      }
    } finally {
      finish(item, lane, next);
    }
  }

  private synchronized void finish(Item item, Lane lane, Requeue next) {
    running--;
    busyByNamespace.computeIfPresent(lane.namespace, (unused, held) -> held == 1 ? null : held - 1);
    if (--lane.busy == 0) {
      busyLanes--;
      furtherTurns.remove(lane);
    }
    item.active = false;
    item.failures = next instanceof Requeue.Retry ? item.failures + 1 : 0;
    if (pool.isShutdown()) {
      return;
    }
    offerTurn(lane);
    if (item.triggers.equals(Set.of(Trigger.DEPENDENCY))) {
      rest(item);
    } else if (!item.triggers.isEmpty()) {
      enqueue(item);
    } else if (next instanceof Requeue.After after) {
      schedule(item, after.delay(), Trigger.TIMER);
    } else if (next instanceof Requeue.Retry retry) {
      schedule(item, retry.after(backoff.after(item.failures)), Trigger.RETRY);
    } else {
      items.remove(item.key);
    }
    dispatch();
  }

  /** What reads many others, as a pool does, would otherwise run once for each of their changes. */
  private void rest(Item item) {
    item.active = true;
    var unused = timers.schedule(() -> resume(item), REST.toMillis(), TimeUnit.MILLISECONDS);
  }

  private synchronized void resume(Item item) {
    if (!pool.isShutdown()) {
      enqueue(item);
      dispatch();
    }
  }

  private void schedule(Item item, Duration delay, Trigger trigger) {
    String lane = item.lane;
    item.timer =
        timers.schedule(
            () -> add(item.key, lane, trigger), delay.toMillis(), TimeUnit.MILLISECONDS);
  }
}
