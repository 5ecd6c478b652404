package dev.slipway.bench.scale;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Reads a topic from its start on its own thread, and passes each record on. */
final class TopicTail implements AutoCloseable {
  private final Thread thread;

  TopicTail(
      Map<String, Object> brokers, String topic, Consumer<ConsumerRecord<String, byte[]>> reader) {
    thread = Threads.start("tail-" + topic, () -> follow(brokers, topic, reader));
  }

  @Override
  public void close() {
    Threads.stop(thread);
  }

  private static void follow(
      Map<String, Object> brokers, String topic, Consumer<ConsumerRecord<String, byte[]>> reader) {
    Map<String, Object> settings = new HashMap<>(brokers);
    settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    KafkaConsumer<String, byte[]> consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new ByteArrayDeserializer());
    try {
      while (!Threads.stopping()) {
        // A topic that has just been made may not be known yet.
        if (consumer.assignment().isEmpty()) {
          consumer.assign(
              consumer.partitionsFor(topic).stream()
                  .map(part -> new TopicPartition(topic, part.partition()))
                  .toList());
        } else {
          consumer.poll(Duration.ofSeconds(1)).forEach(reader);
        }
      }
    } catch (InterruptException closed) {
      Thread.currentThread().interrupt();
    } finally {
      KafkaClients.close(consumer, Duration.ZERO);
    }
  }
}
