package dev.slipway.gateway.console.view;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Action;
import dev.slipway.model.Condition;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request to a resource's service, and what has become of it.
 *
 * @param at when it was answered, or else when it was made
 * @param subject the plan or the target that it named
 * @param detail why it was refused, or the summary of the plan that it approved
 */
public record ActionView(
    String id,
    String verb,
    String outcome,
    BadgeColor color,
    @Nullable Instant at,
    @Nullable String who,
    String subject,
    @Nullable String detail) {

  /** Newest first. */
  static List<ActionView> allOf(Desired desired, Status status) {
    List<ActionView> all = new ArrayList<>();
    status.acknowledgedActions().forEach(answer -> all.add(0, of(answer)));
    pending(desired, status).forEach(request -> all.add(0, request));
    return all;
  }

  /** Those that wait for an answer, and the last answer unless the resource has moved on since. */
  static List<ActionView> currentOf(Desired desired, Status status) {
    List<ActionView> pending = pending(desired, status);
    List<Action.Acknowledgement> answers = status.acknowledgedActions();
    if (!pending.isEmpty() || answers.isEmpty()) {
      return pending;
    }
    Action.Acknowledgement last = answers.get(answers.size() - 1);
    return isCurrent(last, status) ? List.of(of(last)) : List.of();
  }

  private static boolean isCurrent(Action.Acknowledgement answer, Status status) {
    Instant at = answer.answeredAt();
    HeldPlan held = status.held();
    if (at == null
        || (answer.accepted() && held != null && !held.digest().equals(answer.digest()))) {
      return false;
    }
    Stream<Instant> revisions =
        Stream.of("/history/0/syncedAt", "/releases/0/createdAt")
            .map(pointer -> status.details().at(pointer))
            .filter(JsonNode::isTextual)
            .map(time -> Instant.parse(time.asText()));
    return Stream.concat(revisions, status.conditions().stream().map(Condition::lastTransitionTime))
        .noneMatch(change -> change.getEpochSecond() > at.getEpochSecond());
  }

  private static List<ActionView> pending(Desired desired, Status status) {
    return desired.actions().stream()
        .filter(action -> !status.acknowledges(action.id()))
        .map(
            action ->
                new ActionView(
                    action.id(),
                    action.verb().wireName(),
                    "No answer yet",
                    BadgeColor.BUSY,
                    action.requestedAt(),
                    action.requestedBy(),
                    subject(action.digest(), action.target()),
                    null))
        .toList();
  }

  private static ActionView of(Action.Acknowledgement answer) {
    return new ActionView(
        answer.id(),
        answer.verb().wireName(),
        answer.accepted() ? "Accepted" : "Refused",
        answer.accepted() ? BadgeColor.GOOD : BadgeColor.BAD,
        answer.answeredAt(),
        answer.requestedBy(),
        subject(answer.digest(), answer.target()),
        answer.accepted() ? answer.plan() : answer.message());
  }

  private static String subject(@Nullable String digest, @Nullable String target) {
    if (digest != null) {
      return "plan " + digest;
    }
    return target == null ? "" : PageText.revision(target);
  }
}
