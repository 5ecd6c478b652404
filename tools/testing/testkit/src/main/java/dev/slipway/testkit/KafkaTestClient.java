package dev.slipway.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Plain Kafka clients, as another system would use them. */
public final class KafkaTestClient implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  private final KafkaProducer<String, String> producer;
  private final KafkaConsumer<String, String> consumer;
  private final Admin admin;

  public KafkaTestClient(String servers) {
    this(Map.of("bootstrap.servers", servers));
  }

  public KafkaTestClient(Map<String, Object> settings) {
    Map<String, Object> impatient = new HashMap<>(settings);
    impatient.put("fetch.max.wait.ms", 20);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    consumer = new KafkaConsumer<>(impatient, new StringDeserializer(), new StringDeserializer());
    admin = Admin.create(settings);
  }

  /** Headers are given as name, value, name, value. */
  public RecordMetadata send(
      String topic, @Nullable String key, @Nullable String value, String... headers) {
    var record = new ProducerRecord<>(topic, key, value);
    for (int i = 0; i < headers.length; i += 2) {
      record.headers().add(headers[i], headers[i + 1].getBytes(UTF_8));
    }
    return answer(producer.send(record));
  }

  /** All that is on a topic now. */
  public synchronized List<ConsumerRecord<String, String>> records(String topic) {
    List<TopicPartition> partitions = partitions(topic);
    consumer.assign(partitions);
    consumer.seekToBeginning(partitions);
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    List<ConsumerRecord<String, String>> records = new ArrayList<>();
    while (partitions.stream()
        .anyMatch(
            partition -> consumer.position(partition) < requireNonNull(ends.get(partition)))) {
      consumer.poll(Duration.ofMillis(50)).forEach(records::add);
    }
    return records;
  }

  public List<JsonNode> events(String topic, Predicate<JsonNode> wanted) {
    return records(topic).stream()
        .filter(record -> record.value() != null && record.value().startsWith("{\"specversion"))
        .map(record -> Json.read(record.value(), JsonNode.class))
        .filter(wanted)
        .toList();
  }

  public JsonNode awaitEvent(String topic, Predicate<JsonNode> wanted) {
    return await()
        .atMost(PATIENCE)
        .until(() -> events(topic, wanted), found -> !found.isEmpty())
        .get(0);
  }

  /** The record that compaction would keep for a key. */
  public Optional<ConsumerRecord<String, String>> last(String topic, Object key) {
    return records(topic).stream()
        .filter(record -> key.toString().equals(record.key()))
        .reduce((earlier, later) -> later);
  }

  public void deleteTopic(String topic) {
    answer(admin.deleteTopics(List.of(topic)).all());
  }

  /** Kafka deletes records only from a topic whose policy allows it. */
  public void deleteRecords(String topic) {
    var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    var policy = new ConfigEntry("cleanup.policy", "compact,delete");
    var change = new AlterConfigOp(policy, AlterConfigOp.OpType.SET);
    answer(admin.incrementalAlterConfigs(Map.of(resource, List.of(change))).all());
    var all =
        partitions(topic).stream()
            .collect(toMap(partition -> partition, partition -> RecordsToDelete.beforeOffset(-1)));
    await()
        .atMost(PATIENCE)
        .ignoreExceptions()
        .until(() -> admin.deleteRecords(all).all().get() == null);
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    consumer.close();
    admin.close(Duration.ZERO);
  }

  private static <T> T answer(Future<T> call) {
    try {
      return call.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private synchronized List<TopicPartition> partitions(String topic) {
    return consumer.partitionsFor(topic).stream()
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .toList();
  }
}
