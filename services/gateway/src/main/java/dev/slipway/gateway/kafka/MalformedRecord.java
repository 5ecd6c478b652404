package dev.slipway.gateway.kafka;

/** A Kafka record that cannot be read as a request. The message quotes nothing of it. */
final class MalformedRecord extends RuntimeException {
  MalformedRecord(String fault) {
    super(fault, null, false, false);
  }
}
