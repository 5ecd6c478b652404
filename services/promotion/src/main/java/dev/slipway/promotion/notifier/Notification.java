package dev.slipway.promotion.notifier;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import dev.slipway.model.Excerpts;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.notifier.NotifierSpec.NotifierEvent;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.process.Backoff;
import dev.slipway.promotion.notifier.ChangeTracker.News;
import dev.slipway.promotion.notify.DeliveryFault;
import dev.slipway.promotion.notify.Notice;
import dev.slipway.promotion.notify.ReceiverSecret;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One message, as the format {@code json} posts it.
 *
 * @param counts how many resources have each event
 * @param changes most urgent first. For Slack they may be fewer than are counted
 */
record Notification(
    String id,
    String namespace,
    String notifier,
    Instant time,
    Map<String, Long> counts,
    List<Change> changes)
    implements Notice {
  static final int MOST_CHANGES = 1000;

  private static final int LONGEST_CAUSE = 1000;
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(1));

  /** These may be about this one message, which must not keep the later ones back for ever. */
  private static final Set<Integer> BAD_MESSAGE = Set.of(400, 413, 422);

  private static final int TRIES_OF_A_BAD_MESSAGE = 30;

  /** What has happened to one resource. */
  record Change(
      NotifierEvent event,
      String kind,
      String name,
      @Nullable String revision,
      String reason,
      String message,
      @Nullable String advice,
      @Nullable String url) {
    static Change of(News news) {
      Obstacle cause = news.facts().cause();
      return new Change(
          news.event(),
          news.key().kind(),
          news.key().name(),
          news.facts().revision(),
          cause.reason(),
          Excerpts.text(cause.message(), LONGEST_CAUSE),
          cause.advice().isEmpty() ? null : cause.advice(),
          news.facts().url());
    }
  }

  static Notification of(ResourceKey notifier, List<News> news, Instant now) {
    return new Notification(
        UUID.randomUUID().toString(),
        notifier.namespace(),
        notifier.name(),
        now.truncatedTo(ChronoUnit.SECONDS),
        news.stream()
            .collect(groupingBy(each -> each.event().wireName(), LinkedHashMap::new, counting())),
        news.stream().limit(MOST_CHANGES).map(Change::of).toList());
  }

  @Override
  public HttpRequest request(ReceiverSecret secret, Webhook.Format format) {
    Object body = format == Webhook.Format.JSON ? this : Map.of("text", SlackMessage.of(this));
    return ReceiverSecret.jsonPost(secret.url(), body).build();
  }

  @Override
  public String undelivered(String secretName) {
    return "The webhook of the Secret " + secretName + " did not get the message of " + time;
  }

  @Override
  public Optional<Duration> retryAfter(int failures, DeliveryFault fault) {
    return failures >= TRIES_OF_A_BAD_MESSAGE && BAD_MESSAGE.contains(fault.statusCode())
        ? Optional.empty()
        : Optional.of(BACKOFF.after(failures));
  }
}
