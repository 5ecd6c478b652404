package dev.slipway.gateway.events;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.store.Transaction;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Digests;
import dev.slipway.model.Excerpts;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.ResourceEvent;
import dev.slipway.model.event.StatusUpdate;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Stores the events that statuses and apply results amount to. A batch is one transaction, and it
 * writes only if there is news. What is replayed adds nothing.
 */
@Singleton
public class EventRecorder {
  private static final Logger LOG = Logger.getLogger(EventRecorder.class);
  private static final int LONGEST_MESSAGE = 1000;

  /** The identities of the milestones in the status of this sequence, by aspect. */
  private record Baseline(String uid, long sequence, Map<String, String> identities) {}

  private record Reported(StatusUpdate update, long sequence, Instant time) {}

  private final SpecStore specs;

  EventRecorder(SpecStore specs) {
    this.specs = specs;
  }

  /** Takes the values of records of the status topic, in their order. */
  public void addStatuses(List<byte[]> values) {
    List<Reported> statuses = values.stream().flatMap(value -> read(value).stream()).toList();
    if (!statuses.isEmpty()) {
      specs.write(catalog -> addStatuses(catalog.transaction(), statuses));
    }
  }

  public void addResults(Transaction transaction, List<ApplyResult> results) {
    List<EventLog.Entry> heals = new ArrayList<>();
    for (ApplyResult result : results) {
      Milestones.of(result)
          .ifPresent(
              heal ->
                  heals.add(
                      entry(
                          transaction,
                          result.id() + " " + result.part(),
                          ResourceKey.parse(result.subject()).orElseThrow(),
                          result.uid(),
                          result.finishedAt(),
                          heal)));
    }
    EventLog.add(transaction, heals);
  }

  private static void addStatuses(Transaction transaction, List<Reported> statuses) {
    // During a rebalance, two gateways may hold the same records.
    EventLog.lock(transaction);
    Map<String, Baseline> baselines = baselinesOf(transaction, statuses);
    Map<String, Baseline> changed = new HashMap<>();
    List<EventLog.Entry> events = new ArrayList<>();
    for (Reported status : statuses) {
      StatusUpdate update = status.update();
      Baseline before =
          baselines.getOrDefault(update.uid(), new Baseline(update.uid(), -1, Map.of()));
      if (status.sequence() <= before.sequence()) {
        continue;
      }
      Map<String, String> identities = new HashMap<>();
      Milestones.of(update, before.identities())
          .forEach(
              (aspect, milestone) -> {
                identities.put(aspect, milestone.identity());
                if (!milestone.identity().equals(before.identities().get(aspect))) {
                  String origin = Digests.of(List.of(update.uid(), status.sequence(), aspect));
                  events.add(
                      entry(
                          transaction,
                          origin,
                          update.key(),
                          update.uid(),
                          status.time(),
                          milestone));
                }
              });
      if (!before.identities().entrySet().containsAll(identities.entrySet())) {
        Baseline after = new Baseline(update.uid(), status.sequence(), identities);
        baselines.put(update.uid(), after);
        changed.put(update.uid(), after);
      }
    }
    EventLog.add(transaction, events);
    store(transaction, changed.values());
  }

  /** Forgets the baselines of resources that are gone, once their statuses cannot come again. */
  public static void dropBaselines(Transaction transaction, Duration olderThan) {
    EventLog.lock(transaction);
    transaction.sql(
        """
        delete from event_baseline gone
        where extract(epoch from now() - noted_at) > cast(?1 as bigint)
          and not exists (select from spec where spec.uid = gone.uid)
        returning 1""",
        Integer.class,
        olderThan.toSeconds());
  }

  private static Map<String, Baseline> baselinesOf(
      Transaction transaction, List<Reported> statuses) {
    Map<String, Baseline> baselines = new HashMap<>();
    transaction
        .sql(
            "select body from event_baseline where uid = any(" + Transaction.textsIn("?1") + ")",
            String.class,
            Json.text(statuses.stream().map(status -> status.update().uid()).distinct().toList()))
        .stream()
        .map(body -> Json.read(body, Baseline.class))
        .forEach(baseline -> baselines.put(baseline.uid(), baseline));
    return baselines;
  }

  private static void store(Transaction transaction, Collection<Baseline> baselines) {
    if (!baselines.isEmpty()) {
      transaction.sql(
          """
          insert into event_baseline (uid, body)
          select given ->> 'uid', cast(given as text)
          from json_array_elements(cast(cast(?1 as text) as json)) as given
          on conflict (uid) do update set body = excluded.body, noted_at = now()
          returning 1""",
          Integer.class,
          Json.text(baselines));
    }
  }

  private static EventLog.Entry entry(
      Transaction transaction,
      String origin,
      ResourceKey key,
      String uid,
      Instant time,
      Milestone milestone) {
    // PostgreSQL reads no JSON that holds a NUL, or half of a surrogate pair.
    String message =
        Excerpts.text(milestone.message(), LONGEST_MESSAGE).replaceAll("[\\x00\\p{Cs}]", "");
    return new EventLog.Entry(
        origin,
        new ResourceEvent(
            EventLog.nextSequence(transaction),
            time,
            key.kind(),
            key.namespace(),
            key.name(),
            uid,
            milestone.type(),
            milestone.reason(),
            message));
  }

  private static Optional<Reported> read(byte[] value) {
    try {
      CloudEvent event = Json.read(value, CloudEvent.class);
      StatusUpdate update = event.dataAs(EventTypes.STATUS, StatusUpdate.class);
      requireNonNull(update.uid());
      requireNonNull(update.status());
      return Optional.of(
          new Reported(
              update,
              Long.parseLong(requireNonNull(event.sequence())),
              requireNonNullElse(event.time(), Instant.now())));
    } catch (RuntimeException e) {
      LOG.debug("A status cannot be read; the cache's follower reports it");
      return Optional.empty();
    }
  }
}
