package dev.slipway.common.kafka;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.model.event.Topics;
import dev.slipway.process.Threads;
import io.smallrye.common.annotation.Identifier;
import jakarta.enterprise.inject.Instance;
import jakarta.inject.Inject;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Makes Kafka clients from the {@code kafka.*} settings, and the topics that are missing. */
@Singleton
public class KafkaClients {
  /** The partitions of the shards topic. Part of the stored format: rows carry their shard. */
  public static final int SHARDS = 32;

  /** For this long, the restore of an older backup learns that a resource has been deleted. */
  public static final Duration TOMBSTONES_KEPT = Duration.ofDays(14);

  private static final int REPLICAS = 3;
  private static final int RECORD_BYTES = 4 * 1024 * 1024;

  /** Kafka's limit also counts the key, the headers and the batch around them. */
  public static final int LARGEST_VALUE = RECORD_BYTES - 8 * 1024;

  private static final Duration EVENTS_KEPT = Duration.ofDays(7);

  /** Kafka neither drops nor compacts the segment that it still writes to. */
  private static final Duration SEGMENT_AGE = Duration.ofDays(1);

  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final String BRIEFLY = Long.toString(Duration.ofMinutes(10).toMillis());
  private static final String LARGEST_RECORD = Integer.toString(RECORD_BYTES);

  private final Map<String, Object> settings;
  private final ServiceConfig.TopicConfig config;
  private final Topics topics;
  private final List<String> ownTopics;

  @Inject
  KafkaClients(
      @Identifier("default-kafka-broker") Map<String, Object> settings,
      ServiceConfig config,
      Instance<ServiceTopics> own) {
    this(settings, config.topics(), own.stream().flatMap(each -> each.names().stream()).toList());
  }

  KafkaClients(
      Map<String, Object> settings, ServiceConfig.TopicConfig config, List<String> ownTopics) {
    this.settings = settings;
    this.config = config;
    this.topics = new Topics(config.prefix());
    this.ownTopics = ownTopics;
  }

  public Topics topics() {
    return topics;
  }

  public KafkaConsumer<String, byte[]> consumer(Map<String, Object> own) {
    Map<String, Object> all = only(ConsumerConfig.configNames());
    all.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    all.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
    all.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    all.put(ConsumerConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
    all.putAll(own);
    return new KafkaConsumer<>(all, new StringDeserializer(), new ByteArrayDeserializer());
  }

  public Admin admin() {
    Map<String, Object> all = only(AdminClientConfig.configNames());
    all.put(AdminClientConfig.REQUEST_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
    all.put(AdminClientConfig.DEFAULT_API_TIMEOUT_MS_CONFIG, (int) PATIENCE.toMillis());
    return Admin.create(all);
  }

  /** Creates the topics that do not exist, and describes all of them. */
  public Map<String, TopicDescription> ensureTopics(Admin admin) {
    Map<String, TopicDescription> described = createAndDescribe(admin);
    requireEveryShard(requireNonNull(described.get(topics.shards())));
    return described;
  }

  /** Someone else may have made the topic, and no instance would ever get a shard that it lacks. */
  static void requireEveryShard(TopicDescription topic) {
    if (topic.partitions().size() < SHARDS) {
      throw new IllegalStateException(
          "the topic %s has %d partitions, and needs %d"
              .formatted(topic.name(), topic.partitions().size(), SHARDS));
    }
  }

  private Map<String, TopicDescription> createAndDescribe(Admin admin) {
    List<String> names = wantedTopics((short) 1).stream().map(NewTopic::name).toList();
    try {
      return answer(admin.describeTopics(names).allTopicNames());
    } catch (UnknownTopicOrPartitionException missing) {
      short replicas =
          config
              .replicas()
              .orElseGet(
                  () -> (short) Math.min(REPLICAS, answer(admin.describeCluster().nodes()).size()));
      for (Future<Void> creation : admin.createTopics(wantedTopics(replicas)).values().values()) {
        try {
          answer(creation);
        } catch (TopicExistsException expected) {
          // It was there, or another instance was faster.
        }
      }
      return answer(admin.describeTopics(names).allTopicNames());
    }
  }

  /** Closes a consumer also on a thread that has been interrupted, and leaves the interrupt set. */
  public static void close(KafkaConsumer<?, ?> consumer, Duration patience) {
    boolean interrupted = Thread.interrupted();
    try {
      consumer.close(CloseOptions.timeout(patience));
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  public static <T> T answer(Future<T> future) {
    return Threads.resultOf(future, PATIENCE.multipliedBy(2), "Kafka");
  }

  private List<NewTopic> wantedTopics(short replicas) {
    List<NewTopic> wanted = new ArrayList<>();
    Set<String> streams =
        new LinkedHashSet<>(
            List.of(
                topics.spec(),
                topics.childSpec(),
                topics.specReplies(),
                topics.applyResults(),
                topics.deadLetter()));
    streams.addAll(ownTopics);
    for (String name : streams) {
      wanted.add(topic(name, config.partitions(), replicas, TopicConfig.CLEANUP_POLICY_DELETE));
    }
    for (String name : List.of(topics.desiredState(), topics.status())) {
      wanted.add(topic(name, config.partitions(), replicas, TopicConfig.CLEANUP_POLICY_COMPACT));
    }
    wanted.add(topic(topics.shards(), SHARDS, replicas, TopicConfig.CLEANUP_POLICY_DELETE));
    for (String name : List.of(topics.questions(), topics.answers())) {
      wanted.add(
          new NewTopic(name, 1, replicas)
              .configs(
                  Map.of(
                      TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
                      inSync(replicas),
                      TopicConfig.RETENTION_MS_CONFIG,
                      BRIEFLY,
                      TopicConfig.SEGMENT_MS_CONFIG,
                      BRIEFLY,
                      TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                      LARGEST_RECORD)));
    }
    return wanted;
  }

  /** From three replicas on, a write must reach two, so that the loss of a broker loses none. */
  private static String inSync(short replicas) {
    return replicas >= REPLICAS ? "2" : "1";
  }

  static NewTopic topic(String name, int partitions, short replicas, String cleanup) {
    return new NewTopic(name, partitions, replicas)
        .configs(
            Map.of(
                TopicConfig.MIN_IN_SYNC_REPLICAS_CONFIG,
                inSync(replicas),
                TopicConfig.CLEANUP_POLICY_CONFIG,
                cleanup,
                TopicConfig.RETENTION_MS_CONFIG,
                Long.toString(EVENTS_KEPT.toMillis()),
                TopicConfig.DELETE_RETENTION_MS_CONFIG,
                Long.toString(TOMBSTONES_KEPT.toMillis()),
                TopicConfig.SEGMENT_MS_CONFIG,
                Long.toString(SEGMENT_AGE.toMillis()),
                TopicConfig.MAX_MESSAGE_BYTES_CONFIG,
                LARGEST_RECORD));
  }

  private Map<String, Object> only(Set<String> known) {
    Map<String, Object> chosen = new HashMap<>(settings);
    chosen.keySet().retainAll(known);
    chosen.remove(ConsumerConfig.GROUP_ID_CONFIG);
    return chosen;
  }
}
