package dev.slipway.common.store;

import dev.slipway.common.kafka.Sender;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/** One service's schema and outbox. Its methods block, so they are for worker threads. */
public final class Store {
  private final String service;
  private final Sessions sessions;
  private final Relay relay;

  Store(String service, Sessions sessions, Sender sender, MeterRegistry meters) {
    this.service = service;
    this.sessions = sessions;
    this.relay = new Relay(service, this, sender, meters);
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
            Transaction transaction = Transaction.begin(service, session);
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
            throw new IllegalStateException(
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

  public void startRelay() {
    relay.start();
  }

  void stopRelay() {
    relay.stop();
  }
}
