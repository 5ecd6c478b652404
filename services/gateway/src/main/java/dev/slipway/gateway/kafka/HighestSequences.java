package dev.slipway.gateway.kafka;

import dev.slipway.common.store.Transaction;
import dev.slipway.model.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The highest sequence that each source has sent for each resource, within one transaction that
 * holds the locks of their namespaces.
 */
final class HighestSequences {
  /**
   * A sequence that was sent for a resource.
   *
   * @param resource its key, or empty if no resource can have that name
   */
  record Entry(String id, long sequence, String resource, boolean user) {}

  private final Transaction transaction;
  private final Map<String, Long> highest = new HashMap<>();
  private final Map<String, Entry> unsaved = new TreeMap<>();

  /** Loads the stored sequences for the entries that will be recorded. */
  HighestSequences(Transaction transaction, List<Entry> expected) {
    this.transaction = transaction;
    if (!expected.isEmpty()) {
      transaction
          .sql(
              "select id, sequence from source_sequence where id = any("
                  + Transaction.textsIn("?1")
                  + ")",
              Object[].class,
              Json.text(expected.stream().map(Entry::id).toList()))
          .forEach(row -> highest.put((String) row[0], ((Number) row[1]).longValue()));
    }
  }

  /** Records a sequence, and returns the highest so far for its source and resource. */
  long record(Entry entry) {
    long now = highest.merge(entry.id(), entry.sequence(), Math::max);
    unsaved.put(entry.id(), new Entry(entry.id(), now, entry.resource(), entry.user()));
    return now;
  }

  void save() {
    if (!unsaved.isEmpty()) {
      transaction.sql(
          """
          insert into source_sequence (id, sequence, resource_key, of_user)
          select * from json_to_recordset(cast(cast(?1 as text) as json)) as mark(id text, sequence bigint, resource text, "user" boolean)
          on conflict (id) do update
            set sequence = greatest(source_sequence.sequence, excluded.sequence), resource_key = excluded.resource_key, gone_since = null
          returning sequence
          """,
          Long.class,
          Json.text(unsaved.values()));
    }
  }
}
