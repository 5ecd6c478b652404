package dev.slipway.model.event;

/**
 * Where a record that could not be read lies, and what is wrong with it. Its value may be a secret,
 * so only the hash is here.
 */
public record DeadLetter(String topic, int partition, long offset, String sha256, String fault) {}
