import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Publishes a file of specs, prints the reply, and follows each resource to Ready. It needs
 * kafka-clients and jackson-databind on the class path, and what {@code slipway env} prints:
 * SLIPWAY_KAFKA, SLIPWAY_KAFKA_CONFIG and, to read statuses, SLIPWAY_KAFKA_READER_CONFIG.
 */
public class Publish {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String TOPIC =
      System.getenv().getOrDefault("SLIPWAY_SPEC_TOPIC", "slipway.spec");

  public static void main(String[] args) throws Exception {
    Properties publisher = settings("SLIPWAY_KAFKA_CONFIG");
    Properties reader = settings("SLIPWAY_KAFKA_CONFIG", "SLIPWAY_KAFKA_READER_CONFIG");

    // 1. Publish. An event that is sent again with the same source and id is applied only once.
    String id = UUID.randomUUID().toString();
    ObjectNode event =
        JSON.createObjectNode()
            .put("specversion", "1.0")
            .put("type", "dev.slipway.spec.apply.v1")
            .put("source", "/java")
            .put("id", id)
            .put("datacontenttype", "application/yaml")
            .put("data", Files.readString(Path.of(args[0])));
    try (var producer =
        new KafkaProducer<>(publisher, new StringSerializer(), new StringSerializer())) {
      producer.send(new ProducerRecord<>(TOPIC, args[0], event.toString())).get();
    }

    // 2. Get the reply.
    JsonNode reply =
        await(
            publisher,
            "slipway.spec-replies",
            each -> each.path("correlationid").asText().equals(id));
    if (!reply.path("type").asText().equals("dev.slipway.spec.accepted.v1")) {
      System.err.println("refused: " + reply.at("/data/detail").asText());
      System.exit(1);
    }
    JsonNode items = reply.at("/data/items");
    items.forEach(item -> System.out.println(name(item) + " " + item.path("action").asText()));

    // 3. Follow each resource until it is Ready for the generation that was stored.
    for (JsonNode item : items) {
      await(reader, "slipway.status", each -> isReady(each.path("data"), item));
      System.out.println(name(item) + " is Ready");
    }
  }

  /** A client's settings, from the files that these variables name. A later file wins. */
  private static Properties settings(String... variables) throws IOException {
    Properties settings = new Properties();
    for (String variable : variables) {
      if (System.getenv(variable) != null) {
        try (var file = Files.newBufferedReader(Path.of(System.getenv(variable)))) {
          settings.load(file);
        }
      }
    }
    settings.put("bootstrap.servers", System.getenv("SLIPWAY_KAFKA"));
    return settings;
  }

  private static boolean isReady(JsonNode update, JsonNode item) {
    if (update.path("uid").equals(item.path("uid"))
        && update.at("/status/observedGeneration").equals(item.path("generation"))) {
      for (JsonNode condition : update.at("/status/conditions")) {
        if (condition.path("type").asText().equals("Ready")) {
          return condition.path("status").asText().equals("True");
        }
      }
    }
    return false;
  }

  /** The first event of a topic that passes a test. It reads without a consumer group. */
  private static JsonNode await(Properties settings, String topic, Predicate<JsonNode> test)
      throws TimeoutException {
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Instant deadline = Instant.now().plus(Duration.ofMinutes(30));
      while (Instant.now().isBefore(deadline)) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          JsonNode event = parse(record.value());
          if (test.test(event)) {
            return event;
          }
        }
      }
      throw new TimeoutException("nothing came on " + topic);
    }
  }

  /** A tombstone, or a record that is not JSON, passes no test. */
  private static JsonNode parse(String value) {
    try {
      return value == null ? JSON.missingNode() : JSON.readTree(value);
    } catch (IOException notJson) {
      return JSON.missingNode();
    }
  }

  private static String name(JsonNode item) {
    return item.path("kind").asText() + " " + item.path("name").asText();
  }
}
