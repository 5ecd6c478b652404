package dev.slipway.common.table;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kafka.DeadLetters;
import dev.slipway.common.kafka.EventLag;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Reads both compacted topics from their start into the cache, and notices when a topic loses
 * records.
 */
@Singleton
public class TopicFollower {
  private static final Logger LOG = Logger.getLogger(TopicFollower.class);
  private static final Duration AUDIT_INTERVAL = Duration.ofSeconds(5);
  private static final Duration POLL = Duration.ofMillis(100);

  private final KafkaClients kafka;
  private final ResourceCache cache;
  private final DeadLetters deadLetters;
  private final EventLag lag;
  private final Queue<CompletableFuture<Boolean>> waiting = new ConcurrentLinkedQueue<>();
  private final Map<String, Uuid> topicIds = new HashMap<>();
  private final Map<TopicPartition, Long> starts = new HashMap<>();
  private volatile @Nullable String trouble;
  private volatile @Nullable Thread thread;

  TopicFollower(KafkaClients kafka, ResourceCache cache, DeadLetters deadLetters, EventLag lag) {
    this.kafka = kafka;
    this.cache = cache;
    this.deadLetters = deadLetters;
    this.lag = lag;
  }

  public void start(Set<String> kinds, Set<String> awaited) {
    RecordReader reader = new RecordReader(cache, kafka.topics(), deadLetters, lag, kinds, awaited);
    thread = Threads.start("tables", () -> run(reader));
  }

  public void stop() {
    Threads.stop(thread);
  }

  /** Returns once the cache holds all that is on the topics now. */
  public void awaitCaughtUp(Duration patience) {
    CompletableFuture<Boolean> caughtUp = new CompletableFuture<>();
    waiting.add(caughtUp);
    Threads.resultOf(caughtUp, patience, "Kafka");
  }

  public Optional<String> trouble() {
    return Optional.ofNullable(trouble);
  }

  private void run(RecordReader reader) {
    try {
      Admin admin = Backoff.SERVERS.persist(kafka::admin, this::note);
      KafkaConsumer<String, byte[]> consumer =
          Backoff.SERVERS.persist(
              () -> kafka.consumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 250)),
              this::note);
      try {
        Backoff.SERVERS.retry(() -> follow(admin, consumer, reader), this::note);
      } finally {
        KafkaClients.close(consumer, Duration.ZERO);
        admin.close(Duration.ZERO);
      }
    } catch (RuntimeException stopped) {
      LOG.debug("The tables are no longer followed");
    }
  }

  private void follow(Admin admin, KafkaConsumer<String, byte[]> consumer, RecordReader reader) {
    while (!Threads.stopping()) {
      audit(admin, consumer, reader);
      trouble = null;
      Instant expired = Instant.now().minus(KafkaClients.TOMBSTONES_KEPT);
      cache.desired().forgetTombstonesBefore(expired);
      cache.statuses().forgetTombstonesBefore(expired);
      long nextAudit = System.nanoTime() + AUDIT_INTERVAL.toNanos();
      while (System.nanoTime() < nextAudit) {
        if (!waiting.isEmpty()) {
          catchUp(consumer, reader);
        }
        consumer.poll(POLL).forEach(reader::accept);
      }
    }
  }

  private void catchUp(KafkaConsumer<String, byte[]> consumer, RecordReader reader) {
    int asked = waiting.size();
    Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
    long nextAudit = System.nanoTime() + AUDIT_INTERVAL.toNanos();
    while (ends.entrySet().stream()
        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
      // The ends may be those of a topic that is gone, which only an audit finds out.
      if (System.nanoTime() > nextAudit) {
        return;
      }
      consumer.poll(POLL).forEach(reader::accept);
    }
    for (int i = 0; i < asked; i++) {
      waiting.remove().complete(true);
    }
  }

  /**
   * Compaction never moves a partition's start past a live record, so such a start means that the
   * topic was emptied.
   */
  private void audit(Admin admin, KafkaConsumer<String, byte[]> consumer, RecordReader reader) {
    Map<String, TopicDescription> described = kafka.ensureTopics(admin);
    List<String> followed = List.of(kafka.topics().desiredState(), kafka.topics().status());
    Map<TopicPartition, OffsetSpec> partitions = new HashMap<>();
    for (String topic : followed) {
      requireNonNull(described.get(topic))
          .partitions()
          .forEach(
              part ->
                  partitions.put(
                      new TopicPartition(topic, part.partition()), OffsetSpec.earliest()));
    }
    if (!consumer.assignment().equals(partitions.keySet())) {
      consumer.assign(partitions.keySet());
    }
    Map<TopicPartition, Long> before = Map.copyOf(starts);
    KafkaClients.answer(admin.listOffsets(partitions).all())
        .forEach((partition, start) -> starts.put(partition, start.offset()));
    for (String topic : followed) {
      Uuid id = requireNonNull(described.get(topic)).topicId();
      Uuid earlierId = topicIds.put(topic, id);
      if (earlierId != null && !earlierId.equals(id)) {
        LOG.warnf("The topic %s was made anew; its writers fill it again", topic);
        consumer.unsubscribe();
        consumer.assign(partitions.keySet());
        reader.lostBelow(topic, partition -> Long.MAX_VALUE);
      } else if (!starts.equals(before)) {
        reader.lostBelow(
            topic, partition -> starts.getOrDefault(new TopicPartition(topic, partition), 0L));
      }
    }
  }

  private void note(RuntimeException failure) {
    if (trouble == null) {
      LOG.warnf("Waiting for Kafka: %s", ErrorMessages.describe(failure));
    }
    trouble = "waiting for Kafka: " + ErrorMessages.describe(failure);
  }
}
