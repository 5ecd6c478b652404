package dev.slipway.process;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Limits the memory of reads in progress: each to its limit, and all together to twice that.
 * Otherwise ten endless replies would hold ten times the limit. When the total is exceeded, the
 * owner that holds the most loses its largest read, so that others' small reads go on.
 */
public final class ReadBudget {
  private final ReadLimits limits;
  private final Limit limit;
  private final Set<Share> shares = new HashSet<>();
  private long total;

  ReadBudget(ReadLimits limits, Limit limit) {
    this.limits = limits;
    this.limit = limit;
  }

  /**
   * Begins a read.
   *
   * @param what the subject of a message
   * @param stop ends the read; it is called at most once, from any thread
   */
  public synchronized Share open(Object owner, String what, Consumer<LimitPassed> stop) {
    Share share = new Share(owner, what, stop);
    shares.add(share);
    return share;
  }

  /** What one read holds. */
  public final class Share implements AutoCloseable {
    private final Object owner;
    private final String what;
    private final Consumer<LimitPassed> stop;
    private long bytes;

    private Share(Object owner, String what, Consumer<LimitPassed> stop) {
      this.owner = owner;
      this.what = what;
      this.stop = stop;
    }

    /** Notes how much it holds now, which may stop it or another. */
    public void hold(long now) {
      Map<Share, LimitPassed> stopped = new HashMap<>();
      synchronized (ReadBudget.this) {
        if (!shares.contains(this)) {
          return;
        }
        total += now - bytes;
        bytes = now;
        if (now > limits.amount(limit)) {
          close();
          stopped.put(this, limits.passed(limit, what));
        }
        while (total > 2 * limits.amount(limit)) {
          Share largest = largestShareOfLargestOwner();
          largest.close();
          String message =
              largest.what
                  + " and others under way together passed twice "
                  + limits.describe(limit);
          stopped.put(largest, new LimitPassed(limit, message));
        }
      }
      stopped.forEach((share, why) -> share.stop.accept(why));
    }

    @Override
    public void close() {
      synchronized (ReadBudget.this) {
        if (shares.remove(this)) {
          total -= bytes;
        }
      }
    }
  }

  private Share largestShareOfLargestOwner() {
    Map<Object, Long> held = new HashMap<>();
    shares.forEach(share -> held.merge(share.owner, share.bytes, Long::sum));
    return Collections.max(
        shares,
        Comparator.comparingLong((Share share) -> held.getOrDefault(share.owner, 0L))
            .thenComparingLong(share -> share.bytes));
  }
}
