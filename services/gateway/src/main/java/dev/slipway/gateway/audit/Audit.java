package dev.slipway.gateway.audit;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.model.Excerpts;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.admission.Page;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The audit trail. An entry commits in the transaction of what it tells of. */
public final class Audit {
  private static final int LONGEST_DETAIL = 1000;

  /** What entries can be chosen by. */
  public enum Column {
    NAMESPACE("namespace"),
    KIND("kind"),
    NAME("name"),
    WHO("who");

    private final String field;

    Column(String field) {
      this.field = field;
    }
  }

  private Audit() {}

  /** The services' requests only follow from users', and would crowd those out. */
  public static void note(Catalog catalog, Caller caller, List<Deed> deeds) {
    if (caller.door() == Caller.Via.CHILD_SPEC) {
      return;
    }
    Transaction transaction = catalog.transaction();
    Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
    deeds.forEach(
        deed ->
            transaction.append(new AuditRow(transaction.nextSequence(), entry(now, caller, deed))));
  }

  /** Entries with these values, newest first, from below the sequence {@code before}. */
  public static Page<AuditEntry> page(
      Catalog catalog, Map<Column, String> wanted, long before, int size) {
    List<Object> parameters = new ArrayList<>(List.of(before, size + 1));
    StringBuilder where = new StringBuilder("sequence < ?1");
    wanted.forEach(
        (column, value) -> {
          parameters.add(value);
          where.append(" and ").append(column.field).append(" = ?").append(parameters.size());
        });
    List<AuditRow> rows =
        catalog
            .transaction()
            .query(
                "from AuditRow where " + where + " order by sequence desc limit ?2",
                AuditRow.class,
                parameters.toArray());
    return new Page<>(
        rows.stream().limit(size).map(AuditRow::entry).toList(),
        rows.size() > size ? Long.toString(rows.get(size - 1).sequence) : null);
  }

  /** Each namespace keeps its own newest, so that a busy one cannot push out another's. */
  public static void trim(Catalog catalog, int kept) {
    Transaction transaction = catalog.transaction();
    transaction.lock("audit");
    for (String namespace :
        transaction.sql(
            "select namespace from audit group by namespace having count(*) > ?1",
            String.class,
            (long) kept)) {
      List<Long> newestToGo =
          transaction.sql(
              "select sequence from audit where namespace = ?1 order by sequence desc offset ?2 limit 1",
              Long.class,
              namespace,
              (long) kept);
      transaction.execute(
          "delete from AuditRow where namespace = ?1 and sequence <= ?2",
          namespace,
          newestToGo.get(0));
    }
  }

  private static AuditEntry entry(Instant now, Caller caller, Deed deed) {
    return new AuditEntry(
        now,
        caller.name(),
        caller.door().wireName(),
        deed.action(),
        deed.subject().kind(),
        deed.subject().namespace(),
        deed.subject().name(),
        deed.generation(),
        shortened(deed.detail()));
  }

  private static @Nullable String shortened(@Nullable String detail) {
    return detail == null ? null : Excerpts.text(detail, LONGEST_DETAIL);
  }
}
