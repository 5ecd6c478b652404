package dev.slipway.common.shard;

/** This instance no longer owns the shard. Controllers let it pass: the chassis drops the run. */
public final class Fenced extends RuntimeException {
  public Fenced(Lease lease) {
    super("shard " + lease.shard() + " has passed to another instance");
  }
}
