package dev.slipway.promotion.notify;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.promotion.RolloutSpec.Subject;
import dev.slipway.process.Backoff;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/**
 * A verdict, as a webhook gets it.
 *
 * @param id stays the same when it is sent again
 */
public record WebhookEvent(
    String id,
    String event,
    String namespace,
    String rollout,
    Subject subject,
    String cluster,
    String revision,
    int step,
    String reason,
    String message)
    implements Notice {
  private static final int TRIES = 12;
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(10));

  @Override
  public HttpRequest request(ReceiverSecret secret, Webhook.Format format) {
    Object body = format == Webhook.Format.JSON ? this : Map.of("text", SlackText.escape(text()));
    return ReceiverSecret.jsonPost(secret.url(), body).build();
  }

  @Override
  public String undelivered(String secretName) {
    return "The webhook of the Secret " + secretName + " did not get " + event;
  }

  @Override
  public Optional<Duration> retryAfter(int failures, DeliveryFault fault) {
    return failures < TRIES ? Optional.of(BACKOFF.after(failures)) : Optional.empty();
  }

  private String text() {
    return "%s: %s %s/%s in %s, revision %s (Rollout %s). %s"
        .formatted(
            event, subject.kind(), namespace, subject.name(), cluster, revision, rollout, message);
  }
}
