package dev.slipway.common.store;

/**
 * The mark that {@code slipway restore} leaves in each schema, or a service that finds its own
 * schema behind its records. The topics may be ahead of such a schema, and the world ahead of both.
 *
 * @param sequence above that of every record from before the restore; 0 if there was none
 * @param byCommand every schema got the same mark, so the gateway publishes each resource above it
 */
public record LastRestore(long sequence, boolean byCommand) {
  public static LastRestore in(Transaction transaction) {
    return new LastRestore(
        transaction.sql("select sequence from last_restore", Long.class).stream()
            .findFirst()
            .orElse(0L),
        !transaction
            .sql("select sequence from last_restore where by_command", Long.class)
            .isEmpty());
  }

  /** True for only one transaction that commits after each restore. The others wait for it. */
  public static boolean settle(Transaction transaction) {
    return !transaction
        .sql(
            "update last_restore set settled = true where not settled returning sequence",
            Long.class)
        .isEmpty();
  }

  /** Leaves a mark if the service has published a record that this schema knows nothing of. */
  static boolean markIfBehind(Transaction transaction, long published) {
    transaction.lock("restore");
    long used =
        transaction
            .sql(
                "select greatest(sequence, (select max(sequence) from outbox)) from last_sent",
                Long.class)
            .get(0);
    if (published <= Math.max(used, in(transaction).sequence())) {
      return false;
    }
    transaction.sql("delete from last_restore returning sequence", Long.class);
    transaction.sql(
        "insert into last_restore values (?1, false, false) returning sequence",
        Long.class,
        published + 1);
    // An approval may have been used up since.
    transaction.execute("update StateRow set approvedDigest = null");
    return true;
  }

  /** A sequence does not roll back with its transaction, so this must follow the mark's commit. */
  static void numberFromTheMark(Transaction transaction) {
    transaction.lock("restore");
    transaction.sql(
        "select setval('record_sequence', sequence) from last_restore, record_sequence where last_value < sequence",
        Long.class);
  }

  public boolean cameAfter(long recordSequence) {
    return recordSequence < sequence;
  }
}
