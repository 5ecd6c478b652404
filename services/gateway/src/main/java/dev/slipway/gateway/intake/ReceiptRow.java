package dev.slipway.gateway.intake;

import dev.slipway.model.Json;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;

/** The answer that an event got. */
@Entity
@Table(name = "receipt")
class ReceiptRow {
  @Id String id;
  String replyKey;
  String replyType;
  String reply;
  Instant receivedAt;

  ReceiptRow() {}

  ReceiptRow(String id, String replyKey, String replyType, Object reply) {
    this.id = id;
    this.replyKey = replyKey;
    this.replyType = replyType;
    this.reply = Json.text(reply);
    this.receivedAt = Instant.now();
  }
}
