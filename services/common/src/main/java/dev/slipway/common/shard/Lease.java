package dev.slipway.common.shard;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.store.Transaction;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** The right to work on a shard, until another instance raises its epoch. */
public record Lease(int shard, long epoch) {

  /**
   * Takes shards from whoever has them. It waits for their writes in flight, and fails their later
   * ones.
   */
  public static List<Lease> take(Transaction transaction, Collection<Integer> shards) {
    return shards.stream()
        .sorted()
        .map(
            shard ->
                new Lease(
                    shard,
                    transaction
                        .sql(
                            "insert into shard values (?1, 1) on conflict (id) do update set epoch = shard.epoch + 1 returning epoch",
                            Long.class,
                            shard)
                        .get(0)))
        .toList();
  }

  /** Like {@link #fence} for many leases; it returns those that still hold. */
  public static Set<Lease> fenceAll(Transaction transaction, Collection<Lease> leases) {
    // In the order of take, so that the two cannot deadlock.
    return transaction
        .sql(
            "select id, epoch from shard where id = any(cast(string_to_array(?1, ',') as integer[])) order by id for share",
            Object[].class,
            leases.stream()
                .map(lease -> Integer.toString(lease.shard))
                .distinct()
                .collect(joining(",")))
        .stream()
        .map(row -> new Lease(((Number) row[0]).intValue(), ((Number) row[1]).longValue()))
        .filter(leases::contains)
        .collect(toSet());
  }

  /**
   * Keeps the shard from changing hands until the transaction ends.
   *
   * @throws LeaseLost if it has changed hands already
   */
  public void fence(Transaction transaction) {
    if (!transaction
        .sql("select epoch from shard where id = ?1 for share", Long.class, shard)
        .contains(epoch)) {
      throw new LeaseLost(this);
    }
  }
}
