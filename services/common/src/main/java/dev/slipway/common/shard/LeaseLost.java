package dev.slipway.common.shard;

/** This instance no longer owns the shard. Controllers let it pass: the chassis drops the run. */
public final class LeaseLost extends RuntimeException {
  public LeaseLost(Lease lease) {
    super("shard " + lease.shard() + " has passed to another instance");
  }
}
