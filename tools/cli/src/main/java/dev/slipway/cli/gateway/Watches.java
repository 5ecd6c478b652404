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
public final class Watches implements AutoCloseable {
  private static final long FIRST_PAUSE_MILLIS = 100;
  private static final long LONGEST_PAUSE_MILLIS = 2000;
  private static final int BACKLOG = 1000;

  private final Gateway gateway;
  private final BlockingQueue<Signal> signals = new LinkedBlockingQueue<>(BACKLOG);
  private final List<Thread> followers = new ArrayList<>();
  private volatile @Nullable RuntimeException fault;

  public Watches(Gateway gateway, Collection<Route> routes) {
    this.gateway = gateway;
    for (Route route : routes) {
      Thread follower = new Thread(new Follower(route), "watch " + route);
      follower.setDaemon(true);
      followers.add(follower);
    }
    followers.forEach(Thread::start);
  }

  /**
   * What has happened since the last call; nothing if it stays quiet for this long.
   *
   * @throws Refused if the gateway will not serve one of the watches
   */
  public List<Signal> next(Duration patience) throws InterruptedException {
    RuntimeException ended = fault;
    if (ended != null && signals.isEmpty()) {
      throw ended;
    }
    List<Signal> batch = new ArrayList<>();
    Signal first = signals.poll(patience.toMillis(), MILLISECONDS);
    if (first != null) {
      batch.add(first);
      signals.drainTo(batch);
    }
    return batch;
  }

  /** Does not wait: a thread that is reading ends at its stream's next line. */
  @Override
  public void close() {
    followers.forEach(Thread::interrupt);
  }

  private final class Follower implements Runnable {
    private final Route route;
    private final Mirror mirror;
    private boolean outageTold;
    private long pauseMillis = FIRST_PAUSE_MILLIS;

    Follower(Route route) {
      this.route = route;
      this.mirror = new Mirror(route);
    }

    @Override
    public void run() {
      try {
        while (wanted()) {
          String why = followOneConnection();
          if (!outageTold) {
            outageTold = true;
            tell(new Signal.Lost(route, why));
          }
          Thread.sleep(pauseMillis);
          pauseMillis = Math.min(pauseMillis * 2, LONGEST_PAUSE_MILLIS);
          mirror.reconnecting();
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
      } catch (Unavailable e) {
        return String.valueOf(e.getMessage());
      }
    }

    private void take(WatchEvent event) {
      if (event.type() == WatchEvent.Type.SYNCED) {
        outageTold = false;
        pauseMillis = FIRST_PAUSE_MILLIS;
      }
      mirror.take(event).forEach(this::tell);
    }

    private void tell(Signal signal) {
      try {
        signals.put(signal);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }

    private boolean wanted() {
      return !Thread.currentThread().isInterrupted();
    }
  }
}
