package dev.slipway.promotion.notifier;

import static java.util.Comparator.comparing;

import dev.slipway.model.Attention;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec.NotifierEvent;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Compares resources with what a webhook was told of them, and collects the news. Only what was
 * told needs storing: after a restart, the same comparison finds the rest again.
 */
final class ChangeTracker {
  /** News that is not in a message yet. */
  record News(NotifierEvent event, ResourceFacts facts) {
    ResourceKey key() {
      return facts.resource().key();
    }
  }

  private final NotifierSpec spec;
  private final NotifierLedger ledger;
  private final StuckTimers timers = new StuckTimers();
  private final Map<ResourceKey, News> untold = new HashMap<>();
  private @Nullable Burst burst;

  ChangeTracker(NotifierSpec spec, NotifierLedger ledger) {
    this.spec = spec;
    this.ledger = ledger;
  }

  /**
   * Takes in a resource's present state.
   *
   * @param baseline the spec is new, so that being Ready already is no news
   */
  void observe(ResourceFacts facts, boolean baseline, Instant now) {
    ResourceKey key = facts.resource().key();
    if (ledger.incident(key).filter(told -> !told.isOf(facts)).isPresent()) {
      drop(key);
    }
    NotifierEvent trouble =
        switch (facts.attention()) {
          case FAILED -> NotifierEvent.FAILED;
          case HELD -> NotifierEvent.HELD;
          default -> null;
        };
    if (facts.attention() == Attention.SUSPENDED) {
      timers.stop(key);
      untold.remove(key);
    } else if (trouble != null && spec.tells(trouble)) {
      timers.stop(key);
      offerIfNews(trouble, facts, now);
    } else if (facts.resource().ready()) {
      timers.stop(key);
      ready(facts, baseline, now);
    } else if (facts.attention() == Attention.NONE) {
      drop(key);
    } else {
      waiting(facts, now);
    }
  }

  /** For a resource that is gone, or no longer selected. Nobody is told. */
  void drop(ResourceKey key) {
    timers.stop(key);
    untold.remove(key);
    ledger.setIncident(key, null);
    ledger.setSynced(key, null);
  }

  /** The resources that may have become stuck, to be observed again. */
  List<ResourceKey> takeOverdue(Instant now) {
    return timers.takeDue(now);
  }

  Optional<Instant> nextOverdue() {
    return timers.next();
  }

  /** When the news should become a message; empty if there is none. */
  Optional<Instant> burstEnd() {
    return Optional.ofNullable(burst)
        .filter(unused -> !untold.isEmpty())
        .map(found -> found.endsAt(untold.size()));
  }

  /** The most urgent news, which counts as told from now on. */
  List<News> take(int most) {
    List<News> taken =
        untold.values().stream()
            .sorted(comparing(News::event).thenComparing(news -> news.key().toString()))
            .limit(most)
            .toList();
    for (News news : taken) {
      untold.remove(news.key());
      boolean ready =
          news.event() == NotifierEvent.RECOVERED || news.event() == NotifierEvent.SYNCED;
      ledger.setIncident(news.key(), ready ? null : Incident.of(news.event(), news.facts()));
      if (ready && spec.tells(NotifierEvent.SYNCED)) {
        ledger.setSynced(news.key(), versionOf(news.facts()));
      }
    }
    return taken;
  }

  private void ready(ResourceFacts facts, boolean baseline, Instant now) {
    ResourceKey key = facts.resource().key();
    if (ledger.incident(key).isPresent() && spec.tells(NotifierEvent.RECOVERED)) {
      offer(NotifierEvent.RECOVERED, facts, now);
      return;
    }
    ledger.setIncident(key, null);
    if (spec.tells(NotifierEvent.SYNCED)) {
      String version = versionOf(facts);
      if (baseline && ledger.synced(key).isEmpty()) {
        ledger.setSynced(key, version);
      }
      if (!ledger.synced(key).equals(Optional.of(version))) {
        offer(NotifierEvent.SYNCED, facts, now);
        return;
      }
    }
    untold.remove(key);
  }

  /** Other news stands, or a resource that fails between quick retries would never be told of. */
  private void waiting(ResourceFacts facts, Instant now) {
    ResourceKey key = facts.resource().key();
    untold.computeIfPresent(
        key, (unused, news) -> news.event() == NotifierEvent.HELD ? null : news);
    if (spec.tells(NotifierEvent.STUCK)
        && !timers.start(key, facts.since().orElse(now).plus(spec.stuckAfter())).isAfter(now)) {
      offerIfNews(NotifierEvent.STUCK, facts, now);
    }
  }

  private void offerIfNews(NotifierEvent event, ResourceFacts facts, Instant now) {
    ResourceKey key = facts.resource().key();
    if (Incident.of(event, facts).isNewsAfter(ledger.incident(key).orElse(null))) {
      offer(event, facts, now);
    } else {
      untold.remove(key);
    }
  }

  private void offer(NotifierEvent event, ResourceFacts facts, Instant now) {
    Instant first = burst == null || untold.isEmpty() ? now : burst.first();
    if (untold.put(facts.resource().key(), new News(event, facts)) == null) {
      burst = new Burst(first, now);
    }
  }

  private static String versionOf(ResourceFacts facts) {
    var metadata = facts.resource().metadata();
    return Incident.digest(metadata.uid() + "/" + metadata.generation() + "/" + facts.revision());
  }
}
