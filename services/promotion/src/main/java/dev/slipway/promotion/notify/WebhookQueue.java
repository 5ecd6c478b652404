package dev.slipway.promotion.notify;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.process.Backoff;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The webhook calls that one Rollout has yet to make. It commits with the verdicts that they
 * report.
 *
 * @param known the ids of the events that were ever put in
 * @param lost why the last delivery that was given up on could not be sent
 */
public record WebhookQueue(
    List<String> known, @JsonProperty("letters") List<Delivery> deliveries, @Nullable String lost) {
  public static final WebhookQueue EMPTY = new WebhookQueue(List.of(), List.of(), null);

  private static final int TRIES = 12;
  private static final Backoff BACKOFF = new Backoff(Duration.ofSeconds(1), Duration.ofMinutes(10));

  /** An event on its way to one webhook. */
  public record Delivery(
      WebhookEvent notice, Webhook to, int failures, Instant due, @Nullable String fault) {}

  /** Takes in the events that it has not seen. */
  public WebhookQueue with(List<WebhookEvent> events, List<Webhook> webhooks, Instant now) {
    List<String> ids = new ArrayList<>(known);
    List<Delivery> all = new ArrayList<>(deliveries);
    for (WebhookEvent notice : events) {
      if (!ids.contains(notice.id())) {
        ids.add(notice.id());
        webhooks.stream().distinct().forEach(to -> all.add(new Delivery(notice, to, 0, now, null)));
      }
    }
    return new WebhookQueue(ids, all, lost);
  }

  /** What keeps or kept an event from its webhook. */
  public @Nullable String trouble() {
    return deliveries.stream()
        .flatMap(delivery -> Optional.ofNullable(delivery.fault()).stream())
        .findFirst()
        .orElse(lost);
  }

  /** Each webhook's oldest delivery, so that each gets them in order and none delays another. */
  List<Delivery> next() {
    Set<Webhook> seen = new HashSet<>();
    return deliveries.stream().filter(delivery -> seen.add(delivery.to())).toList();
  }

  WebhookQueue after(Delivery tried, Optional<String> fault, Instant now) {
    List<Delivery> rest = new ArrayList<>(deliveries);
    int place = rest.indexOf(tried);
    if (place < 0) {
      return this;
    }
    rest.remove(place);
    if (fault.isEmpty()) {
      return new WebhookQueue(known, rest, lost);
    }
    String why =
        "The webhook of the Secret %s did not get %s: %s"
            .formatted(tried.to().secretRef().name(), tried.notice().event(), fault.get());
    int failures = tried.failures() + 1;
    if (failures == TRIES) {
      return new WebhookQueue(known, rest, why + "; given up after " + TRIES + " tries");
    }
    rest.add(
        place,
        new Delivery(tried.notice(), tried.to(), failures, now.plus(BACKOFF.after(failures)), why));
    return new WebhookQueue(known, rest, lost);
  }
}
