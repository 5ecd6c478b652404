package dev.slipway.bench.scale;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Condition;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.jspecify.annotations.Nullable;

/** Sends specs to Kafka as an external system would, and follows the replies and statuses. */
final class SpecPublisher implements AutoCloseable {
  /** A resource at one of its generations. */
  record Version(ResourceKey key, long generation) {}

  private record LastStatus(long generation, boolean ready, String message) {}

  private static final LastStatus NOTHING = new LastStatus(0, false, "it has no status");

  private final KafkaProducer<String, byte[]> producer;
  private final List<TopicTail> tails;
  private final Map<ResourceKey, Long> generations = new HashMap<>();
  private final Map<String, LastStatus> statuses = new ConcurrentHashMap<>();
  private final AtomicLong accepted = new AtomicLong();
  private volatile @Nullable String rejection;
  private long sent;

  SpecPublisher(Map<String, Object> brokers) {
    Map<String, Object> settings = new HashMap<>(brokers);
    settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
    producer = new KafkaProducer<>(settings, new StringSerializer(), new ByteArraySerializer());
    tails =
        List.of(
            new TopicTail(brokers, Topics.DEFAULT.status(), this::onStatus),
            new TopicTail(brokers, Topics.DEFAULT.specReplies(), this::onReply));
  }

  /** Sends a spec, which must differ from the last one of its name. */
  Version apply(ResourceKey key, JsonNode spec) {
    return apply(key, Map.of(), spec);
  }

  Version apply(ResourceKey key, Map<String, String> labels, JsonNode spec) {
    ObjectNode resource = Json.object().put("apiVersion", Kind.API_VERSION).put("kind", key.kind());
    resource
        .putObject("metadata")
        .put("name", key.name())
        .put("namespace", key.namespace())
        .set("labels", Json.tree(labels));
    resource.set("spec", spec);
    request(EventTypes.SPEC_APPLY, key, resource);
    return new Version(key, generations.merge(key, 1L, Long::sum));
  }

  void request(String type, ResourceKey key, Object data) {
    send(
        Topics.DEFAULT.spec(),
        key.toString(),
        Json.bytes(CloudEvent.of("/benchmark", type, key.toString(), ++sent, data)));
  }

  /** Whether its status has had a tombstone, or it never had one. */
  boolean gone(ResourceKey key) {
    return !statuses.containsKey(key.toString());
  }

  void send(String topic, String key, byte[] value) {
    var unused = producer.send(new ProducerRecord<>(topic, key, value));
  }

  long generationOf(ResourceKey key) {
    return generations.getOrDefault(key, 0L);
  }

  boolean allAccepted() {
    return accepted.get() >= sent;
  }

  boolean ready(Version version) {
    LastStatus seen = statuses.getOrDefault(version.key().toString(), NOTHING);
    return seen.ready() && seen.generation() >= version.generation();
  }

  String describe(ResourceKey key) {
    return key + ": " + statuses.getOrDefault(key.toString(), NOTHING).message();
  }

  /** Throws if the gateway has rejected a spec. */
  void check() {
    if (rejection != null) {
      throw new IllegalStateException("A spec was rejected: " + rejection);
    }
  }

  @Override
  public void close() {
    tails.forEach(TopicTail::close);
    producer.close(Duration.ZERO);
  }

  private void onStatus(ConsumerRecord<String, byte[]> record) {
    if (record.value() == null) {
      statuses.remove(record.key());
    } else {
      Status status =
          Json.read(record.value(), CloudEvent.class)
              .dataAs(EventTypes.STATUS, StatusUpdate.class)
              .status();
      statuses.put(
          record.key(),
          new LastStatus(
              status.observedGeneration(),
              status.readyAt(status.observedGeneration()),
              status.condition(Condition.READY).map(Condition::message).orElse(status.phase())));
    }
  }

  private void onReply(ConsumerRecord<String, byte[]> record) {
    CloudEvent reply = Json.read(record.value(), CloudEvent.class);
    if (reply.type().equals(EventTypes.SPEC_ACCEPTED)) {
      accepted.incrementAndGet();
    } else {
      rejection = reply.data().toString();
    }
  }
}
