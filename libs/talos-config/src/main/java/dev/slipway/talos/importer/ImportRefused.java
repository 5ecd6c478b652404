package dev.slipway.talos.importer;

/** Input from which no specs can be made. The message names the cause, and quotes no secret. */
public final class ImportRefused extends RuntimeException {

  ImportRefused(String message) {
    super(message);
  }
}
