package dev.slipway.reconciler.source.git;

import dev.slipway.process.Limit;
import dev.slipway.process.ReadBudget;
import dev.slipway.process.ReadLimits;
import dev.slipway.process.SharedTask;
import dev.slipway.process.Threads;
import dev.slipway.process.Watchdog;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Queue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the limits of one fetch. A pack goes to disk. All else that a server sends, such as refs
 * and messages, stays in memory and counts toward the limit on refs.
 */
final class FetchMeter implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(FetchMeter.class);

  /** A ref takes this much more memory than its line is long. */
  private static final int REF_OVERHEAD = 100;

  private static final int PACK_HEADER_BYTES = 12;

  /** A call that blocks until the server answers. */
  interface Wait<T> {
    T get() throws IOException;
  }

  private final ReadLimits limits;
  private final long start = System.nanoTime();
  private final Thread fetcher = Thread.currentThread();
  private final Queue<AutoCloseable> connections = new ConcurrentLinkedQueue<>();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
  private final AtomicLong held = new AtomicLong();
  private final ReadBudget.Share memory;
  private final Watchdog watchdog;
  private volatile @Nullable Long waitingSince;
  private final AtomicLong packBytes = new AtomicLong();

  FetchMeter(ReadLimits limits) {
    this.limits = limits;
    this.memory =
        limits.budget(Limit.GIT_REFS_BYTES).open(fetcher, "the server's refs", this::stop);
    this.watchdog = new Watchdog(this::checkDeadlines);
  }

  ReadLimits limits() {
    return limits;
  }

  /**
   * Throws what has stopped the fetch, if anything has. JGit would tell only of a broken stream.
   */
  void check() {
    RuntimeException why = failure.get();
    if (why != null) {
      throw why;
    }
  }

  /** Closes a connection when the fetch ends or is stopped, which unblocks its reads. */
  void closeAtEnd(AutoCloseable connection) {
    connections.add(connection);
    if (failure.get() != null) {
      disconnect();
    }
  }

  <T> T waitFor(Wait<T> answer) throws IOException {
    waitingSince = System.nanoTime();
    try {
      return answer.get();
    } finally {
      waitingSince = null;
    }
  }

  /** What the server sends, once it is decompressed. */
  InputStream received(InputStream in) {
    return new MeteredStream(in) {
      @Override
      int fill(byte[] bytes, int offset, int length) throws IOException {
        int count = waitFor(() -> in.read(bytes, offset, length));
        long cost = Math.max(count, 0);
        for (int i = 0; packBytes.get() == 0 && i < count; i++) {
          cost += bytes[offset + i] == '\n' ? REF_OVERHEAD : 0;
        }
        // Of a pack, what is read ahead counts until the parser has taken it.
        memory.hold(held.addAndGet(cost));
        return count;
      }
    };
  }

  /** The server's stderr, whose silence does not count toward the timeout. */
  InputStream messages(InputStream in) {
    return new MeteredStream(in) {
      @Override
      int fill(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        memory.hold(held.addAndGet(Math.max(count, 0)));
        return count;
      }
    };
  }

  /** The part of what is {@link #received} that is a pack. */
  InputStream pack(InputStream in) {
    ByteBuffer header = ByteBuffer.allocate(PACK_HEADER_BYTES);
    return new MeteredStream(in) {
      @Override
      int fill(byte[] bytes, int offset, int length) throws IOException {
        int count = in.read(bytes, offset, length);
        if (count > 0) {
          held.addAndGet(-count);
          require(Limit.GIT_FETCH_BYTES, packBytes.addAndGet(count), "the fetch");
          header.put(bytes, offset, Math.min(count, header.remaining()));
          if (!header.hasRemaining()) {
            // JGit allocates memory for as many objects as the header announces.
            long objects = Integer.toUnsignedLong(header.getInt(PACK_HEADER_BYTES - Integer.BYTES));
            require(Limit.GIT_FETCH_OBJECTS, objects, "the number of objects");
          }
        }
        return count;
      }
    };
  }

  @Override
  public void close() {
    watchdog.close();
    memory.close();
    disconnect();
  }

  private void require(Limit limit, long amount, String what) {
    if (amount > limits.amount(limit)) {
      stop(limits.passed(limit, what));
    }
  }

  private void checkDeadlines() {
    Long since = waitingSince;
    if (SharedTask.isStopped(fetcher)) {
      stop(new CancellationException("the fetch was stopped"));
    } else if (limits.isOver(Limit.GIT_FETCH_TIME, start)) {
      stop(limits.passed(Limit.GIT_FETCH_TIME, "the fetch"));
    } else if (since != null && limits.isOver(Limit.GIT_SILENCE_TIME, since)) {
      stop(limits.passed(Limit.GIT_SILENCE_TIME, "the server's silence"));
    }
  }

  private void stop(RuntimeException why) {
    if (failure.compareAndSet(null, why)) {
      // Closing may block.
      Threads.start("git-stop", this::disconnect);
    }
  }

  private void disconnect() {
    for (AutoCloseable open = connections.poll(); open != null; open = connections.poll()) {
      try {
        open.close();
      } catch (Exception e) {
        LOG.debugf(e, "A connection to a git server did not close cleanly");
      }
    }
  }

  /** A stream that fails once the fetch is stopped. */
  private abstract class MeteredStream extends InputStream {
    private final InputStream source;

    MeteredStream(InputStream source) {
      this.source = source;
    }

    abstract int fill(byte[] bytes, int offset, int length) throws IOException;

    @Override
    public int read(byte[] bytes, int offset, int length) throws IOException {
      int count = fill(bytes, offset, length);
      if (failure.get() != null) {
        throw new IOException("the fetch was stopped");
      }
      return count;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
