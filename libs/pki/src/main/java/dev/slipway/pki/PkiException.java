package dev.slipway.pki;

/** A key or certificate that cannot be read, made or used. The message never holds key material. */
public final class PkiException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  PkiException(String message) {
    super(message);
  }

  PkiException(String message, Throwable cause) {
    super(message, cause);
  }
}
