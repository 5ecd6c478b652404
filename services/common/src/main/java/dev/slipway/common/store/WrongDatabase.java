package dev.slipway.common.store;

/** The database answers, but this service cannot start on it until a person acts. */
public final class WrongDatabase extends IllegalStateException {
  WrongDatabase(String message) {
    super(message);
  }
}
