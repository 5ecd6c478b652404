package dev.slipway.common.store;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * The mark that {@code slipway restore} leaves in each schema, as does a service that finds its own
 * schema behind its records. The topics may be ahead of such a schema, and the world ahead of both.
 *
 * @param sequence above that of every record from before the restore; 0 if there was none
 * @param shared the gateway got the same mark, so it publishes each resource above it
 */
public record RestoreMark(long sequence, boolean byCommand, boolean shared) {
  private static final String GATEWAY = "gateway";

  public static RestoreMark in(Transaction transaction) {
    return transaction
        .sql("select sequence, by_command, shared from last_restore", Object[].class)
        .stream()
        .findFirst()
        .map(row -> new RestoreMark((Long) row[0], (Boolean) row[1], (Boolean) row[2]))
        .orElse(new RestoreMark(0, true, true));
  }

  public static boolean isSettled(Transaction transaction) {
    return transaction
        .sql("select sequence from last_restore where not settled", Long.class)
        .isEmpty();
  }

  /** True for only one transaction that commits after each restore. The others wait for it. */
  public static boolean settle(Transaction transaction) {
    return !transaction
        .sql(
            "update last_restore set settled = true where not settled returning sequence",
            Long.class)
        .isEmpty();
  }

  /** Whether a record with this sequence was made after all that the schema knows of. */
  static boolean isBehind(Transaction transaction, long published) {
    return published
        > transaction
            .sql(
                "select greatest(sequence, (select max(sequence) from outbox)) from last_sent",
                Long.class)
            .get(0);
  }

  /**
   * Does what {@code slipway restore} does, if the service has published a record that its schema
   * knows nothing of. Every schema is marked, since the others went back too and may not be able to
   * tell. Returns whether it left a new mark.
   */
  static boolean markIfBehind(Transaction transaction, String service, long published) {
    transaction.sql("select 1 from pg_advisory_xact_lock(hashtext('restore'))", Integer.class);
    if (in(transaction).cameAfter(published) || !isBehind(transaction, published)) {
      return false;
    }
    long mark =
        transaction
            .sql(
                "select greatest(cast(extract(epoch from now()) * 1000000 as bigint), ?1)",
                Long.class,
                published + 1)
            .get(0);
    List<String> schemas =
        transaction.sql(
            "select cast(quote_ident(table_schema) as text) from information_schema.columns where table_name = 'last_restore' and column_name = 'shared' order by 1",
            String.class);
    boolean shared = schemas.contains(GATEWAY);
    for (String schema : shared ? schemas : List.of(service)) {
      transaction.sql("delete from " + schema + ".last_restore returning sequence", Long.class);
      transaction.sql(
          "insert into "
              + schema
              + ".last_restore values (?1, false, false, ?2) returning sequence",
          Long.class,
          mark,
          shared);
      // An approval may have been used up since.
      transaction.sql(
          "update "
              + schema
              + ".resource_state set approved_digest = null where approved_digest is not null returning shard",
          Integer.class);
    }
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

  /** When a service found that the database had gone back, if that was the last restore. */
  public Optional<Instant> noticedAt() {
    return byCommand
        ? Optional.empty()
        : Optional.of(
            Instant.EPOCH.plus(sequence, ChronoUnit.MICROS).truncatedTo(ChronoUnit.SECONDS));
  }
}
