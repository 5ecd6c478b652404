package dev.slipway.gateway.intake;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.Backoff;
import dev.slipway.common.ChassisConfig;
import dev.slipway.common.Faults;
import dev.slipway.common.kafka.DeadLetters;
import dev.slipway.common.kafka.EventLag;
import dev.slipway.common.kafka.Kafka;
import dev.slipway.common.store.Store;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.common.trace.Traces;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.access.SpecTopics;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Json;
import dev.slipway.model.Limits;
import dev.slipway.model.event.CloudEvent;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.StreamSupport;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jboss.logging.Logger;

/**
 * The gateway's Kafka consumers. A record waits out a database that is away, and a bad one blocks
 * nothing.
 */
@Singleton
class Consumers {
  private static final Logger LOG = Logger.getLogger(Consumers.class);

  private final SpecStore specs;
  private final SpecIntake intake;
  private final ResultHistory results;
  private final DeadLetters deadLetters;
  private final Traces traces;
  private final EventLag lag;
  private final Limits limits;

  Consumers(
      SpecStore specs,
      SpecIntake intake,
      ResultHistory results,
      DeadLetters deadLetters,
      Traces traces,
      EventLag lag,
      GatewayConfig config) {
    this.specs = specs;
    this.intake = intake;
    this.results = results;
    this.deadLetters = deadLetters;
    this.traces = traces;
    this.lag = lag;
    this.limits = config.limits();
  }

  @Produces
  @Singleton
  @Identifier("gateway-consumer")
  static Map<String, Object> settings(ChassisConfig config) {
    Map<String, Object> settings = new HashMap<>();
    settings.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    // By default a consumer also gets what a publisher sent in a transaction that it then aborted.
    settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
    settings.put(ConsumerConfig.SESSION_TIMEOUT_MS_CONFIG, 10_000);
    settings.put(ConsumerConfig.HEARTBEAT_INTERVAL_MS_CONFIG, 1_000);
    config
        .instance()
        .ifPresent(name -> settings.put(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG, name));
    return settings;
  }

  @Produces
  @Singleton
  @Identifier("gateway-spec-consumer")
  static Map<String, Object> specSettings(ChassisConfig config, SpecTopics topics) {
    Map<String, Object> settings = settings(config);
    settings.put("topics", String.join(",", topics.names()));
    return settings;
  }

  @Incoming("spec")
  @Blocking
  void specs(ConsumerRecords<byte[], byte[]> records) {
    each(
        records,
        record -> admit(record, submission -> intake.fromUser(submission, record.topic())));
  }

  @Incoming("child-spec")
  @Blocking
  void childSpecs(ConsumerRecords<byte[], byte[]> records) {
    each(records, record -> admit(record, intake::fromService));
  }

  @Incoming("apply-results")
  @Blocking
  void applyResults(ConsumerRecords<byte[], byte[]> records) {
    specs.awaitOpen();
    try {
      results.add(
          StreamSupport.stream(records.spliterator(), false).map(Consumers::event).toList());
    } catch (RuntimeException notAllAtOnce) {
      // One by one, a bad record is singled out and an absent database is waited for.
      each(records, record -> results.add(List.of(event(record))));
    }
  }

  private void admit(ConsumerRecord<byte[], byte[]> record, Consumer<Submission> door) {
    Submission submission = Submissions.read(record, limits);
    traces.within(
        "gateway",
        "admit " + record.topic(),
        submission.traceparent(),
        () -> {
          door.accept(submission);
          return true;
        });
    lag.taken(record);
  }

  private static CloudEvent event(ConsumerRecord<byte[], byte[]> record) {
    return Json.read(requireNonNull(record.value()), CloudEvent.class);
  }

  private void each(
      ConsumerRecords<byte[], byte[]> records, Consumer<ConsumerRecord<byte[], byte[]>> handler) {
    specs.awaitOpen();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      Backoff.SERVERS.persist(
          () -> handle(record, handler),
          failure ->
              LOG.warnf("%s waits: %s", DeadLetters.position(record), Faults.describe(failure)));
    }
  }

  private boolean handle(
      ConsumerRecord<byte[], byte[]> record, Consumer<ConsumerRecord<byte[], byte[]>> handler) {
    try {
      handler.accept(record);
    } catch (StoreUnavailable e) {
      throw e;
    } catch (RuntimeException e) {
      String fault =
          e instanceof Garbage
              ? String.valueOf(e.getMessage())
              : "it could not be processed (" + e.getClass().getSimpleName() + ")";
      Kafka.answer(deadLetters.report(Store.sourceOf("gateway"), record, fault));
    }
    return true;
  }
}
