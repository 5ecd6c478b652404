package dev.slipway.promotion.notify;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The posts that one Rollout or Notifier has yet to make. It commits with the changes that they
 * report.
 *
 * @param known the ids of the notices that were ever put in by {@link #with}
 * @param lost why the last delivery that was given up on could not be sent
 */
public record WebhookQueue<N extends Notice>(
    List<String> known,
    @JsonProperty("letters") List<Delivery<N>> deliveries,
    @Nullable String lost) {

  /** A notice on its way to one webhook. */
  public record Delivery<N extends Notice>(
      N notice, Webhook to, int failures, Instant due, @Nullable String fault) {}

  public static <N extends Notice> WebhookQueue<N> empty() {
    return new WebhookQueue<>(List.of(), List.of(), null);
  }

  /** Takes in the notices that it has not seen. */
  public WebhookQueue<N> with(List<N> notices, List<Webhook> webhooks, Instant now) {
    List<String> ids = new ArrayList<>(known);
    List<Delivery<N>> all = new ArrayList<>(deliveries);
    for (N notice : notices) {
      if (!ids.contains(notice.id())) {
        ids.add(notice.id());
        webhooks.stream()
            .distinct()
            .forEach(to -> all.add(new Delivery<>(notice, to, 0, now, null)));
      }
    }
    return new WebhookQueue<>(ids, all, lost);
  }

  /** Takes in a notice that is offered only once, so its id need not be kept. */
  public WebhookQueue<N> plus(N notice, Webhook to, Instant now) {
    List<Delivery<N>> all = new ArrayList<>(deliveries);
    all.add(new Delivery<>(notice, to, 0, now, null));
    return new WebhookQueue<>(known, all, lost);
  }

  /** Makes every delivery due at this webhook, as after someone has mended it. */
  public WebhookQueue<N> retriedAt(Webhook to, Instant now) {
    return new WebhookQueue<>(
        known,
        deliveries.stream()
            .map(old -> new Delivery<>(old.notice(), to, old.failures(), now, old.fault()))
            .toList(),
        lost);
  }

  public WebhookQueue<N> withoutLoss() {
    return new WebhookQueue<>(known, deliveries, null);
  }

  /** What keeps or kept a notice from its webhook. */
  public @Nullable String trouble() {
    return deliveries.stream()
        .flatMap(delivery -> Optional.ofNullable(delivery.fault()).stream())
        .findFirst()
        .orElse(lost);
  }

  /** Each webhook's oldest delivery, so that each gets them in order and none delays another. */
  List<Delivery<N>> next() {
    Set<Webhook> seen = new HashSet<>();
    return deliveries.stream().filter(delivery -> seen.add(delivery.to())).toList();
  }

  WebhookQueue<N> after(Delivery<N> tried, Optional<DeliveryFault> outcome, Instant now) {
    List<Delivery<N>> rest = new ArrayList<>(deliveries);
    int place = rest.indexOf(tried);
    rest.remove(place);
    if (outcome.isEmpty()) {
      return new WebhookQueue<>(known, rest, lost);
    }
    DeliveryFault fault = outcome.get();
    String why = tried.notice().undelivered(tried.to().secretRef().name()) + ": " + fault.why();
    int failures = tried.failures() + 1;
    Duration backoff = tried.notice().retryAfter(failures, fault).orElse(null);
    if (backoff == null) {
      return new WebhookQueue<>(
          known, rest, failures == 1 ? why : why + "; given up after " + failures + " tries");
    }
    Duration pause = backoff.compareTo(fault.askedPause()) > 0 ? backoff : fault.askedPause();
    rest.add(place, new Delivery<>(tried.notice(), tried.to(), failures, now.plus(pause), why));
    return new WebhookQueue<>(known, rest, lost);
  }
}
