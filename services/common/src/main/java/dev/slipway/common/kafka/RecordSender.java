package dev.slipway.common.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.event.CloudEvent;
import io.smallrye.reactive.messaging.MutinyEmitter;
import io.smallrye.reactive.messaging.kafka.Record;
import io.smallrye.reactive.messaging.kafka.api.OutgoingKafkaRecordMetadata;
import jakarta.inject.Singleton;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.eclipse.microprofile.reactive.messaging.Channel;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.eclipse.microprofile.reactive.messaging.OnOverflow;
import org.jspecify.annotations.Nullable;

/**
 * Sends records in the order given. Only the relay, dead letters and questions use it; all else
 * goes through an outbox.
 */
@Singleton
public class RecordSender {
  /** A tombstone has no value to carry its sequence, so every record has it in this header too. */
  public static final String SEQUENCE_HEADER = "slipway-sequence";

  private final MutinyEmitter<Record<String, byte[]>> emitter;

  // Callers wait for their records, which bounds the buffer.
  RecordSender(
      @Channel("events") @OnOverflow(OnOverflow.Strategy.UNBOUNDED_BUFFER)
          MutinyEmitter<Record<String, byte[]>> emitter) {
    this.emitter = emitter;
  }

  /** Completes when the broker has the record. A null value is a tombstone. */
  public CompletableFuture<Void> send(
      String topic, String key, long sequence, byte @Nullable [] value) {
    RecordHeaders headers = new RecordHeaders();
    headers.add(SEQUENCE_HEADER, Long.toString(sequence).getBytes(UTF_8));
    if (value != null) {
      headers.add("content-type", CloudEvent.CONTENT_TYPE.getBytes(UTF_8));
    }
    OutgoingKafkaRecordMetadata<String> address =
        OutgoingKafkaRecordMetadata.<String>builder()
            .withTopic(topic)
            .withKey(key)
            .withHeaders(headers)
            .build();
    return emitter
        .sendMessage(Message.of(Record.of(key, value)).addMetadata(address))
        .subscribeAsCompletionStage();
  }
}
