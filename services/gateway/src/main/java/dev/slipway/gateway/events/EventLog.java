package dev.slipway.gateway.events;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.read.Namespaces;
import dev.slipway.model.Json;
import dev.slipway.model.admission.Page;
import dev.slipway.model.event.ResourceEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The table of events. */
public final class EventLog {
  /**
   * Which events to list.
   *
   * @param after only those of a higher sequence
   */
  public record Filter(
      Namespaces namespaces, @Nullable String kind, @Nullable String name, long after) {}

  /** An event is stored only once for its origin. */
  record Entry(String origin, ResourceEvent event) {}

  private EventLog() {}

  /** Writers take turns, so that a reader who has seen a sequence has seen all below it. */
  static void lock(Transaction transaction) {
    transaction.lock("events");
  }

  static long nextSequence(Transaction transaction) {
    lock(transaction);
    return transaction.nextSequence();
  }

  static void add(Transaction transaction, List<Entry> entries) {
    if (!entries.isEmpty()) {
      transaction.sql(
          """
          insert into resource_event
          select cast(event ->> 'sequence' as bigint), origin, event ->> 'namespace', event ->> 'kind',
            event ->> 'name', cast(event ->> 'time' as timestamptz), cast(event as text)
          from json_to_recordset(cast(cast(?1 as text) as json)) as given(origin text, event json)
          on conflict (origin) do nothing
          returning 1""",
          Integer.class,
          Json.text(entries));
    }
  }

  /** Newest first, from below the sequence {@code before}. */
  public static Page<ResourceEvent> page(
      Transaction transaction, Filter filter, long before, int size) {
    List<Object> parameters = new ArrayList<>(List.of(size + 1, filter.after(), before));
    StringBuilder where = new StringBuilder("sequence > ?2 and sequence < ?3");
    BiConsumer<String, @Nullable String> require =
        (condition, value) -> {
          if (value != null) {
            parameters.add(value);
            where.append(" and ").append(condition.replace("?", "?" + parameters.size()));
          }
        };
    List<String> namespaces = filter.namespaces().names();
    if (namespaces.size() != 1) {
      require.accept("namespace = any(" + Transaction.textsIn("?") + ")", Json.text(namespaces));
    } else if (!filter.namespaces().equals(Namespaces.ALL)) {
      require.accept("namespace = ?", namespaces.get(0));
    }
    require.accept("kind = ?", filter.kind());
    require.accept("name = ?", filter.name());
    List<ResourceEvent> events =
        transaction
            .sql(
                "select body from resource_event where "
                    + where
                    + " order by sequence desc limit cast(?1 as integer)",
                String.class,
                parameters.toArray())
            .stream()
            .map(body -> Json.read(body, ResourceEvent.class))
            .toList();
    return events.size() > size
        ? new Page<>(events.subList(0, size), Long.toString(events.get(size - 1).sequence()))
        : new Page<>(events, null);
  }

  /** Drops what is too old, and all but the newest of each resource, so none crowds out another. */
  public static void trim(Transaction transaction, int kept, Duration maxAge) {
    transaction.lock("event retention");
    transaction.sql(
        """
        with dropped as (
          delete from resource_event where sequence in (
            select sequence from (
              select sequence, happened_at,
                row_number() over (partition by namespace, kind, name order by sequence desc) as place
              from resource_event) ranked
            where place > cast(?1 as integer) or extract(epoch from now() - happened_at) > cast(?2 as bigint))
          returning 1)
        select count(*) from dropped""",
        Long.class,
        kept,
        maxAge.toSeconds());
  }
}
