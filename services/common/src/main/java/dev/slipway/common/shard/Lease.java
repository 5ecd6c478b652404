package dev.slipway.common.shard;

import dev.slipway.common.store.Transaction;
import java.util.Collection;
import java.util.List;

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

  /**
   * Keeps the shard from changing hands until the transaction ends.
   *
   * @throws Fenced if it has changed hands already
   */
  public void fence(Transaction transaction) {
    if (!transaction
        .sql("select epoch from shard where id = ?1 for share", Long.class, shard)
        .contains(epoch)) {
      throw new Fenced(this);
    }
  }
}
