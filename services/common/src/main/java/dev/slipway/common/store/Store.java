package dev.slipway.common.store;

import dev.slipway.common.kafka.RecordSender;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** One service's schema and outbox. Its methods block, so they are for worker threads. */
public final class Store {
  private static final Logger LOG = Logger.getLogger(Store.class);

  private final String service;
  private final BlockingSessions sessions;
  private final OutboxRelay relay;
  private volatile @Nullable RollbackWatch watch;

  Store(String service, BlockingSessions sessions, RecordSender sender, MeterRegistry meters) {
    this.service = service;
    this.sessions = sessions;
    this.relay = new OutboxRelay(service, this, sender, meters);
  }

  /** The {@code source} of a service's events. */
  public static String sourceOf(String service) {
    return "/slipway/" + service;
  }

  /** Runs the work in one transaction. What it publishes is sent if, and only if, that commits. */
  public <T> T transact(Function<Transaction, T> work) {
    AtomicBoolean published = new AtomicBoolean();
    try {
      return sessions.inTransaction(
          session -> {
            RollbackWatch watching = watch;
            long sentBefore = watching == null ? 0 : watching.lastSent();
            Transaction transaction = Transaction.begin(service, session);
            if (watching != null) {
              watching.check(transaction, sentBefore);
            }
            T result = work.apply(transaction);
            published.set(transaction.flush());
            return result;
          });
    } finally {
      if (published.get()) {
        relay.wake();
      }
    }
  }

  public void write(Consumer<Transaction> work) {
    transact(
        transaction -> {
          work.accept(transaction);
          return true;
        });
  }

  /**
   * The random id of this schema, made at its first start. A new schema beside topics that the
   * service has written means that its memory is lost, and acting without it could do harm.
   */
  public String claimInstallation(boolean hasPublished) {
    return transact(
        transaction -> {
          transaction.lock("installation");
          List<String> known = transaction.sql("select id from installation", String.class);
          if (!known.isEmpty()) {
            return known.get(0);
          }
          if (hasPublished) {
            throw new WrongDatabase(
                "the schema "
                    + service
                    + " is empty, but the topics hold its records; restore the database, or check that it is the right one");
          }
          return transaction
              .sql(
                  "insert into installation values (?1) returning id",
                  String.class,
                  UUID.randomUUID().toString())
              .get(0);
        });
  }

  /** Treats the database as restored if this schema is behind the service's newest record. */
  public void noticeRollback(long lastPublished) {
    // Not through transact, which refuses once the watch has seen the database go back.
    if (sessions.inTransaction(
        session ->
            RestoreMark.markIfBehind(
                Transaction.begin(service, session), service, lastPublished))) {
      LOG.warnf(
          "The database of %s is older than its records on the topics, and is taken as restored",
          service);
    }
  }

  /**
   * Goes on from the last restore. If the database goes back after this, or gets another mark, no
   * transaction runs any more and {@code stop} is called.
   */
  public void watchForRollback(LongSupplier lastPublished, Runnable stop) {
    long mark =
        transact(
            transaction -> {
              RestoreMark.numberFromTheMark(transaction);
              return transaction.start().restoreMark();
            });
    watch =
        new RollbackWatch(
            mark,
            lastPublished,
            sent -> {
              LOG.errorf(
                  "The database of %s has gone back in time. This process stops, and takes it as restored at its next start",
                  service);
              try {
                // Now, since the topics may be gone by the next start.
                noticeRollback(sent);
              } finally {
                stop.run();
              }
            });
  }

  public void startRelay() {
    relay.start();
  }

  void stopRelay() {
    relay.stop();
  }
}
