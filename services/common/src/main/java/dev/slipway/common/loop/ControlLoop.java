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

  private final Map<String, Controller<?, ?, ?>> controllers;
  private final Map<String, RunExecutor<?, ?, ?>> runners;
  private final ServiceContext workplace;
  private final Traces traces;
  private final ResourceCache tables;
  private final ShardOwnership ownership;
  private final PreviewResponder previews;
  private final RestoreMark lastRestore;
  private final WorkQueue<ResourceKey> queue;
  private final Map<ResourceKey, ResourceState> memories = new ConcurrentHashMap<>();

  /**
   * The shard of each key that has a row here, for when its desired state is gone and cannot tell.
   */
  private final Map<ResourceKey, Integer> knownShards = new ConcurrentHashMap<>();

  ControlLoop(
      String service,
      List<Controller<?, ?, ?>> controllers,
      Store store,
      ResourceCache tables,
      TopicFollower follower,
      KafkaClients kafka,
      PreviewChannel conversation,
      ServiceConfig config,
      MeterRegistry meters,
      Traces traces) {
    this.traces = traces;
    this.lastRestore =
        Backoff.SERVERS.persist(
            () -> store.transact(RestoreMark::in),
            failure -> LOG.warnf("%s waits: %s", service, ErrorMessages.describe(failure)));
    this.controllers =
        controllers.stream()
            .collect(toMap(controller -> controller.kind().name(), controller -> controller));
    this.tables = tables;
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
    this.workplace =
        new ServiceContext(
            service,
            store,
            new StateRows(store),
            tables,
            kafka.topics(),
            new ReadDependencies(),
            key -> wake(key, Trigger.WATCH),
            ownership::holds,
            meters);
    this.runners =
        controllers.stream()
            .collect(
                toMap(
                    controller -> controller.kind().name(),
                    controller -> new RunExecutor<>(workplace, controller)));
    this.previews = new PreviewResponder(workplace, this.controllers, this::owns, conversation);
    ServiceMetric.QUEUE_DEPTH.gauge(meters, queue::depth, service);
    ServiceMetric.QUEUE_RUNNING.gauge(meters, queue::running, service);
    ServiceMetric.SHARDS_HELD.gauge(meters, ownership::shardsHeld, service);
  }

  void start() {
    tables.subscribe(this::changed);
    controllers.values().forEach(controller -> controller.start(workplace.wake()));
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
        workplace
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
        Stream.of(tables.desired().keys().stream(), knownShards.keySet().stream(), discovered)
            .flatMap(keys -> keys)
            .distinct()
            .filter(key -> shards.contains(shardOf(key)))
            .toList();
    // Changes that nobody has carried out go first, since most runs will only find all in order.
    Stream.concat(mine.stream().filter(tables::isUnobserved), mine.stream())
        .distinct()
        .forEach(key -> wake(key, Trigger.TAKEOVER));
  }

  /**
   * Each key lets go in a run of its own, so that a controller is never told in the middle of one.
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
      workplace.dependencies().readers(change).forEach(reader -> wake(reader, Trigger.DEPENDENCY));
      if (change.what() == ResourceCache.What.DESIRED) {
        wake(key, Trigger.SPEC);
      } else if (statusIsOutOfStep(key)) {
        wake(key, Trigger.RETRY);
      }
    }
  }

  /** A late status has outlived its resource, or a late tombstone has hit the next of its name. */
  private boolean statusIsOutOfStep(ResourceKey key) {
    return tables.statuses().deleted(key)
        ? tables.desired().get(key).isPresent()
        : tables.desired().deleted(key);
  }

  private void wake(ResourceKey key, Trigger trigger) {
    if (controllers.containsKey(key.kind())
        && (knownShards.containsKey(key) || ownership.lease(shardOf(key)).isPresent())) {
      queue.add(key, groupOf(key), trigger);
    }
  }

  private Requeue run(ResourceKey key, Set<Trigger> triggers) {
    Controller<?, ?, ?> controller = requireNonNull(controllers.get(key.kind()));
    workplace.dependencies().clear(key);
    Optional<TopicTable.Entry<ParsedDesired>> newest = tables.desired().entry(key);
    Optional<ParsedDesired> wanted = newest.map(TopicTable.Entry::value);
    Lease lease = ownership.lease(shardOf(key, wanted)).orElse(null);
    if (lease == null) {
      controller.forget(key);
      memories.remove(key);
      knownShards.remove(key);
      return new Requeue.Idle();
    }
    if (wanted.isPresent()
        && lastRestore.shared()
        && lastRestore.cameAfter(newest.orElseThrow().sequence())) {
      // The gateway is about to publish it again, perhaps as suspended.
      return new Requeue.Idle();
    }
    MDC.put("run", key + " (" + Collections.min(triggers).wireName() + ") ");
    try {
      if (!ownership.holds(lease)) {
        throw new LeaseLost(lease);
      }
      RunExecutor<?, ?, ?> runner = requireNonNull(runners.get(key.kind()));
      ResourceState memory = memoryOf(key, lease, controller);
      Optional<ResourceKey> outdated = outdatedRecord(key, newest, memory);
      if (outdated.isPresent()) {
        LOG.warnf("Waiting for %s to be published again", outdated.get());
        if (wanted.isPresent()) {
          runner.awaitRecordOf(outdated.get(), memory);
        }
        return new Requeue.After(OUTDATED_RECHECK);
      }
      if (wanted.isPresent()) {
        memory.beginRun(newest.orElseThrow().sequence());
        Supplier<Requeue> run = () -> runner.run(wanted.get(), memory, triggers);
        return traceOf(wanted.get(), memory, triggers)
            .map(parent -> traces.within(workplace.service(), "run " + key.kind(), parent, run))
            .orElseGet(run);
      }
      Requeue next = runner.runAbsent(key, memory);
      memories.remove(key);
      if (tables.desired().deleted(key)) {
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
      ResourceKey key, Optional<TopicTable.Entry<ParsedDesired>> newest, ResourceState memory) {
    // The table may have moved on since this run took its entry.
    return newest
        .filter(entry -> entry.sequence() < memory.seen().desiredOf(key))
        .map(entry -> key)
        .or(() -> memory.seen().outdatedIn(tables));
  }

  /**
   * A trace follows a spec until the resource is Ready. The routine runs after that are in none.
   */
  private Optional<String> traceOf(
      ParsedDesired wanted, ResourceState memory, Set<Trigger> triggers) {
    Status last = memory.saved().status();
    boolean underWay =
        triggers.contains(Trigger.SPEC)
            || last == null
            || !last.readyAt(wanted.desired().metadata().generation());
    return underWay ? tables.origins().of(wanted.desired().key(), Instant.now()) : Optional.empty();
  }

  private ResourceState memoryOf(ResourceKey key, Lease lease, Controller<?, ?, ?> controller) {
    ResourceState memory = memories.get(key);
    if (memory == null || !memory.validUnder(lease)) {
      // Another instance may have acted since, or the last commit may not have happened.
      controller.forget(key);
      memory = ResourceState.load(workplace, key, lease);
      memory.catchUpAfter(lastRestore, controller.rebuildsProgress());
      memories.put(key, memory);
      knownShards.put(key, lease.shard());
    }
    return memory;
  }

  private boolean owns(ParsedDesired wanted) {
    return ownership.lease(shardOf(wanted.desired().key(), Optional.of(wanted))).isPresent();
  }

  private int shardOf(ResourceKey key) {
    return shardOf(key, tables.desired().get(key));
  }

  private int shardOf(ResourceKey key, Optional<ParsedDesired> wanted) {
    int byGroup = Shards.of(Shards.groupOf(key, wanted.flatMap(ParsedDesired::cluster)));
    return wanted.isPresent() ? byGroup : knownShards.getOrDefault(key, byGroup);
  }

  private String groupOf(ResourceKey key) {
    return Shards.groupOf(key, tables.desired().get(key).flatMap(ParsedDesired::cluster));
  }
}
