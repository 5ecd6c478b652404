package dev.slipway.gateway.kafka;

import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.time.Instant;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The reply that an event got. A repeat of the event gets it again, and is not applied. */
@Entity
@Table(name = "receipt")
class ReceiptRow {
  private static final Pattern REPLY_ID = Pattern.compile("([0-9a-f]{64})/\\d+");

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

  /** A reply's id contains its receipt's, so that {@link ReceiptRecovery} can rebuild it. */
  String replyId(long sequence) {
    return id + "/" + sequence;
  }

  /** Empty for a reply of release 0.1.0, whose id is random. */
  static Optional<ReceiptRow> fromReply(CloudEvent reply) {
    Matcher id = REPLY_ID.matcher(String.valueOf(reply.id()));
    String key = reply.subject();
    return id.matches() && key != null && reply.type() != null
        ? Optional.of(new ReceiptRow(id.group(1), key, reply.type(), reply.data()))
        : Optional.empty();
  }
}
