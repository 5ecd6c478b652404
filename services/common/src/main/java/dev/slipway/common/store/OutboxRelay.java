package dev.slipway.common.store;

import dev.slipway.common.kafka.RecordSender;
import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Moves an outbox's rows to their topics, at least once each. A commit wakes it. */
final class OutboxRelay {
  private static final Logger LOG = Logger.getLogger(OutboxRelay.class);
  private static final int BATCH = 200;
  private static final int MANY = 4;
  private static final Duration SEND_LIMIT = Duration.ofSeconds(9);

  /** Only for rows whose own instance died between its commit and its send. */
  private static final Duration SWEEP = Duration.ofSeconds(5);

  /** While commits keep coming, their records are gathered. Every reader then has fewer batches. */
  private static final Duration LINGER = Duration.ofMillis(40);

  private final String service;
  private final Store store;
  private final RecordSender sender;
  private final Counter sent;
  private final Semaphore wakeUps = new Semaphore(1);
  private volatile @Nullable Instant oldestUnsent;
  private volatile @Nullable Thread thread;

  OutboxRelay(String service, Store store, RecordSender sender, MeterRegistry meters) {
    this.service = service;
    this.store = store;
    this.sender = sender;
    this.sent = ServiceMetric.OUTBOX_SENT.counter(meters, service);
    ServiceMetric.OUTBOX_AGE.gauge(meters, this::ageInSeconds, service);
  }

  void start() {
    thread = Threads.start("relay-" + service, this::run);
  }

  void stop() {
    Threads.stop(thread);
  }

  void wake() {
    wakeUps.release();
  }

  private void run() {
    try {
      while (true) {
        boolean unused = wakeUps.tryAcquire(SWEEP.toMillis(), TimeUnit.MILLISECONDS);
        wakeUps.drainPermits();
        int moved =
            Backoff.SERVERS.persist(
                () -> store.transact(this::sendBatch),
                failure ->
                    LOG.warnf(
                        "The outbox of %s waits: %s", service, ErrorMessages.describe(failure)));
        oldestUnsent = null;
        sent.increment(moved);
        if (moved == BATCH) {
          wake();
        } else if (moved >= MANY && wakeUps.availablePermits() > 0) {
          Threads.pause(LINGER);
        }
      }
    } catch (InterruptedException | RuntimeException stopped) {
      LOG.debugf("The relay of %s has stopped", service);
    }
  }

  // The rows are deleted first and come back if the transaction fails, which it does unless Kafka
  // has them all.
  private int sendBatch(Transaction transaction) {
    List<OutboxRow> rows =
        transaction.sql(
            "with batch as (delete from outbox where id in (select id from outbox order by id limit "
                + BATCH
                + " for update skip locked) returning *) select * from batch order by id",
            OutboxRow.class);
    if (!rows.isEmpty()) {
      oldestUnsent = rows.get(0).createdAt;
      CompletableFuture<?>[] sends =
          rows.stream()
              .map(row -> sender.send(row.topic, row.recordKey, row.sequence, row.payload))
              .toArray(CompletableFuture<?>[]::new);
      Threads.resultOf(CompletableFuture.allOf(sends), SEND_LIMIT, "Kafka");
    }
    return rows.size();
  }

  private double ageInSeconds() {
    Instant oldest = oldestUnsent;
    return oldest == null ? 0 : Duration.between(oldest, Instant.now()).toMillis() / 1000.0;
  }
}
