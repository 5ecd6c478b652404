package dev.slipway.gateway.audit;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Status;
import dev.slipway.model.access.AuditEntry;
import dev.slipway.model.admission.Page;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The audit trail. An entry commits in the same transaction as the change that it records. */
public final class AuditTrail {
  private static final int MAX_DETAIL_LENGTH = 1000;

  /** The columns that entries can be filtered by. */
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

  private AuditTrail() {}

  /** Skips the services' own requests, which follow from users' and would crowd those out. */
  public static void record(SpecCatalog catalog, Caller caller, List<AuditEvent> auditEvents) {
    if (caller.via() == Caller.Via.CHILD_SPEC) {
      return;
    }
    auditEvents.forEach(event -> append(catalog, caller.name(), caller.via().wireName(), event));
  }

  /**
   * Records which of the pending actions the status refuses, under the names of those who asked.
   * Call it in the transaction that drops them, so that each is recorded once.
   */
  public static void recordRefusals(SpecCatalog catalog, Desired target, Status status) {
    for (Action action : target.actions()) {
      String who = requireNonNullElse(action.requestedBy(), "unknown");
      status.acknowledgedActions().stream()
          .filter(answer -> answer.id().equals(action.id()) && !answer.accepted())
          .forEach(
              answer ->
                  append(catalog, who, "service", AuditEvent.refusal(action, answer, target)));
    }
  }

  /** Entries with these values, newest first, from below the sequence {@code before}. */
  public static Page<AuditEntry> page(
      SpecCatalog catalog, Map<Column, String> filters, long before, int size) {
    List<Object> parameters = new ArrayList<>(List.of(before, size + 1));
    StringBuilder where = new StringBuilder("sequence < ?1");
    filters.forEach(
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

  /** Keeps the newest entries of each namespace, so a busy one cannot push out another's. */
  public static void trim(SpecCatalog catalog, int kept) {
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

  private static void append(SpecCatalog catalog, String who, String door, AuditEvent event) {
    AuditEntry entry =
        new AuditEntry(
            Instant.now().truncatedTo(ChronoUnit.MILLIS),
            who,
            door,
            event.action(),
            event.subject().kind(),
            event.subject().namespace(),
            event.subject().name(),
            event.generation(),
            event.detail() == null ? null : Excerpts.text(event.detail(), MAX_DETAIL_LENGTH));
    Transaction transaction = catalog.transaction();
    transaction.append(new AuditRow(transaction.nextSequence(), entry));
  }
}
