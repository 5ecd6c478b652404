package dev.slipway.gateway.intake;

/** A record that is no request at all. The message quotes nothing of it. */
final class Garbage extends RuntimeException {
  Garbage(String fault) {
    super(fault, null, false, false);
  }
}
