package dev.slipway.common.store;

/** The database answers, but this service cannot start on it until a person acts. */
public final class WrongDatabase extends IllegalStateException {
  private static final long serialVersionUID = 1L;

  WrongDatabase(String message) {
    super(message);
  }
}
