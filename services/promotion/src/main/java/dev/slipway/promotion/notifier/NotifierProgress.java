package dev.slipway.promotion.notifier;

import dev.slipway.promotion.notify.WebhookQueue;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a Notifier has told, and the messages that are still on their way.
 *
 * @param generation of the spec with which it last read its namespace
 * @param incidents by {@code Kind/name}
 * @param synced by {@code Kind/name}, a digest of what each was last Ready on; only for Synced
 * @param commitServer a digest of the server that {@code commits} were set on
 * @param commits by Application, its last commit status
 */
public record NotifierProgress(
    long generation,
    Map<String, Incident> incidents,
    Map<String, String> synced,
    @Nullable String commitServer,
    Map<String, String> commits,
    WebhookQueue<Notification> queue,
    @Nullable Instant lastDelivery) {
  static final NotifierProgress NONE =
      new NotifierProgress(0, Map.of(), Map.of(), null, Map.of(), WebhookQueue.empty(), null);
}
