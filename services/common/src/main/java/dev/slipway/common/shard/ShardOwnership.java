package dev.slipway.common.shard;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.store.Store;
import dev.slipway.common.table.TopicFollower;
import dev.slipway.model.ErrorMessages;
import dev.slipway.process.Backoff;
import dev.slipway.process.Threads;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Holds the shards that the service's consumer group hands to this instance. */
public final class ShardOwnership implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(ShardOwnership.class);
  private static final Duration POLL = Duration.ofMillis(200);

  /** A shard that is handed over waits at most this long, and an idle instance wakes no oftener. */
  private static final Duration SETTLED_POLL = Duration.ofSeconds(1);

  /**
   * How long a lease is trusted after the database confirmed it. Whoever takes it over waits that
   * long.
   */
  public static final Duration TRUST = Duration.ofMillis(500);

  private record Confirmed(Set<Lease> leases, long askedAtNanos) {}

  private final String service;
  private final Optional<String> instance;
  private final KafkaClients kafka;
  private final Store store;
  private final TopicFollower follower;
  private final Listener listener;
  private final Map<Integer, Lease> leases = new ConcurrentHashMap<>();
  private volatile Confirmed confirmed = new Confirmed(Set.of(), 0);
  private boolean member;
  private volatile boolean joined;
  private volatile @Nullable Thread thread;

  /** Told as shards come and go. */
  public interface Listener {
    void taken(Set<Integer> shards);

    void lost(Set<Integer> shards);
  }

  public ShardOwnership(
      String service,
      Optional<String> instance,
      KafkaClients kafka,
      Store store,
      TopicFollower follower,
      Listener listener) {
    this.service = service;
    this.instance = instance;
    this.kafka = kafka;
    this.store = store;
    this.follower = follower;
    this.listener = listener;
  }

  public void start() {
    thread = Threads.start("shards-" + service, this::run);
  }

  public Optional<Lease> lease(int shard) {
    return Optional.ofNullable(leases.get(shard));
  }

  /**
   * Whether the lease may be acted on now. A process that wakes from a pause has not yet heard from
   * its group, and would otherwise heal its successor's work as drift.
   */
  public boolean holds(Lease lease) {
    if (!lease.equals(leases.get(lease.shard()))) {
      return false;
    }
    long now = System.nanoTime();
    Confirmed last = confirmed;
    if (!last.leases().contains(lease) || now - last.askedAtNanos() > TRUST.toNanos()) {
      List<Lease> all = Stream.concat(Stream.of(lease), leases.values().stream()).toList();
      last = new Confirmed(store.transact(transaction -> Lease.fenceAll(transaction, all)), now);
      confirmed = last;
    }
    return last.leases().contains(lease);
  }

  public int shardsHeld() {
    return leases.size();
  }

  public boolean joined() {
    return joined;
  }

  /**
   * Gives up a lease that was fenced. If the group still says that the shard is ours, it is taken
   * anew.
   */
  public void surrender(Lease lease) {
    if (leases.remove(lease.shard(), lease)) {
      listener.lost(Set.of(lease.shard()));
    }
  }

  @Override
  public void close() {
    Threads.stop(thread);
  }

  private void run() {
    try {
      Backoff.SERVERS.retry(
          this::participate,
          failure -> LOG.warnf("%s lost its group: %s", service, ErrorMessages.describe(failure)));
    } catch (RuntimeException stopped) {
      LOG.debugf("%s has left its group", service);
    }
  }

  private void participate() {
    KafkaConsumer<String, byte[]> consumer = kafka.consumer(settings());
    try {
      consumer.subscribe(List.of(kafka.topics().shards()), new Rebalances());
      while (!Threads.stopping()) {
        consumer.poll(joined ? SETTLED_POLL : POLL);
        takeAssigned(consumer);
        joined = member && leases.size() == consumer.assignment().size();
      }
    } finally {
      member = false;
      joined = false;
      release(Set.copyOf(leases.keySet()));
      KafkaClients.close(consumer, Duration.ofSeconds(1));
    }
  }

  private void takeAssigned(KafkaConsumer<String, byte[]> consumer) {
    Map<TopicPartition, OffsetAndMetadata> wanted =
        consumer.assignment().stream()
            .filter(partition -> !leases.containsKey(partition.partition()))
            .collect(toMap(partition -> partition, partition -> new OffsetAndMetadata(0)));
    if (wanted.isEmpty()) {
      return;
    }
    Set<Integer> shards = shardsOf(wanted.keySet());
    try {
      // The broker refuses a commit from an expelled member, so one that was paused takes nothing
      // back.
      consumer.commitSync(wanted);
      List<Lease> taken = store.transact(transaction -> Lease.take(transaction, shards));
      if (taken.stream().anyMatch(lease -> lease.epoch() > 1)) {
        Threads.pause(TRUST);
      }
      // The former owner can write no more. Before acting, see at least what it saw.
      follower.awaitCaughtUp(Duration.ofSeconds(30));
      taken.forEach(lease -> leases.put(lease.shard(), lease));
      listener.taken(shards);
    } catch (RuntimeException e) {
      shards.forEach(leases::remove);
      if (!Threads.stopping()) {
        LOG.warnf("%s could not take its shards yet: %s", service, ErrorMessages.describe(e));
      }
    }
  }

  private void release(Set<Integer> shards) {
    if (leases.keySet().removeAll(shards)) {
      listener.lost(shards);
    }
  }

  private Map<String, Object> settings() {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.GROUP_ID_CONFIG, kafka.topics().prefix() + service);
    settings.put(
        ConsumerConfig.PARTITION_ASSIGNMENT_STRATEGY_CONFIG,
        CooperativeStickyAssignor.class.getName());
    // The least that a broker allows by default.
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 6_000);
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
    settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10_000);
    instance.ifPresent(name -> settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, name));
    return settings;
  }

  private static Set<Integer> shardsOf(Collection<TopicPartition> partitions) {
    return partitions.stream().map(TopicPartition::partition).collect(toSet());
  }

  private final class Rebalances implements ConsumerRebalanceListener {
    @Override
    public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
      release(shardsOf(partitions));
    }

    @Override
    public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
      member = true;
    }
  }
}
