package dev.slipway.promotion.notifier;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.notifier.NotifierSpec;
import dev.slipway.model.kinds.notifier.NotifierSpec.NotifierEvent;
import dev.slipway.promotion.notify.WebhookQueue;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A {@link NotifierProgress} in memory, which knows whether it has changed. */
final class NotifierLedger {
  private static final long LONGEST_PAUSE_MILLIS = 10_000;

  private final long generation;
  private final Map<String, Incident> incidents;
  private final Map<String, String> synced;
  private final Map<String, String> commits;
  private @Nullable String commitServer;
  private @Nullable Instant lastDelivery;
  private boolean changed;

  /** Keeps only what this spec has a use for. */
  NotifierLedger(NotifierProgress stored, NotifierSpec spec, long generation) {
    boolean posts = spec.webhook() != null;
    this.generation = generation;
    this.incidents = new HashMap<>(posts ? stored.incidents() : Map.of());
    this.synced =
        new HashMap<>(posts && spec.tells(NotifierEvent.SYNCED) ? stored.synced() : Map.of());
    this.commits = new HashMap<>(spec.commitStatus() != null ? stored.commits() : Map.of());
    this.commitServer = stored.commitServer();
    this.lastDelivery = stored.lastDelivery();
    this.changed = generation != stored.generation();
  }

  Optional<Incident> incident(ResourceKey key) {
    return Optional.ofNullable(incidents.get(idOf(key)));
  }

  void setIncident(ResourceKey key, @Nullable Incident incident) {
    set(incidents, idOf(key), incident);
  }

  Optional<String> synced(ResourceKey key) {
    return Optional.ofNullable(synced.get(idOf(key)));
  }

  void setSynced(ResourceKey key, @Nullable String version) {
    set(synced, idOf(key), version);
  }

  Optional<String> commit(ResourceKey application) {
    return Optional.ofNullable(commits.get(application.name()));
  }

  void setCommit(ResourceKey application, @Nullable String status) {
    set(commits, application.name(), status);
  }

  /** Another server has none of the statuses. */
  void useCommitServer(String digest) {
    if (!digest.equals(commitServer)) {
      commitServer = digest;
      commits.clear();
      changed = true;
    }
  }

  void delivered(Instant now) {
    lastDelivery = now.truncatedTo(ChronoUnit.SECONDS);
    changed = true;
  }

  boolean changed() {
    return changed;
  }

  /**
   * How long what is harmless to do again, such as a commit status, may stay unstored: a
   * millisecond for each entry, since each write holds them all.
   */
  Duration pauseBetweenWrites() {
    int entries = incidents.size() + synced.size() + commits.size();
    return Duration.ofMillis(Math.min(entries, LONGEST_PAUSE_MILLIS));
  }

  /** What to store. It counts as unchanged from here. */
  NotifierProgress checkpoint(WebhookQueue<Notification> queue) {
    changed = false;
    return new NotifierProgress(
        generation, incidents, synced, commitServer, commits, queue, lastDelivery);
  }

  private <V> void set(Map<String, V> map, String id, @Nullable V value) {
    V before = value == null ? map.remove(id) : map.put(id, value);
    changed |= !Objects.equals(before, value);
  }

  private static String idOf(ResourceKey key) {
    return key.kind() + "/" + key.name();
  }
}
