package dev.slipway.common.kafka;

import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.DeadLetter;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jboss.logging.Logger;

/** Reports records that could not be read. */
@Singleton
public class DeadLetters {
  private static final Logger LOG = Logger.getLogger(DeadLetters.class);

  private final RecordSender sender;
  private final Topics topics;
  private final MeterRegistry meters;

  DeadLetters(RecordSender sender, KafkaClients kafka, MeterRegistry meters) {
    this.sender = sender;
    this.topics = kafka.topics();
    this.meters = meters;
  }

  /** Completes when the report is on the topic. The fault must not quote the record. */
  public CompletableFuture<Void> report(
      String source, ConsumerRecord<?, byte[]> record, String fault) {
    byte[] value = record.value() == null ? new byte[0] : record.value();
    DeadLetter letter =
        new DeadLetter(
            record.topic(), record.partition(), record.offset(), Digests.sha256(value), fault);
    String position = position(record);
    LOG.warnf("Could not read %s: %s", position, fault);
    ServiceMetric.DEAD_LETTERS.counter(meters, record.topic()).increment();
    CloudEvent event =
        CloudEvent.of(source, EventTypes.DEAD_LETTER, position, record.offset(), letter);
    return sender.send(topics.deadLetter(), position, record.offset(), Json.bytes(event));
  }

  /** A record's topic, partition and offset. */
  public static String position(ConsumerRecord<?, ?> record) {
    return record.topic() + "/" + record.partition() + "/" + record.offset();
  }
}
