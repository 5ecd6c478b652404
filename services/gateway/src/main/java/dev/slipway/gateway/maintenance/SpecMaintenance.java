package dev.slipway.gateway.maintenance;

import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.store.DeletedKeys;
import dev.slipway.common.store.GroupCommit;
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
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the database and the topics in step: it removes resources that are cleaned up, drops
 * acknowledged actions, and republishes what the desired-state topic has lost. Every instance does
 * this. Each step is decided under the namespace's lock, so a repeat does no harm.
 */
@Singleton
public class SpecMaintenance {
  private static final Logger LOG = Logger.getLogger(SpecMaintenance.class);
  private static final int THREADS_PER_NAMESPACE = 32;

  /** {@code secretsGone} is the uid of the resource whose inline Secrets have just been deleted. */
  private record Step(ResourceKey key, @Nullable String secretsGone) {}

  private final SpecStore specs;
  private final ResourceCache cache;
  private final SecretWriter secrets;

  private final WorkQueue<ResourceKey> queue =
      new WorkQueue<>(
          "upkeep",
          4 * THREADS_PER_NAMESPACE,
          THREADS_PER_NAMESPACE,
          Backoff.RUNS,
          this::run,
          ResourceKey::namespace);

  // Runs that come together share their transactions.
  private final GroupCommit<ResourceKey, Optional<Desired>> reads =
      new GroupCommit<>(this::readAll);
  private final GroupCommit<Step, Requeue> steps = new GroupCommit<>(this::takeAll);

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
    Optional<Desired> cleanedUp = cleanedUp(key);
    cleanedUp.ifPresent(
        resource -> secrets.deleteMoved(resource, () -> cleanedUp(key).isPresent()));
    return steps.submitOrDoAlone(
        new Step(key, cleanedUp.map(resource -> resource.metadata().uid()).orElse(null)));
  }

  private Optional<Desired> cleanedUp(ResourceKey key) {
    return cache
        .statuses()
        .get(key)
        .filter(update -> update.status().phase().equals(Status.DELETED))
        .flatMap(deleted -> reads.submit(key))
        .filter(this::isCleanedUp);
  }

  private List<Optional<Desired>> readAll(List<ResourceKey> keys) {
    Map<ResourceKey, Desired> stored = specs.transact(catalog -> catalog.findAll(keys));
    return keys.stream().map(key -> Optional.ofNullable(stored.get(key))).toList();
  }

  private List<Requeue> takeAll(List<Step> batch) {
    List<ResourceKey> keys = batch.stream().map(Step::key).toList();
    return specs.transact(
        catalog -> {
          catalog.lock(keys);
          var unused = catalog.findAll(keys);
          return batch.stream().map(step -> take(catalog, step)).toList();
        });
  }

  private Requeue take(SpecCatalog catalog, Step step) {
    Desired stored = catalog.find(step.key()).orElse(null);
    if (stored == null) {
      if (lacksItsTombstone(catalog, step.key())) {
        catalog.remove(step.key());
      }
    } else if (!isCleanedUp(stored)) {
      maintain(catalog, stored);
    } else if (!stored.metadata().uid().equals(step.secretsGone())
        || !DeleteRequests.finish(catalog, stored)) {
      // Its status has only just come, or it still has dependents.
      return new Requeue.After(Duration.ofSeconds(1));
    }
    return new Requeue.Idle();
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

  private void maintain(SpecCatalog catalog, Desired stored) {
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
