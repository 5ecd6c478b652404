package dev.slipway.common.store;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.function.LongSupplier;

/**
 * Notices that the database has gone back under a running service, and fails every transaction from
 * then on. All that the process remembers may be ahead of the database, so only a new start is
 * safe.
 */
final class RollbackWatch {
  private final long mark;
  private final LongSupplier published;
  private final LongConsumer onRollback;
  private final AtomicLong lastSent = new AtomicLong();
  private final AtomicBoolean wentBack = new AtomicBoolean();
  private volatile long checkedServer;

  /**
   * Watches a schema that has this restore mark now.
   *
   * @param published the sequence of the service's newest record on the topics
   * @param onRollback called once, with the highest sequence that is known to have been sent
   */
  RollbackWatch(long mark, LongSupplier published, LongConsumer onRollback) {
    this.mark = mark;
    this.published = published;
    this.onRollback = onRollback;
  }

  /** To be read before a transaction begins, since others move it on meanwhile. */
  long lastSent() {
    return lastSent.get();
  }

  void check(Transaction transaction, long sentBefore) {
    Transaction.Start start = transaction.start();
    // Another instance may have noticed first, and written enough since to hide the gap.
    boolean marked = start.restoreMark() != mark;
    if ((marked || start.lastSent() < sentBefore || isBehindAfterFailover(transaction))
        && wentBack.compareAndSet(false, true)) {
      onRollback.accept(Math.max(sentBefore, published.getAsLong()));
    }
    if (wentBack.get()) {
      throw new StoreUnavailable(new IllegalStateException("the database has gone back in time"));
    }
    checkedServer = start.serverStartedAt();
    lastSent.accumulateAndGet(start.lastSent(), Math::max);
  }

  /** A failover loses the last commits, which only the topics may know of. */
  private boolean isBehindAfterFailover(Transaction transaction) {
    if (transaction.start().serverStartedAt() == checkedServer) {
      return false;
    }
    long newest = published.getAsLong();
    return newest >= mark && RestoreMark.isBehind(transaction, newest);
  }
}
