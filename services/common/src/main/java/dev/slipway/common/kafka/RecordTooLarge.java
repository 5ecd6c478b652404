package dev.slipway.common.kafka;

/** Kafka would never take this record, so it must not enter an outbox and hold up the others. */
public final class RecordTooLarge extends RuntimeException {
  public RecordTooLarge(String topic) {
    super("the event for " + topic + " is larger than a Kafka record of 4 MiB");
  }
}
