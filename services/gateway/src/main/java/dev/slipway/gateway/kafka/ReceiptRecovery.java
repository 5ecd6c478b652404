package dev.slipway.gateway.kafka;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.store.Store;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/**
 * Rebuilds the receipts that a restore has lost, from the replies topic. Without them, a repeated
 * event would be applied again and overwrite later changes.
 */
@Singleton
public class ReceiptRecovery {
  private static final String NEWEST = "from ReceiptRow order by receivedAt desc limit 1";
  private static final String INSERT =
      "insert into receipt values (?1, ?2, ?3, ?4, now()) on conflict do nothing returning id";
  private static final Duration CLOCK_SKEW = Duration.ofMinutes(1);
  private static final Duration POLL_TIMEOUT = Duration.ofSeconds(10);

  private final KafkaClients kafka;

  ReceiptRecovery(KafkaClients kafka) {
    this.kafka = kafka;
  }

  /** Does nothing unless this is the first start after a restore. */
  public void recover(Store store) {
    if (store.transact(RestoreMark::isSettled)) {
      return;
    }
    List<ReceiptRow> newest =
        store.transact(transaction -> transaction.query(NEWEST, ReceiptRow.class));
    List<ReceiptRow> lost =
        answeredSince(
            newest.isEmpty() ? Instant.EPOCH : newest.get(0).receivedAt.minus(CLOCK_SKEW));
    store.write(
        transaction -> {
          for (ReceiptRow row : lost) {
            transaction.sql(INSERT, String.class, row.id, row.replyKey, row.replyType, row.reply);
          }
        });
  }

  private List<ReceiptRow> answeredSince(Instant time) {
    String topic = kafka.topics().specReplies();
    Map<String, ReceiptRow> receipts = new LinkedHashMap<>();
    KafkaConsumer<String, byte[]> consumer = kafka.consumer(Map.of());
    try {
      Map<TopicPartition, Long> times = new HashMap<>();
      consumer
          .partitionsFor(topic)
          .forEach(
              part -> times.put(new TopicPartition(topic, part.partition()), time.toEpochMilli()));
      consumer.assign(times.keySet());
      Map<TopicPartition, Long> ends = consumer.endOffsets(times.keySet());
      var starts = consumer.offsetsForTimes(times);
      ends.forEach(
          (partition, end) -> {
            var start = starts.get(partition);
            consumer.seek(partition, start == null ? end : start.offset());
          });
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        var records = consumer.poll(POLL_TIMEOUT);
        if (records.isEmpty()) {
          throw new IllegalStateException("the end of " + topic + " was not reached");
        }
        records.forEach(
            record -> receiptIn(record).ifPresent(found -> receipts.putIfAbsent(found.id, found)));
      }
    } finally {
      KafkaClients.close(consumer, Duration.ofSeconds(1));
    }
    return List.copyOf(receipts.values());
  }

  private static Optional<ReceiptRow> receiptIn(ConsumerRecord<String, byte[]> record) {
    try {
      return Optional.ofNullable(record.value())
          .map(value -> Json.read(value, CloudEvent.class))
          .flatMap(ReceiptRow::fromReply);
    } catch (IllegalArgumentException malformed) {
      return Optional.empty();
    }
  }
}
