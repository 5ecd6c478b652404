package dev.slipway.gateway.maintenance;

import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicTable;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.DeleteRequests;
import dev.slipway.gateway.audit.AuditTrail;
import dev.slipway.gateway.secrets.SecretWriter;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Desired;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.process.Backoff;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/**
 * Keeps the database and the topics in step: it removes resources that are cleaned up, drops
 * acknowledged actions, and republishes what the desired-state topic has lost. Every instance does
 * this. Each step is decided under the namespace's lock, so a repeat does no harm.
 */
@Singleton
public class SpecMaintenance {
  private static final Logger LOG = Logger.getLogger(SpecMaintenance.class);
  private static final int THREADS = 4;

  private final SpecStore specs;
  private final ResourceCache cache;
  private final SecretWriter secrets;

  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>("upkeep", THREADS, 1, Backoff.RUNS, this::run);

  SpecMaintenance(SpecStore specs, ResourceCache cache, SecretWriter secrets) {
    this.specs = specs;
    this.cache = cache;
    this.secrets = secrets;
  }

  public void start() {
    cache.subscribe(this::changed);
    Map<ResourceKey, Long> stored =
        Backoff.SERVERS.persist(
            () -> specs.transact(SpecMaintenance::lastSequences),
            failure -> LOG.warnf("Upkeep waits: %s", ErrorMessages.describe(failure)));
    stored.forEach(
        (key, sequence) -> {
          if (!cache.desired().holds(key, sequence)) {
            add(key, Trigger.TAKEOVER);
          }
        });
    for (ResourceKey key : cache.desired().keys()) {
      if (isDamaged(key) || statusNeedsAction(key)) {
        add(key, Trigger.WATCH);
      }
    }
  }

  public void stop() {

    queue.close();
  }

  private void changed(ResourceCache.Change change) {
    if (change.what() == ResourceCache.What.DESIRED_DAMAGED || statusNeedsAction(change.key())) {
      add(change.key(), Trigger.WATCH);
    }
  }

  private void add(ResourceKey key, Trigger trigger) {
    queue.add(key, key.namespace(), trigger);
  }

  private boolean statusNeedsAction(ResourceKey key) {
    return cache
        .desired()
        .get(key)
        .map(ParsedDesired::desired)
        .filter(desired -> isCleanedUp(desired) || !withoutAcknowledged(desired).equals(desired))
        .isPresent();
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    // Delete the inline Secrets before the resource, so that a failure here is retried.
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
            return maintain(catalog, stored.get());
          }
          if (lacksItsTombstone(catalog, key)) {
            catalog.remove(key);
          }
          return new Requeue.Idle();
        });
  }

  /** For each key, the sequence that its last record on the topic should have. */
  private static Map<ResourceKey, Long> lastSequences(SpecCatalog catalog) {
    Map<ResourceKey, Long> last = new HashMap<>(DeletedKeys.all(catalog.transaction()));
    last.putAll(catalog.sequences());
    return last;
  }

  /**
   * Whether the topic needs a deleted key's tombstone again. A record that is newer than the
   * recorded deletion is left alone, since a restore may have lost that resource.
   */
  private boolean lacksItsTombstone(SpecCatalog catalog, ResourceKey key) {
    if (cache.desired().deleted(key) && isDamaged(key)) {
      return true;
    }
    Long deletedAt = DeletedKeys.of(catalog.transaction(), List.of(key)).get(key);
    return deletedAt != null
        && !cache.desired().holds(key, deletedAt)
        && cache.desired().entry(key).filter(entry -> entry.sequence() > deletedAt).isEmpty();
  }

  private Requeue maintain(SpecCatalog catalog, Desired stored) {
    if (isCleanedUp(stored)) {
      // If it still has dependents, try again shortly.
      return DeleteRequests.finish(catalog, stored)
          ? new Requeue.Idle()
          : new Requeue.After(Duration.ofSeconds(1));
    }
    long sequence = SpecCatalog.sequenceOf(stored);
    // The database is the truth, since a restore is handled at start-up. If the topic has a newer
    // record, store the resource again so that it gets a higher sequence.
    boolean overtaken =
        cache
            .desired()
            .entry(stored.key())
            .filter(entry -> entry.sequence() > sequence)
            .isPresent();
    Optional<Status> status = cache.statusOf(stored);
    status.ifPresent(answers -> AuditTrail.recordRefusals(catalog, stored, answers));
    Desired withoutAcknowledged =
        status.map(answers -> ActionRequests.withoutAcknowledged(stored, answers)).orElse(stored);
    if (overtaken || !withoutAcknowledged.equals(stored)) {
      catalog.update(List.of(withoutAcknowledged));
    } else if (!cache.desired().holds(stored.key(), sequence)) {
      catalog.publish(stored);
    }
    return new Requeue.Idle();
  }

  private boolean isCleanedUp(Desired desired) {
    return desired.metadata().deleting()
        && cache
            .statusOf(desired)
            .filter(status -> status.phase().equals(Status.DELETED))
            .isPresent();
  }

  private Desired withoutAcknowledged(Desired desired) {
    return desired.actions().isEmpty()
        ? desired
        : cache
            .statusOf(desired)
            .map(status -> ActionRequests.withoutAcknowledged(desired, status))
            .orElse(desired);
  }

  private boolean isDamaged(ResourceKey key) {
    return cache.desired().entry(key).filter(TopicTable.Entry::damaged).isPresent();
  }
}
