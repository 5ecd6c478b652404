package dev.slipway.common.table;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.slipway.model.Desired;
import dev.slipway.model.Kind;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.event.StatusUpdate;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * The desired state and the statuses, as far as this process has read them. One thread writes; any
 * may read.
 */
@Singleton
public class ResourceCache {
  private static final Logger LOG = Logger.getLogger(ResourceCache.class);

  private final TopicTable<ParsedDesired> desired = new TopicTable<>();
  private final TopicTable<StatusUpdate> statuses = new TopicTable<>();
  private final AdmissionTraces origins = new AdmissionTraces();
  private final Map<ClusterId, Set<ResourceKey>> members = new ConcurrentHashMap<>();
  private final Indexes indexes = new Indexes(this);
  private final List<Consumer<Change>> listeners = new CopyOnWriteArrayList<>();

  /**
   * Each member of a cluster may read all the others, so a status is parsed once for as long as it
   * stands.
   */
  private final Cache<Status, Object> details =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  /** What happened to a key. A listener runs on the follower's thread, so it only queues work. */
  public record Change(
      ResourceKey key, What what, Optional<ClusterId> cluster, Set<Index.Entry> entries) {}

  /** The kinds of change. */
  public enum What {
    DESIRED,
    /** The desired state has lost actions that were acknowledged, and is otherwise the same. */
    ACTIONS_DROPPED,
    STATUS,
    /** The topic needs the key's desired state again. */
    DESIRED_DAMAGED,
    /** The topic needs the key's status again. */
    STATUS_DAMAGED
  }

  public TopicTable<ParsedDesired> desired() {
    return desired;
  }

  public TopicTable<StatusUpdate> statuses() {
    return statuses;
  }

  /** Whether the key's generation is one that no status has answered yet. */
  public boolean isUnobserved(ResourceKey key) {
    return desired
        .get(key)
        .map(ParsedDesired::desired)
        .filter(wanted -> !withStatus(wanted).observed())
        .isPresent();
  }

  public AdmissionTraces origins() {
    return origins;
  }

  /** The status of this very resource, and not of an earlier one of its name. */
  public Optional<Status> statusOf(Desired resource) {
    return statuses
        .get(resource.key())
        .filter(update -> update.uid().equals(resource.metadata().uid()))
        .map(StatusUpdate::status);
  }

  public Resource withStatus(Desired resource) {
    return Resource.of(resource, statusOf(resource).orElse(null));
  }

  public <S extends Spec, D> Optional<Snapshot<S, D>> find(
      Kind<S, D> kind, String namespace, String name) {
    return desired
        .get(kind.key(namespace, name))
        .map(
            wanted -> {
              Status status = statusOf(wanted.desired()).orElse(null);
              return new Snapshot<>(
                  Resource.of(wanted.desired(), status),
                  kind.specType().cast(wanted.spec()),
                  Optional.ofNullable(status)
                      .map(
                          found -> kind.detailsType().cast(details.get(found, kind::readDetails))));
            });
  }

  /** The resources of a kind that belong to a cluster, by name. */
  public <S extends Spec, D> List<Snapshot<S, D>> inCluster(Kind<S, D> kind, ClusterId cluster) {
    return members.getOrDefault(cluster, Set.of()).stream()
        .filter(key -> key.kind().equals(kind.name()))
        .sorted(Comparator.comparing(ResourceKey::name))
        .flatMap(key -> find(kind, key.namespace(), key.name()).stream())
        .toList();
  }

  /** What an index has under this value, by namespace and name. */
  public <S extends Spec, D> List<Snapshot<S, D>> list(Index<S, D> index, String value) {
    return indexes.keys(index, value).stream()
        .sorted(Comparator.comparing(ResourceKey::namespace).thenComparing(ResourceKey::name))
        .flatMap(key -> find(index.kind(), key.namespace(), key.name()).stream())
        .toList();
  }

  /** Returns once each key has a record of this sequence or a later one, or after the limit. */
  public void awaitDesired(Map<ResourceKey, Long> sequences, Duration limit) {
    Map<ResourceKey, Long> missing = new ConcurrentHashMap<>(sequences);
    CountDownLatch arrived = new CountDownLatch(missing.size());
    Consumer<ResourceKey> check =
        key -> {
          Long awaited = missing.get(key);
          if (awaited != null
              && desired.entry(key).filter(entry -> entry.sequence() >= awaited).isPresent()
              && missing.remove(key) != null) {
            arrived.countDown();
          }
        };
    Runnable unsubscribe = subscribe(change -> check.accept(change.key()));
    try {
      sequences.keySet().forEach(check);
      boolean unused = arrived.await(limit.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } finally {
      unsubscribe.run();
    }
  }

  /** Returns what ends the subscription. */
  public Runnable subscribe(Consumer<Change> listener) {
    listeners.add(listener);
    return () -> listeners.remove(listener);
  }

  void acceptDesired(
      ResourceKey key, long sequence, @Nullable ParsedDesired wanted, int partition, long offset) {
    Optional<ClusterId> before = clusterOf(key);
    boolean onlyDropsActions =
        wanted != null
            && desired
                .get(key)
                .filter(earlier -> wanted.desired().onlyDropsActionsOf(earlier.desired()))
                .isPresent();
    TopicTable.Arrival arrival = desired.accept(key, sequence, wanted, partition, offset);
    Optional<ClusterId> after = clusterOf(key);
    if (!before.equals(after)) {
      after.ifPresent(
          cluster ->
              members.computeIfAbsent(cluster, unused -> ConcurrentHashMap.newKeySet()).add(key));
      before.ifPresent(cluster -> leave(cluster, key));
    }
    announce(
        key, arrival, onlyDropsActions ? What.ACTIONS_DROPPED : What.DESIRED, What.DESIRED_DAMAGED);
  }

  void acceptStatus(
      ResourceKey key, long sequence, @Nullable StatusUpdate update, int partition, long offset) {
    announce(
        key,
        statuses.accept(key, sequence, update, partition, offset),
        What.STATUS,
        What.STATUS_DAMAGED);
  }

  void announce(ResourceKey key, What what) {
    announce(new Change(key, what, clusterOf(key), indexes.update(key)));
  }

  private void leave(ClusterId cluster, ResourceKey key) {
    members.computeIfPresent(
        cluster,
        (unused, keys) -> {
          keys.remove(key);
          return keys.isEmpty() ? null : keys;
        });
    announce(new Change(key, What.DESIRED, Optional.of(cluster), Set.of()));
  }

  private void announce(ResourceKey key, TopicTable.Arrival arrival, What ifNew, What ifStale) {
    if (arrival != TopicTable.Arrival.REPEATED) {
      announce(key, arrival == TopicTable.Arrival.NEW ? ifNew : ifStale);
    }
  }

  private void announce(Change change) {
    for (Consumer<Change> listener : listeners) {
      try {
        listener.accept(change);
      } catch (RuntimeException e) {
        LOG.errorf(e, "A listener failed on %s", change.key());
      }
    }
  }

  private Optional<ClusterId> clusterOf(ResourceKey key) {
    return desired.get(key).flatMap(ParsedDesired::cluster);
  }
}
