package dev.slipway.gateway.kafka;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.config.ServiceConfig;
import dev.slipway.common.kafka.DeadLetters;
import dev.slipway.common.kafka.EventLag;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.store.Store;
import dev.slipway.common.store.StoreUnavailable;
import dev.slipway.gateway.access.SpecTopics;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.events.EventRecorder;
import dev.slipway.gateway.results.ResultHistory;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.process.Backoff;
import io.smallrye.common.annotation.Identifier;
import io.smallrye.reactive.messaging.annotations.Blocking;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.eclipse.microprofile.reactive.messaging.Incoming;
import org.jboss.logging.Logger;

/**
 * The gateway's Kafka consumers. They retry while the database is down, and dead-letter a bad
 * record so that it blocks nothing.
 */
@Singleton
class GatewayConsumers {
  private static final Logger LOG = Logger.getLogger(GatewayConsumers.class);

  /** The most record bytes in one transaction. It bounds memory, and how long locks are held. */
  private static final int BATCH_BYTES = 256 * 1024;

  private final SpecStore specs;
  private final KafkaAdmission admission;
  private final ResultHistory results;
  private final EventRecorder events;
  private final DeadLetters deadLetters;

  private final EventLag lag;
  private final InputLimits limits;

  GatewayConsumers(
      SpecStore specs,
      KafkaAdmission admission,
      ResultHistory results,
      EventRecorder events,
      DeadLetters deadLetters,
      EventLag lag,
      GatewayConfig config) {
    this.specs = specs;
    this.admission = admission;
    this.results = results;
    this.events = events;
    this.deadLetters = deadLetters;

    this.lag = lag;
    this.limits = config.limits();
  }

  @Produces
  @Singleton
  @Identifier("gateway-consumer")
  static Map<String, Object> settings(ServiceConfig config) {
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
  static Map<String, Object> specSettings(ServiceConfig config, SpecTopics topics) {
    Map<String, Object> settings = settings(config);
    settings.put("topics", String.join(",", topics.names()));
    return settings;
  }

  @Incoming("spec")
  @Blocking
  void specs(ConsumerRecords<byte[], byte[]> records) {
    inBatches(records, batch -> admit(batch, admission::fromUsers));
  }

  @Incoming("child-spec")
  @Blocking
  void childSpecs(ConsumerRecords<byte[], byte[]> records) {
    inBatches(records, batch -> admit(batch, admission::fromServices));
  }

  @Incoming("apply-results")
  @Blocking
  void applyResults(ConsumerRecords<byte[], byte[]> records) {
    inBatches(records, batch -> results.add(batch.stream().map(GatewayConsumers::event).toList()));
  }

  /** Unlike the cache, this goes on where the last gateway stopped, so no change is missed. */
  @Incoming("status")
  @Blocking
  void statuses(ConsumerRecords<byte[], byte[]> records) {
    inBatches(
        records,
        batch ->
            events.addStatuses(
                batch.stream().map(ConsumerRecord::value).filter(Objects::nonNull).toList()));
  }

  private void admit(
      List<ConsumerRecord<byte[], byte[]>> batch, Consumer<List<KafkaAdmission.Arrival>> handler) {
    handler.accept(
        batch.stream()
            .map(
                record ->
                    new KafkaAdmission.Arrival(
                        record.topic(), SubmissionParser.read(record, limits)))
            .toList());
    batch.forEach(lag::taken);
  }

  private static CloudEvent event(ConsumerRecord<byte[], byte[]> record) {
    return Json.read(requireNonNull(record.value()), CloudEvent.class);
  }

  /** Records of one poll share a transaction. No record waits for more to arrive. */
  private void inBatches(
      ConsumerRecords<byte[], byte[]> records,
      Consumer<List<ConsumerRecord<byte[], byte[]>>> handler) {
    specs.awaitOpen();
    List<ConsumerRecord<byte[], byte[]>> batch = new ArrayList<>();
    int bytes = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (bytes + record.serializedValueSize() > BATCH_BYTES) {
        handleBatch(batch, handler);
        batch = new ArrayList<>();
        bytes = 0;
      }
      batch.add(record);
      bytes += record.serializedValueSize();
    }
    handleBatch(batch, handler);
  }

  private void handleBatch(
      List<ConsumerRecord<byte[], byte[]>> batch,
      Consumer<List<ConsumerRecord<byte[], byte[]>>> handler) {
    if (batch.size() > 1) {
      try {
        handler.accept(batch);
        return;
      } catch (RuntimeException notAllAtOnce) {
        LOG.debugf("%d records are taken one by one", batch.size());
      }
    }
    // Taking them one by one isolates a bad record, and retries while the database is down.
    for (ConsumerRecord<byte[], byte[]> record : batch) {
      Backoff.SERVERS.retry(
          () -> handle(record, () -> handler.accept(List.of(record))),
          failure ->
              LOG.warnf(
                  "%s waits: %s", DeadLetters.position(record), ErrorMessages.describe(failure)));
    }
  }

  private void handle(ConsumerRecord<byte[], byte[]> record, Runnable handler) {
    try {
      handler.run();
    } catch (StoreUnavailable e) {
      throw e;
    } catch (RuntimeException e) {
      String fault =
          e instanceof MalformedRecord
              ? String.valueOf(e.getMessage())
              : "it could not be processed (" + e.getClass().getSimpleName() + ")";
      KafkaClients.answer(deadLetters.report(Store.sourceOf("gateway"), record, fault));
    }
  }
}
