package dev.slipway.common.store;

import static java.util.stream.Collectors.toMap;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * The names that have been deleted, each with the sequence below which its desired states are to be
 * ignored. They last as long as a tombstone, and stand in for one that a topic has lost. Their
 * table is {@code grave}, as release 0.1.0 named it.
 */
public final class DeletedKeys {
  private static final String OLDEST =
      "now() - interval '" + KafkaClients.TOMBSTONES_KEPT.toDays() + " days'";
  private static final String FRESH =
      "select resource_key, sequence from grave where dug_at >= " + OLDEST;

  private DeletedKeys() {}

  /** Also drops those that have expired, unless another transaction has locked them. */
  public static void record(Transaction transaction, ResourceKey key, long sequence) {
    transaction.sql(
        "with expired as (delete from grave where resource_key in (select resource_key from grave where resource_key <> ?1 and dug_at < "
            + OLDEST
            + " for update skip locked)) insert into grave values (?1, ?2, now()) on conflict (resource_key) do update set sequence = greatest(grave.sequence, excluded.sequence), dug_at = now() returning sequence",
        Long.class,
        key.toString(),
        sequence);
  }

  public static Map<ResourceKey, Long> all(Transaction transaction) {
    return byKey(transaction.sql(FRESH, Object[].class));
  }

  public static Map<ResourceKey, Long> of(Transaction transaction, Collection<ResourceKey> keys) {
    return keys.isEmpty()
        ? Map.of()
        : byKey(
            transaction.sql(
                FRESH + " and resource_key = any(" + Transaction.textsIn("?1") + ")",
                Object[].class,
                Json.text(keys.stream().map(ResourceKey::toString).toList())));
  }

  private static Map<ResourceKey, Long> byKey(List<Object[]> rows) {
    return rows.stream()
        .collect(
            toMap(row -> ResourceKey.parse((String) row[0]).orElseThrow(), row -> (Long) row[1]));
  }
}
