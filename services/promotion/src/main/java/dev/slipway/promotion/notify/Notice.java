package dev.slipway.promotion.notify;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Optional;

/** Something that the {@link WebhookSender} posts. */
public interface Notice {
  /** Stays the same when it is sent again. */
  String id();

  /**
   * The post, to where the Secret says.
   *
   * @throws UnusableSecret if the Secret lacks what it needs
   */
  HttpRequest request(ReceiverSecret secret, Webhook.Format format);

  /** For a status, such as "The webhook of the Secret chat did not get Promoted". */
  String undelivered(String secretName);

  default boolean acceptedWith(int statusCode) {
    return statusCode / 100 == 2;
  }

  /**
   * The pause before the next try; empty to give up.
   *
   * @param failures how many tries have failed, this one too
   */
  Optional<Duration> retryAfter(int failures, DeliveryFault fault);
}
