package dev.slipway.gateway.kafka;

import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Admits events as one batch, which a test cannot make Kafka do for certain. */
public final class Batches {
  private Batches() {}

  public static void admit(KafkaAdmission admission, String topic, List<CloudEvent> events) {
    admission.fromUsers(
        events.stream()
            .map(event -> new ConsumerRecord<>(topic, 0, 0, "", Json.bytes(event)))
            .map(
                record ->
                    new KafkaAdmission.Arrival(
                        topic, SubmissionParser.read(record, InputLimits.DEFAULT)))
            .toList());
  }
}
