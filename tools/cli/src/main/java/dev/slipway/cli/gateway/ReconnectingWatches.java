package dev.slipway.cli.gateway;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.slipway.model.event.WatchEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/** Follows watch streams, each on a thread of its own, and reconnects them until it is closed. */
public final class ReconnectingWatches implements AutoCloseable {
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2000;
  private static final int BACKLOG = 1000;

  private final GatewayClient gateway;
  private final BlockingQueue<WatchUpdate> updates = new LinkedBlockingQueue<>(BACKLOG);
  private final List<Thread> threads = new ArrayList<>();
  private volatile @Nullable RuntimeException fault;

  public ReconnectingWatches(GatewayClient gateway, Collection<ApiPath> routes) {
    this.gateway = gateway;
    for (ApiPath route : routes) {
      Thread thread = new Thread(new WatchLoop(route), "watch " + route);
      thread.setDaemon(true);
      threads.add(thread);
    }
    threads.forEach(Thread::start);
  }

  /**
   * What has happened since the last call; empty if nothing happens within the timeout.
   *
   * @throws RequestRefused if the gateway will not serve one of the watches
   */
  public List<WatchUpdate> next(Duration timeout) throws InterruptedException {
    RuntimeException ended = fault;
    if (ended != null && updates.isEmpty()) {
      throw ended;
    }
    List<WatchUpdate> batch = new ArrayList<>();
    WatchUpdate first = updates.poll(timeout.toMillis(), MILLISECONDS);
    if (first != null) {
      batch.add(first);
      updates.drainTo(batch);
    }
    return batch;
  }

  /** Does not wait: a thread that is reading ends at its stream's next line. */
  @Override
  public void close() {
    threads.forEach(Thread::interrupt);
  }

  private final class WatchLoop implements Runnable {
    private final ApiPath route;
    private final WatchStateCache cache;
    private boolean outageReported;
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    WatchLoop(ApiPath route) {
      this.route = route;
      this.cache = new WatchStateCache(route);
    }

    @Override
    public void run() {
      try {
        while (wanted()) {
          String why = followOneConnection();
          if (!outageReported) {
            outageReported = true;
            emit(new WatchUpdate.Lost(route, why));
          }
          Thread.sleep(pauseMillis);
          pauseMillis = Math.min(pauseMillis * 2, LONGEST_PAUSE_MILLIS);
          cache.reconnecting();
        }
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (RuntimeException e) {
        fault = e;
      }
    }

    private String followOneConnection() {
      try {
        gateway.stream(route, this::wanted, this::take);
        return "the gateway ended the watch";
      } catch (GatewayUnavailable e) {
        return String.valueOf(e.getMessage());
      }
    }

    private void take(WatchEvent event) {
      if (event.type() == WatchEvent.Type.SYNCED) {
        outageReported = false;
        pauseMillis = FIRST_PAUSE_MILLIS;
      }
      cache.take(event).forEach(this::emit);
    }

    private void emit(WatchUpdate update) {
      try {
        updates.put(update);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private boolean wanted() {
      return !Thread.currentThread().isInterrupted();
    }
  }
}
