package dev.slipway.gateway.upkeep;

import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.Deletions;
import dev.slipway.gateway.audit.Audit;
import dev.slipway.gateway.intake.SourceSequences;
import dev.slipway.gateway.intake.SpecIntake;
import dev.slipway.gateway.secrets.SecretWriter;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Keeps the store and the topics in step: removes what its owner has cleaned up, drops acknowledged
 * actions, and publishes again what the desired-state topic has lost. Every instance does this;
 * each step is decided again under the namespace's lock, so doing it twice does no harm.
 */
@Singleton
public class Upkeep {
  private static final Logger LOG = Logger.getLogger(Upkeep.class);
  private static final int THREADS = 4;

  private final SpecStore specs;
  private final ResourceCache tables;
  private final SecretWriter secrets;
  private final SpecIntake intake;
  private final SourceSequences sequences;
  private final int auditKept;
  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>("upkeep", THREADS, 1, Backoff.RUNS, this::run);
  private final ScheduledExecutorService chores =
      Executors.newSingleThreadScheduledExecutor(Threads.named("chores"));

  Upkeep(
      SpecStore specs,
      ResourceCache tables,
      SecretWriter secrets,
      SpecIntake intake,
      SourceSequences sequences,
      GatewayConfig config) {
    this.specs = specs;
    this.tables = tables;
    this.secrets = secrets;
    this.intake = intake;
    this.sequences = sequences;
    this.auditKept = config.auditKept();
  }

  public void start() {
    tables.subscribe(this::changed);
    Map<ResourceKey, Long> stored =
        Backoff.SERVERS.persist(() -> specs.transact(Upkeep::lastSequences), Upkeep::warn);
    stored.forEach(
        (key, sequence) -> {
          if (!tables.desired().holds(key, sequence)) {
            add(key, Trigger.TAKEOVER);
          }
        });
    for (ResourceKey key : tables.desired().keys()) {
      if (isDamaged(key) || statusCallsForWork(key)) {
        add(key, Trigger.WATCH);
      }
    }
    var unused = chores.scheduleWithFixedDelay(this::dropOldRecords, 1, 60, TimeUnit.MINUTES);
  }

  public void stop() {
    chores.shutdownNow();
    queue.close();
  }

  private void changed(ResourceCache.Change change) {
    if (change.what() == ResourceCache.What.DESIRED_DAMAGED || statusCallsForWork(change.key())) {
      add(change.key(), Trigger.WATCH);
    }
  }

  private void add(ResourceKey key, Trigger trigger) {
    queue.add(key, key.namespace(), trigger);
  }

  private boolean statusCallsForWork(ResourceKey key) {
    return tables
        .desired()
        .get(key)
        .map(ParsedDesired::desired)
        .filter(desired -> isCleanedUp(desired) || !trimmed(desired).equals(desired))
        .isPresent();
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    // Before the removal, and outside its transaction, so that a failure here is tried again.
    Supplier<Optional<Desired>> cleanedUp =
        () -> specs.transact(catalog -> catalog.find(key)).filter(this::isCleanedUp);
    cleanedUp
        .get()
        .ifPresent(resource -> secrets.deleteMoved(resource, () -> cleanedUp.get().isPresent()));
    return specs.transact(
        catalog -> {
          catalog.lock(List.of(key));
          Optional<Desired> stored = catalog.find(key);
          if (stored.isPresent()) {
            return tend(catalog, stored.get());
          }
          if (lacksItsTombstone(catalog, key)) {
            catalog.remove(key);
          }
          return new Requeue.Idle();
        });
  }

  /** The sequence of the record in which each key's history should end on the topic. */
  private static Map<ResourceKey, Long> lastSequences(Catalog catalog) {
    Map<ResourceKey, Long> last = new HashMap<>(DeletedKeys.all(catalog.transaction()));
    last.putAll(catalog.sequences());
    return last;
  }

  /**
   * A name that came and went since a restored backup has a tombstone and no grave. A record that
   * is newer than the grave is from before a restore, and is left alone.
   */
  private boolean lacksItsTombstone(Catalog catalog, ResourceKey key) {
    if (tables.desired().deleted(key) && isDamaged(key)) {
      return true;
    }
    Long grave = DeletedKeys.of(catalog.transaction(), List.of(key)).get(key);
    return grave != null
        && !tables.desired().holds(key, grave)
        && tables.desired().entry(key).filter(entry -> entry.sequence() > grave).isEmpty();
  }

  private Requeue tend(Catalog catalog, Desired stored) {
    if (isCleanedUp(stored)) {
      // Rarely, an owner is done before its dependents are.
      return Deletions.finish(catalog, stored)
          ? new Requeue.Idle()
          : new Requeue.After(Duration.ofSeconds(1));
    }
    long sequence = Catalog.sequenceOf(stored);
    // A database that went back is dealt with at the start, as a restore. Past that, the store is
    // the truth, and a new number makes it win.
    boolean overtaken =
        tables
            .desired()
            .entry(stored.key())
            .filter(entry -> entry.sequence() > sequence)
            .isPresent();
    Desired trimmed = trimmed(stored);
    if (overtaken || !trimmed.equals(stored)) {
      catalog.update(List.of(trimmed));
    } else if (!tables.desired().holds(stored.key(), sequence)) {
      catalog.publish(stored);
    }
    return new Requeue.Idle();
  }

  private boolean isCleanedUp(Desired desired) {
    return desired.metadata().deleting()
        && tables
            .statusOf(desired)
            .filter(status -> status.phase().equals(Status.DELETED))
            .isPresent();
  }

  private Desired trimmed(Desired desired) {
    return desired.actions().isEmpty()
        ? desired
        : tables
            .statusOf(desired)
            .map(status -> ActionRequests.withoutAcknowledged(desired, status))
            .orElse(desired);
  }

  private boolean isDamaged(ResourceKey key) {
    return tables.desired().entry(key).filter(TopicTable.Entry::damaged).isPresent();
  }

  private void dropOldRecords() {
    try {
      intake.dropOldReceipts();
      sequences.dropOld();
      specs.write(catalog -> Audit.trim(catalog, auditKept));
    } catch (RuntimeException e) {
      warn(e);
    }
  }

  private static void warn(RuntimeException failure) {
    LOG.warnf("Upkeep waits: %s", ErrorMessages.describe(failure));
  }
}
