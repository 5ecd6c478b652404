package dev.slipway.common.loop;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.controller.Controller;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.PreviewChannel;
import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.common.queue.Requeue;
import dev.slipway.common.queue.Trigger;
import dev.slipway.common.queue.WorkQueue;
import dev.slipway.common.shard.Lease;
import dev.slipway.common.shard.LeaseLost;
import dev.slipway.common.shard.ShardOwnership;
import dev.slipway.common.shard.Shards;
import dev.slipway.common.store.RestoreMark;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.ParsedDesired;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.table.TopicFollower;
import dev.slipway.common.table.TopicTable;
import dev.slipway.common.trace.Traces;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.process.Backoff;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jboss.logging.MDC;

/**
 * One service's controllers at work: it routes changes to the queue, for the shards that this
 * instance holds.
 */
final class ControlLoop implements ShardOwnership.Listener, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ControlLoop.class);
  private static final Duration OUTDATED_RECHECK = Duration.ofSeconds(5);

  /** When a run was asked for, and the sequence of the desired state at that time. */
  private record Request(long sequence, long nanos) {}

  private final Map<String, Controller<?, ?, ?>> controllers;
  private final Map<String, RunExecutor<?, ?, ?>> executors;
  private final ServiceContext context;
  private final Traces traces;
  private final ResourceCache cache;
  private final ShardOwnership ownership;
  private final PreviewResponder previews;
  private final RestoreMark restoreMark;
  private final WorkQueue<ResourceKey> queue;
  private final Map<ResourceKey, ResourceState> states = new ConcurrentHashMap<>();
  private final Map<ResourceKey, Request> requests = new ConcurrentHashMap<>();

  /**
   * The shard of each key that has a row here, for when its desired state is gone and cannot tell.
   */
  private final Map<ResourceKey, Integer> knownShards = new ConcurrentHashMap<>();

  ControlLoop(
      String service,
      List<Controller<?, ?, ?>> controllers,
      Store store,
      ResourceCache cache,
      TopicFollower follower,
      KafkaClients kafka,
      PreviewChannel previewChannel,
      ServiceConfig config,
      MeterRegistry meters,
      Traces traces) {
    this.traces = traces;
    this.restoreMark =
        Backoff.SERVERS.persist(
            () -> store.transact(RestoreMark::in),
            failure -> LOG.warnf("%s waits: %s", service, ErrorMessages.describe(failure)));
    this.controllers =
        controllers.stream()
            .collect(toMap(controller -> controller.kind().name(), controller -> controller));
    this.cache = cache;
    this.ownership = new ShardOwnership(service, config.instance(), kafka, store, follower, this);
    int scale = controllers.stream().mapToInt(Controller::queueScale).max().orElse(1);
    this.queue =
        new WorkQueue<>(
            service,
            config.queue().threads(),
            scale * config.queue().threadsPerCluster(),
            Backoff.RUNS,
            this::run,
            ResourceKey::namespace);
    this.context =
        new ServiceContext(
            service,
            store,
            new StateRows(store),
            cache,
            kafka.topics(),
            new ReadDependencies(),
            key -> wake(key, Trigger.WATCH),
            ownership::holds,
            meters);
    this.executors =
        controllers.stream()
            .collect(
                toMap(
                    controller -> controller.kind().name(),
                    controller -> new RunExecutor<>(context, controller)));
    this.previews = new PreviewResponder(context, this.controllers, this::owns, previewChannel);
    previewChannel.onPush(
        keys ->
            lookForChanges(
                keys.stream().filter(key -> ownership.lease(shardOf(key)).isPresent()).toList()));
    ServiceMetric.QUEUE_DEPTH.gauge(meters, queue::depth, service);
    ServiceMetric.QUEUE_RUNNING.gauge(meters, queue::running, service);
    ServiceMetric.SHARDS_HELD.gauge(meters, ownership::shardsHeld, service);
  }

  void start() {
    cache.subscribe(this::changed);
    controllers.values().forEach(controller -> controller.start(context.wake()));
    previews.start();
    ownership.start();
  }

  boolean joined() {
    return ownership.joined();
  }

  @Override
  public void close() {
    queue.close();
    previews.close();
    ownership.close();
  }

  @Override
  public void taken(Set<Integer> shards) {
    List<Object[]> rows =
        context
            .store()
            .transact(
                transaction ->
                    transaction.query(
                        "select resourceKey, shard from StateRow where shard in ?1",
                        Object[].class,
                        shards));
    rows.forEach(
        row -> knownShards.put(ResourceKey.parse((String) row[0]).orElseThrow(), (Integer) row[1]));
    Stream<ResourceKey> discovered =
        controllers.values().stream().flatMap(controller -> controller.discovered().stream());
    List<ResourceKey> mine =
        Stream.of(cache.desired().keys().stream(), knownShards.keySet().stream(), discovered)
            .flatMap(keys -> keys)
            .distinct()
            .filter(key -> shards.contains(shardOf(key)))
            .toList();
    // Unobserved generations go first, since the other runs will mostly find nothing to do.
    Stream.concat(mine.stream().filter(cache::isUnobserved), mine.stream())
        .distinct()
        .forEach(key -> wake(key, Trigger.TAKEOVER));
    lookForChanges(mine);
  }

  private void lookForChanges(List<ResourceKey> keys) {
    controllers.forEach(
        (kind, controller) ->
            controller.lookForChanges(
                keys.stream().filter(key -> key.kind().equals(kind)).toList()));
  }

  /**
   * Queues a run for each lost key, so that a controller is never told to forget a resource in the
   * middle of a run on it.
   */
  @Override
  public void lost(Set<Integer> shards) {
    knownShards.forEach(
        (key, shard) -> {
          if (shards.contains(shard)) {
            queue.add(key, groupOf(key), Trigger.TAKEOVER);
          }
        });
  }

  private void changed(ResourceCache.Change change) {
    ResourceKey key = change.key();
    if (change.what() == ResourceCache.What.STATUS_DAMAGED) {
      wake(key, Trigger.RETRY);
    } else if (change.what() == ResourceCache.What.DESIRED
        || change.what() == ResourceCache.What.STATUS) {
      context.dependencies().readers(change).forEach(reader -> wake(reader, Trigger.DEPENDENCY));
      if (change.what() == ResourceCache.What.DESIRED) {
        wake(key, Trigger.SPEC);
      } else if (statusIsOutOfStep(key)) {
        wake(key, Trigger.RETRY);
      }
    }
  }

  /**
   * A late status exists for a deleted resource, or a late tombstone has removed the status of a
   * new resource with the same name.
   */
  private boolean statusIsOutOfStep(ResourceKey key) {
    return cache.statuses().deleted(key)
        ? cache.desired().get(key).isPresent()
        : cache.desired().deleted(key);
  }

  private void wake(ResourceKey key, Trigger trigger) {
    if (controllers.containsKey(key.kind())
        && (knownShards.containsKey(key) || ownership.lease(shardOf(key)).isPresent())) {
      if (trigger == Trigger.SPEC || trigger == Trigger.TAKEOVER) {
        cache
            .desired()
            .entry(key)
            .ifPresent(
                entry -> requests.put(key, new Request(entry.sequence(), System.nanoTime())));
      }
      queue.add(key, groupOf(key), trigger);
    }
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    Controller<?, ?, ?> controller = requireNonNull(controllers.get(key.kind()));
    context.dependencies().clear(key);
    Request request = requests.remove(key);
    Optional<TopicTable.Entry<ParsedDesired>> newest = cache.desired().entry(key);
    Optional<ParsedDesired> wanted = newest.map(TopicTable.Entry::value);
    Lease lease = ownership.lease(shardOf(key, wanted)).orElse(null);
    if (lease == null) {
      controller.forget(key);
      states.remove(key);
      knownShards.remove(key);
      return new Requeue.Idle();
    }
    if (wanted.isPresent()
        && restoreMark.shared()
        && restoreMark.cameAfter(newest.orElseThrow().sequence())) {
      // The gateway is about to publish it again, perhaps as suspended.
      return new Requeue.Idle();
    }
    MDC.put("run", key + " (" + Collections.min(triggers).wireName() + ") ");
    try {
      if (!ownership.holds(lease)) {
        throw new LeaseLost(lease);
      }
      RunExecutor<?, ?, ?> executor = requireNonNull(executors.get(key.kind()));
      ResourceState state = stateOf(key, lease, controller);
      Optional<ResourceKey> outdated = outdatedRecord(key, newest, state);
      if (outdated.isPresent()) {
        LOG.warnf("Waiting for %s to be published again", outdated.get());
        if (wanted.isPresent()) {
          executor.awaitRecordOf(outdated.get(), state);
        }
        return new Requeue.After(OUTDATED_RECHECK);
      }
      if (wanted.isPresent()) {
        long sequence = newest.orElseThrow().sequence();
        state.beginRun(
            sequence,
            request != null && request.sequence() == sequence
                ? request.nanos()
                : System.nanoTime());
        Supplier<Requeue> run = () -> executor.run(wanted.get(), state, triggers);
        return traceOf(wanted.get(), state, triggers)
            .map(parent -> traces.within(context.service(), "run " + key.kind(), parent, run))
            .orElseGet(run);
      }
      Requeue next = executor.runAbsent(key, state);
      states.remove(key);
      if (cache.desired().deleted(key)) {
        knownShards.remove(key);
      }
      return next;
    } catch (LeaseLost e) {
      ownership.surrender(lease);
      return new Requeue.Idle();
    } finally {
      MDC.remove("run");
    }
  }

  /** A resource of which a topic has only an older record than this one's runs have acted on. */
  private Optional<ResourceKey> outdatedRecord(
      ResourceKey key, Optional<TopicTable.Entry<ParsedDesired>> newest, ResourceState state) {
    // The table may have moved on since this run took its entry.
    return newest
        .filter(entry -> entry.sequence() < state.seen().desiredOf(key))
        .map(entry -> key)
        .or(() -> state.seen().outdatedIn(cache));
  }

  /**
   * A trace follows a spec until the resource is Ready. The routine runs after that are in none.
   */
  private Optional<String> traceOf(
      ParsedDesired wanted, ResourceState state, Set<Trigger> triggers) {
    Status last = state.saved().status();
    boolean underWay =
        triggers.contains(Trigger.SPEC)
            || last == null
            || !last.readyAt(wanted.desired().metadata().generation());
    return underWay ? cache.origins().of(wanted.desired().key(), Instant.now()) : Optional.empty();
  }

  private ResourceState stateOf(ResourceKey key, Lease lease, Controller<?, ?, ?> controller) {
    ResourceState state = states.get(key);
    if (state == null || !state.validUnder(lease)) {
      // Another instance may have acted since, or the last commit may not have happened.
      controller.forget(key);
      state = ResourceState.load(context, key, lease);
      state.catchUpAfter(restoreMark, controller.rebuildsProgress());
      states.put(key, state);
      knownShards.put(key, lease.shard());
    }
    return state;
  }

  private boolean owns(ParsedDesired wanted) {
    return ownership.lease(shardOf(wanted.desired().key(), Optional.of(wanted))).isPresent();
  }

  private int shardOf(ResourceKey key) {
    return shardOf(key, cache.desired().get(key));
  }

  private int shardOf(ResourceKey key, Optional<ParsedDesired> wanted) {
    int byGroup = Shards.of(Shards.groupOf(key, wanted.flatMap(ParsedDesired::cluster)));
    return wanted.isPresent() ? byGroup : knownShards.getOrDefault(key, byGroup);
  }

  private String groupOf(ResourceKey key) {
    return Shards.groupOf(key, cache.desired().get(key).flatMap(ParsedDesired::cluster));
  }
}
