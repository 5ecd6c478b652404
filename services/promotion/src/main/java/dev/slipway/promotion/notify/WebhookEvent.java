package dev.slipway.promotion.notify;

import dev.slipway.model.Json;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Webhook;
import dev.slipway.model.kinds.promotion.RolloutSpec.Subject;
import java.util.Map;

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
    String message) {
  String body(Webhook.Format format) {
    if (format == Webhook.Format.JSON) {
      return Json.text(this);
    }
    String text =
        "%s: %s %s/%s in %s, revision %s (Rollout %s). %s"
            .formatted(
                event,
                subject.kind(),
                namespace,
                subject.name(),
                cluster,
                revision,
                rollout,
                message);
    // Slack would read a link or a mention from angle brackets.
    return Json.text(
        Map.of("text", text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")));
  }
}
