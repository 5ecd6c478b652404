package dev.slipway.common.loop;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.shard.Lease;
import dev.slipway.common.shard.LeaseLost;
import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.store.GroupCommit;
import dev.slipway.common.store.Store;
import dev.slipway.common.store.Transaction;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a service's rows. A transaction costs far more than a small row does, so runs
 * that come at the same time share one.
 */
final class StateRows {
  /** From here on, in characters, a progress is worth a transaction of its own. */
  private static final int LARGE = 32 * 1024;

  /**
   * One run's commit.
   *
   * @param before what the row holds; null if there is none
   * @param prepare publishes the run's events and makes its row; it is called only under the lease
   */
  record Write(
      Lease lease,
      @Nullable SavedState before,
      SavedState after,
      Function<Transaction, StateRow> prepare) {
    boolean large() {
      return after.progress() != null && after.progress().length() > LARGE;
    }

    boolean keepsProgress() {
      return before != null && Objects.equals(before.progress(), after.progress());
    }
  }

  /**
   * What the database knows of a key.
   *
   * @param deletedBelow with no row, the sequence below which the key's desired states are to be
   *     ignored; else 0
   */
  record Loaded(Optional<StateRow> row, long deletedBelow) {}

  private final Store store;
  private final GroupCommit<ResourceKey, Loaded> loads = new GroupCommit<>(this::loadAll);
  private final GroupCommit<Write, Optional<StateRow>> writes = new GroupCommit<>(this::writeAll);

  StateRows(Store store) {
    this.store = store;
  }

  Loaded load(ResourceKey key) {
    return loads.submit(key);
  }

  /**
   * Returns the sequence of the row's status.
   *
   * @throws LeaseLost if the lease has passed on; the others of its batch are committed all the
   *     same
   */
  long write(Write write) {
    Optional<StateRow> row = write.large() ? writeAll(List.of(write)).get(0) : writes.submit(write);
    return row.orElseThrow(() -> new LeaseLost(write.lease())).statusSequence;
  }

  private List<Loaded> loadAll(List<ResourceKey> keys) {
    return store.transact(
        transaction -> {
          Map<String, StateRow> rows = rowsOf(transaction, keys);
          Map<ResourceKey, Long> deletions =
              DeletedKeys.of(
                  transaction,
                  keys.stream().filter(key -> !rows.containsKey(key.toString())).toList());
          return keys.stream()
              .map(
                  key ->
                      new Loaded(
                          Optional.ofNullable(rows.get(key.toString())),
                          deletions.getOrDefault(key, 0L)))
              .toList();
        });
  }

  private static Map<String, StateRow> rowsOf(Transaction transaction, List<ResourceKey> keys) {
    return transaction
        .sql(
            "select * from resource_state where resource_key = any("
                + Transaction.textsIn("?1")
                + ")",
            StateRow.class,
            Json.text(keys.stream().map(ResourceKey::toString).toList()))
        .stream()
        .collect(toMap(row -> row.resourceKey, row -> row));
  }

  private List<Optional<StateRow>> writeAll(List<Write> batch) {
    return store.transact(
        transaction -> {
          Set<Lease> held = Lease.fenceAll(transaction, batch.stream().map(Write::lease).toList());
          List<StateRow> inserts = new ArrayList<>();
          List<StateRow> updates = new ArrayList<>();
          List<Optional<StateRow>> written = new ArrayList<>();
          for (Write write : batch) {
            if (!held.contains(write.lease())) {
              written.add(Optional.empty());
              continue;
            }
            StateRow row = write.prepare().apply(transaction);
            written.add(Optional.of(row));
            if (write.large() && write.keepsProgress()) {
              updateAllButProgress(transaction, row);
            } else {
              (write.before() == null ? inserts : updates).add(row);
            }
          }
          transaction.insert(inserts);
          transaction.update(updates);
          return written;
        });
  }

  private static void updateAllButProgress(Transaction transaction, StateRow row) {
    transaction.sql(
        "update resource_state set uid = ?2, shard = ?3, status = nullif(?4, ''), status_sequence = ?5, approved_digest = nullif(?6, ''), result_digest = nullif(?7, ''), seen = ?8 where resource_key = ?1 returning shard",
        Integer.class,
        row.resourceKey,
        row.uid,
        row.shard,
        requireNonNullElse(row.status, ""),
        row.statusSequence,
        requireNonNullElse(row.approvedDigest, ""),
        requireNonNullElse(row.resultDigest, ""),
        requireNonNullElse(row.seen, "{}"));
  }
}
