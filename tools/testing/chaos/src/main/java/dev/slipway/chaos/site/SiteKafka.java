package dev.slipway.chaos.site;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Plain Kafka clients, new for each call so that none remembers a topic that was deleted. A call
 * gives up within seconds.
 */
public final class SiteKafka {
  private static final int TIMEOUT_MILLIS = 5_000;

  private final Map<String, Object> settings;

  SiteKafka(Map<String, Object> login) {
    settings = new HashMap<>(login);
    settings.put("request.timeout.ms", TIMEOUT_MILLIS);
    settings.put("default.api.timeout.ms", TIMEOUT_MILLIS);
    settings.put("max.block.ms", TIMEOUT_MILLIS);
    settings.put("delivery.timeout.ms", 2 * TIMEOUT_MILLIS);
    settings.put("fetch.max.wait.ms", 20);
  }

  public void send(List<TopicRecord> records) {
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      records.stream()
          .map(record -> producer.send(outgoing(record)))
          .toList()
          .forEach(SiteKafka::answer);
    }
  }

  /** All that is on these topics now, in order for each key. */
  public List<TopicRecord> read(List<String> topics) {
    var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
    try {
      List<TopicPartition> partitions = partitionsOf(topics);
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      Instant deadline = Instant.now().plusMillis(4L * TIMEOUT_MILLIS);
      List<TopicRecord> records = new ArrayList<>();
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        if (Instant.now().isAfter(deadline)) {
          throw new IllegalStateException("the end of " + topics + " was not reached");
        }
        consumer.poll(Duration.ofMillis(50)).forEach(record -> records.add(incoming(record)));
      }
      return records;
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  public void deleteTopics(List<String> topics) {
    try (Admin admin = Admin.create(settings)) {
      answer(admin.deleteTopics(topics).all());
    }
  }

  public void deleteRecords(List<String> topics) {
    // Kafka deletes records only from a topic whose policy allows it.
    var policy =
        new AlterConfigOp(new ConfigEntry("cleanup.policy", "delete"), AlterConfigOp.OpType.APPEND);
    try (Admin admin = Admin.create(settings)) {
      for (String topic : topics) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        answer(admin.incrementalAlterConfigs(Map.of(resource, List.of(policy))).all());
      }
      answer(
          admin
              .deleteRecords(
                  partitionsOf(topics).stream()
                      .collect(toMap(each -> each, each -> RecordsToDelete.beforeOffset(-1))))
              .all());
    }
  }

  private List<TopicPartition> partitionsOf(List<String> topics) {
    try (Admin admin = Admin.create(settings)) {
      return answer(admin.describeTopics(topics).allTopicNames()).values().stream()
          .flatMap(
              topic ->
                  topic.partitions().stream()
                      .map(part -> new TopicPartition(topic.name(), part.partition())))
          .toList();
    }
  }

  private static ProducerRecord<String, String> outgoing(TopicRecord record) {
    var outgoing = new ProducerRecord<>(record.topic(), record.key(), record.value());
    record.headers().forEach((name, value) -> outgoing.headers().add(name, value.getBytes(UTF_8)));
    return outgoing;
  }

  private static TopicRecord incoming(ConsumerRecord<String, String> record) {
    Map<String, String> headers = new HashMap<>();
    record
        .headers()
        .forEach(header -> headers.put(header.key(), new String(header.value(), UTF_8)));
    return new TopicRecord(
        record.topic(), requireNonNullElse(record.key(), ""), headers, record.value());
  }

  private static <T> T answer(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException e) {
      throw new IllegalStateException("Kafka failed: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
