package dev.slipway.gateway.intake;

import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** Hands events to the intake as one batch, which a test cannot make Kafka do for certain. */
public final class Batches {
  private Batches() {}

  public static void admit(SpecIntake intake, String topic, List<CloudEvent> events) {
    intake.fromUsers(
        events.stream()
            .map(event -> new ConsumerRecord<>(topic, 0, 0, "", Json.bytes(event)))
            .map(
                record ->
                    new SpecIntake.Arrival(topic, Submissions.read(record, InputLimits.DEFAULT)))
            .toList());
  }
}
