package dev.slipway.promotion.notifier;

import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.promotion.notify.WebhookQueue;
import dev.slipway.promotion.notify.WebhookSender;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Makes a message of each burst of news, and posts the messages in order. */
final class MessagePoster {
  /** While this many wait for a receiver, further news gathers in the tracker. */
  private static final int MOST_QUEUED = 20;

  private final ResourceKey notifier;
  private final Webhook to;
  private final ChangeTracker tracker;
  private final NotifierLedger ledger;
  private final WebhookSender sender;
  private WebhookQueue<Notification> queue;

  MessagePoster(
      ResourceKey notifier,
      Webhook to,
      WebhookQueue<Notification> stored,
      ChangeTracker tracker,
      NotifierLedger ledger,
      WebhookSender sender) {
    this.notifier = notifier;
    this.to = to;
    this.queue = stored;
    this.tracker = tracker;
    this.ledger = ledger;
    this.sender = sender;
  }

  WebhookQueue<Notification> queue() {
    return queue;
  }

  /** Also sends what was queued under an earlier spec to the present webhook. */
  void retryNow(Instant now) {
    queue = queue.retriedAt(to, now).withoutLoss();
  }

  /** A new message is posted by the next run, so that its id is stored first. */
  void deliver(Runnable wake, Instant now) {
    WebhookQueue<Notification> before = queue;
    queue = sender.deliver(notifier, queue, wake, now);
    if (queue.deliveries().size() < before.deliveries().size()
        && Objects.equals(queue.lost(), before.lost())) {
      ledger.delivered(now);
      queue = queue.withoutLoss();
    }
    if (nextMessage().filter(time -> !time.isAfter(now)).isPresent()) {
      // A program needs every change, and gets the rest in a further message. People get a count.
      int most = to.format() == Webhook.Format.JSON ? Notification.MOST_CHANGES : Integer.MAX_VALUE;
      queue = queue.plus(Notification.of(notifier, tracker.take(most), now), to, now);
    }
  }

  Stream<Instant> wakeUps() {
    return Stream.of(sender.nextTry(notifier, queue), nextMessage(), tracker.nextOverdue())
        .flatMap(Optional::stream);
  }

  private Optional<Instant> nextMessage() {
    int changes =
        queue.deliveries().stream().mapToInt(each -> each.notice().changes().size()).sum();
    boolean room = queue.deliveries().size() < MOST_QUEUED && changes < Notification.MOST_CHANGES;
    return room ? tracker.burstEnd() : Optional.empty();
  }
}
