package dev.slipway.common.store;

/** The database failed. Whether the transaction committed is not known. */
public final class StoreUnavailable extends RuntimeException {
  StoreUnavailable(RuntimeException cause) {
    super("the database failed", cause);
  }
}
