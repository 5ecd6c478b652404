package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.shard.Lease;
import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.TopicTable;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import io.opentelemetry.context.Context;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One resource's row, kept in memory for as long as its lease lasts. Every write is fenced, and
 * commits with the events that tell of it. Only the key's own runs use it, so it needs no lock.
 */
final class ResourceState {
  private final ServiceContext context;
  private final ResourceKey key;
  private final Lease lease;
  private final ChildRequests childRequests = new ChildRequests();
  private final TimeToReady timeToReady = new TimeToReady();
  private SavedState saved;
  private ObservedSequences seen;
  private long statusSequence;
  private long askedAt;
  private boolean hasRow;
  private boolean trusted = true;
  private boolean compared;

  private ResourceState(
      ServiceContext context, ResourceKey key, Lease lease, StateRows.Loaded loaded) {
    Optional<StateRow> row = loaded.row();
    this.context = context;
    this.key = key;
    this.lease = lease;
    this.saved = row.map(StateRow::saved).orElse(SavedState.nothing(""));
    this.statusSequence = row.map(found -> found.statusSequence).orElse(0L);
    this.seen =
        row.flatMap(StateRow::seen)
            .orElseGet(() -> ObservedSequences.of(key, loaded.deletedBelow()));
    this.hasRow = row.isPresent();
  }

  static ResourceState load(ServiceContext context, ResourceKey key, Lease lease) {
    return new ResourceState(context, key, lease, context.rows().load(key));
  }

  /**
   * Takes the topic's status if the row is from an older backup. It tells what has been done since,
   * such as a restart, which must not be done again.
   */
  void catchUpAfter(RestoreMark restore, boolean dropsProgress) {
    context
        .cache()
        .statuses()
        .entry(key)
        .filter(entry -> entry.sequence() > statusSequence && restore.cameAfter(entry.sequence()))
        .map(TopicTable.Entry::value)
        .ifPresent(newer -> saved = saved.catchingUp(newer, dropsProgress));
  }

  /** False once a commit has failed, since the row may or may not have changed. */
  boolean validUnder(Lease current) {
    return trusted && lease.equals(current);
  }

  Lease lease() {
    return lease;
  }

  SavedState saved() {
    return saved;
  }

  /** What the runs so far have read, the present one too. */
  ObservedSequences seen() {
    return seen;
  }

  long askedAt() {
    return askedAt;
  }

  void beginRun(long desiredSequence, long askedAt) {
    this.askedAt = askedAt;
    seen = seen.carriedOver(key, desiredSequence, context.cache());
    childRequests.beginRun();
  }

  TimeToReady timeToReady() {
    return timeToReady;
  }

  ChildRequests childRequests() {
    return childRequests;
  }

  /** Drops what was stored for an earlier resource of this name. Returns whether there was one. */
  boolean resetUnlessOf(String uid) {
    boolean replaced = !saved.uid().isEmpty() && !saved.uid().equals(uid);
    if (!saved.uid().equals(uid)) {
      saved = SavedState.nothing(uid);
    }
    return replaced;
  }

  /**
   * Whether the status topic lacks the saved status. Past the first look, a lower sequence only
   * means that it is on its way. A higher one is the tombstone of an earlier resource of this name.
   */
  boolean topicNeedsStatus() {
    TopicTable<StatusUpdate> statuses = context.cache().statuses();
    boolean needed =
        compared
            ? statuses
                .entry(key)
                .filter(entry -> entry.damaged() || entry.sequence() > statusSequence)
                .isPresent()
            : !statuses.holds(key, statusSequence);
    compared = true;
    return needed && saved.status() != null;
  }

  void commit(SavedState next, boolean publishStatus, Consumer<Transaction> events) {
    trusted = false;
    // Another run's thread may do the writing, so the events take their span along.
    statusSequence =
        context
            .rows()
            .write(
                new StateRows.Write(
                    lease,
                    hasRow ? saved : null,
                    next,
                    Context.current()
                        .wrapFunction(
                            transaction -> {
                              events.accept(transaction);
                              long sequence =
                                  publishStatus ? publishStatus(transaction, next) : statusSequence;
                              return new StateRow(key, lease.shard(), next, sequence, seen);
                            })));
    saved = next;
    hasRow = true;
    trusted = true;
  }

  /**
   * Drops the row and the status of a resource that is gone. Its name may be in use again by now,
   * in another shard, which this lease does not guard.
   */
  void erase() {
    boolean statusLingers =
        context
            .cache()
            .statuses()
            .entry(key)
            .filter(entry -> entry.value() != null || entry.damaged())
            .isPresent();
    if (hasRow || statusLingers) {
      trusted = false;
      long deadBelow =
          context
              .cache()
              .desired()
              .entry(key)
              .map(TopicTable.Entry::sequence)
              .orElse(seen.desiredOf(key));
      context
          .store()
          .write(
              transaction -> {
                lease.fence(transaction);
                transaction.execute(
                    "delete from StateRow where resourceKey = ?1 and uid = ?2",
                    key.toString(),
                    saved.uid());
                DeletedKeys.record(transaction, key, deadBelow);
                if (transaction.find(StateRow.class, key.toString()).isEmpty()) {
                  transaction.tombstone(context.topics().status(), key);
                }
              });
    }
  }

  private long publishStatus(Transaction transaction, SavedState next) {
    long sequence = transaction.nextSequence();
    StatusUpdate update = StatusUpdate.of(key, next.uid(), requireNonNull(next.status()));
    transaction.publish(
        context.topics().status(),
        key.toString(),
        transaction.event(EventTypes.STATUS, key.toString(), sequence, update));
    return sequence;
  }
}
