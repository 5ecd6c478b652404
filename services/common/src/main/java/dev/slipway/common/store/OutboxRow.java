package dev.slipway.common.store;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** A record that is committed and not yet on its topic. Without a payload it is a tombstone. */
@Entity
@Table(name = "outbox")
class OutboxRow {
  @Id long id;
  String topic;
  String recordKey;
  long sequence;
  byte @Nullable [] payload;
  Instant createdAt;

  OutboxRow() {}

  OutboxRow(long id, String topic, String recordKey, long sequence, byte @Nullable [] payload) {
    this.id = id;
    this.topic = topic;
    this.recordKey = recordKey;
    this.sequence = sequence;
    this.payload = payload;
    this.createdAt = Instant.now();
  }
}
