package dev.slipway.common.store;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.RecordTooLarge;
import dev.slipway.common.trace.TraceParent;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.CloudEvent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.hibernate.reactive.mutiny.Mutiny;
import org.jspecify.annotations.Nullable;

/**
 * One transaction in a service's schema. Entities name no schema: the search path picks it, which
 * is how the same chassis tables serve every service of one process.
 */
public final class Transaction {
  private static final int BATCH = 200;

  /** A paused process loses its locks after this long, so that it cannot block its successor. */
  private static final String IDLE_LIMIT = "10s";

  private final String service;
  private final BlockingSessions.Session session;
  private final List<OutboxRow> outbox = new ArrayList<>();
  private final Map<Class<?>, List<Object>> appended = new LinkedHashMap<>();
  private final Set<String> locks = new HashSet<>();
  private final Deque<Long> sequences = new ArrayDeque<>();
  private int nextBlock = 8;
  private Start start = new Start(0, 0, 0);

  /**
   * How the schema stood when a transaction began.
   *
   * @param lastSent the highest record that had left the outbox
   * @param serverStartedAt tells one run of a PostgreSQL server from another
   */
  record Start(long lastSent, long restoreMark, long serverStartedAt) {}

  private Transaction(String service, BlockingSessions.Session session) {
    this.service = service;
    this.session = session;
  }

  static Transaction begin(String service, BlockingSessions.Session session) {
    Transaction transaction = new Transaction(service, session);
    Object[] row =
        transaction
            .sql(
                """
                select sequence as sent,
                  coalesce((select max(sequence) from %1$s.last_restore), 0) as mark,
                  cast(extract(epoch from pg_postmaster_start_time()) * 1000000 as bigint) as server
                from %1$s.last_sent
                where set_config('search_path', ?1, true)
                  || set_config('idle_in_transaction_session_timeout', ?2, true) is not null"""
                    .formatted(service),
                Object[].class,
                service,
                IDLE_LIMIT)
            .get(0);
    transaction.start = new Start((Long) row[0], (Long) row[1], (Long) row[2]);
    return transaction;
  }

  public <T> Optional<T> find(Class<T> entity, Object id) {
    return Optional.ofNullable(session.run(open -> open.get(entity, id)));
  }

  /** Runs a query on entities, with {@code ?1}, {@code ?2} and so on as its parameters. */
  public <T> List<T> query(String hql, Class<T> type, Object... parameters) {
    return session.run(
        open -> bind(open.createSelectionQuery(hql, type), parameters).getResultList());
  }

  /** Runs SQL that returns rows. */
  public <T> List<T> sql(String sql, Class<T> type, Object... parameters) {
    return session.run(open -> bind(open.createNativeQuery(sql, type), parameters).getResultList());
  }

  /**
   * SQL for a parameter that holds a JSON list of texts, so that any number share one statement.
   */
  public static String textsIn(String parameter) {
    return "array(select json_array_elements_text(cast(cast(" + parameter + " as text) as json)))";
  }

  /** Runs an update or a delete on entities. */
  public void execute(String hql, Object... parameters) {
    session.run(
        open -> {
          Mutiny.MutationQuery query = open.createMutationQuery(hql);
          for (int i = 0; i < parameters.length; i++) {
            query.setParameter(i + 1, parameters[i]);
          }
          return query.executeUpdate();
        });
  }

  public void insert(Collection<?> entities) {
    if (!entities.isEmpty()) {
      session.run(open -> open.insertAll(BATCH, entities.toArray()));
    }
  }

  /** Inserts a row just before the commit, together with the others of its table. */
  public void append(Object entity) {
    appended.computeIfAbsent(entity.getClass(), unused -> new ArrayList<>()).add(entity);
  }

  public void update(Collection<?> entities) {
    if (!entities.isEmpty()) {
      session.run(open -> open.updateAll(BATCH, entities.toArray()));
    }
  }

  /** Waits until no other transaction of this service holds the name, and holds it to the end. */
  public void lock(String name) {
    if (!locks.add(name)) {
      return;
    }
    // Whoever has held the name may have used higher numbers than those reserved here.
    sequences.clear();
    sql(
        "select 1 from pg_advisory_xact_lock(hashtextextended(?1, 0))",
        Integer.class,
        service + " " + name);
  }

  /**
   * A number above all that this service has used. Take it under the lock of what it will number.
   */
  public long nextSequence() {
    if (sequences.isEmpty()) {
      sequences.addAll(
          sql(
              "select nextval('record_sequence') from generate_series(1, cast(?1 as integer)) order by 1",
              Long.class,
              nextBlock));
      nextBlock = Math.min(nextBlock * 8, 4096);
    }
    return sequences.remove();
  }

  /** An event of this service about a resource. */
  public CloudEvent event(String type, @Nullable String subject, long sequence, Object data) {
    return CloudEvent.of(Store.sourceOf(service), type, subject, sequence, data)
        .withTraceparent(TraceParent.current());
  }

  public void publish(String topic, ResourceKey key, String type, Object data) {
    publish(topic, key.toString(), event(type, key.toString(), nextSequence(), data));
  }

  /**
   * The event is stored whole, so its id survives a resend.
   *
   * @throws RecordTooLarge if it could never be sent
   */
  public void publish(String topic, String key, CloudEvent event) {
    long sequence = Long.parseLong(requireNonNull(event.sequence()));
    byte[] value = Json.bytes(event);
    if (value.length > KafkaClients.LARGEST_VALUE) {
      throw new RecordTooLarge(topic);
    }
    outbox.add(new OutboxRow(nextSequence(), topic, key, sequence, value));
  }

  /** Returns its sequence. */
  public long tombstone(String topic, ResourceKey key) {
    long sequence = nextSequence();
    outbox.add(new OutboxRow(sequence, topic, key.toString(), sequence, null));
    return sequence;
  }

  /** Whether a record of any service with this sequence is from before the last restore. */
  public boolean predatesRestore(long sequence) {
    return sequence < start.restoreMark();
  }

  Start start() {
    return start;
  }

  /** Returns whether there is anything to send. */
  boolean flush() {
    appended.values().forEach(this::insert);
    insert(outbox);
    return !outbox.isEmpty();
  }

  private static <T> Mutiny.SelectionQuery<T> bind(
      Mutiny.SelectionQuery<T> query, Object... parameters) {
    for (int i = 0; i < parameters.length; i++) {
      query.setParameter(i + 1, parameters[i]);
    }
    return query;
  }
}
