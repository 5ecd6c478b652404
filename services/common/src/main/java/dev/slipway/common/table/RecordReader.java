package dev.slipway.common.table;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.slipway.common.kafka.DeadLetters;
import dev.slipway.common.kafka.EventLag;
import dev.slipway.common.kafka.RecordSender;
import dev.slipway.common.store.Store;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.event.Topics;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;

/**
 * Reads one record of either compacted topic into the cache.
 *
 * @param awaited held without the details of their statuses, unless they are among {@code kinds}
 *     too
 */
record RecordReader(
    ResourceCache cache,
    Topics topics,
    DeadLetters deadLetters,
    EventLag lag,
    Set<String> kinds,
    Set<String> awaited) {

  void accept(ConsumerRecord<String, byte[]> record) {
    lag.taken(record);
    Optional<ResourceKey> key = Optional.ofNullable(record.key()).flatMap(ResourceKey::parse);
    if (key.isEmpty()) {
      report(record, "the key is not Kind/namespace/name");
    } else if (kinds.contains(key.get().kind()) || awaited.contains(key.get().kind())) {
      try {
        read(key.get(), record);
      } catch (RuntimeException e) {
        report(record, "not a numbered record of Slipway for its key");
        tableOf(record.topic()).damage(key.get());
        cache.announce(key.get(), damageOf(record.topic()));
      }
    }
  }

  /** Has the writers publish again what a topic has lost: all below each partition's new start. */
  void lostBelow(String topic, Function<Integer, Long> startOfPartition) {
    // A reader that has missed the tombstone of a desired state would go on working on it.
    boolean tombstonesToo = topic.equals(topics.desiredState());
    tableOf(topic)
        .lose(
            entry ->
                (tombstonesToo || entry.value() != null)
                    && entry.offset() < startOfPartition.apply(entry.partition()))
        .forEach(key -> cache.announce(key, damageOf(topic)));
  }

  private void read(ResourceKey key, ConsumerRecord<String, byte[]> record) {
    CloudEvent event = record.value() == null ? null : Json.read(record.value(), CloudEvent.class);
    long sequence =
        Long.parseLong(event != null ? requireNonNull(event.sequence()) : sequenceHeader(record));
    if (record.topic().equals(topics.desiredState())) {
      ParsedDesired wanted =
          event == null ? null : ParsedDesired.of(event.dataAs(EventTypes.DESIRED, Desired.class));
      check(
          wanted == null
              || (wanted.desired().key().equals(key) && wanted.desired().metadata().uid() != null));
      cache.origins().note(key, event);
      cache.acceptDesired(key, sequence, wanted, record.partition(), record.offset());
    } else {
      StatusUpdate update =
          event == null ? null : event.dataAs(EventTypes.STATUS, StatusUpdate.class);
      check(
          update == null
              || (update.key().equals(key) && update.uid() != null && update.status() != null));
      cache.acceptStatus(
          key,
          sequence,
          update == null || kinds.contains(key.kind()) ? update : withoutDetails(update),
          record.partition(),
          record.offset());
    }
  }

  private static StatusUpdate withoutDetails(StatusUpdate update) {
    Status whole = update.status();
    HeldPlan held = whole.held();
    return StatusUpdate.of(
        update.key(),
        update.uid(),
        new Status(
            whole.observedGeneration(),
            whole.phase(),
            whole.conditions(),
            held == null ? null : new HeldPlan(held.digest(), held.summary(), List.of()),
            List.of(),
            Json.object()));
  }

  private static String sequenceHeader(ConsumerRecord<?, ?> record) {
    Header header = requireNonNull(record.headers().lastHeader(RecordSender.SEQUENCE_HEADER));
    return new String(header.value(), UTF_8);
  }

  private static void check(boolean whole) {
    if (!whole) {
      throw new IllegalArgumentException("the record is incomplete, or is about another key");
    }
  }

  private void report(ConsumerRecord<String, byte[]> record, String fault) {
    // Not awaited: the record stays on its topic, and the next start reports it again.
    var unused = deadLetters.report(Store.sourceOf("tables"), record, fault);
  }

  private TopicTable<?> tableOf(String topic) {
    return topic.equals(topics.desiredState()) ? cache.desired() : cache.statuses();
  }

  private ResourceCache.What damageOf(String topic) {
    return topic.equals(topics.desiredState())
        ? ResourceCache.What.DESIRED_DAMAGED
        : ResourceCache.What.STATUS_DAMAGED;
  }
}
