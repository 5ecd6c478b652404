package dev.slipway.gateway.audit;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.Action;
import dev.slipway.model.Desired;
import dev.slipway.model.Excerpts;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.preview.FieldChange;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What was done, for the audit trail. The detail must hold no value of a spec or a Secret. */
public record AuditEvent(
    String action, ResourceKey subject, @Nullable Long generation, @Nullable String detail) {
  private static final int FIELDS_NAMED = 20;

  public static AuditEvent of(Accepted.Item item) {
    return new AuditEvent(item.action().wireName(), item.key(), item.generation(), null);
  }

  /** A requested action, with its arguments as the detail. */
  public static AuditEvent request(Action action, Desired target) {
    String arguments =
        Stream.concat(Stream.of(action.digest(), action.target()), action.only().stream())
            .filter(Objects::nonNull)
            .collect(joining(", "));
    return new AuditEvent(
        action.verb().wireName(),
        target.key(),
        target.metadata().generation(),
        arguments.isEmpty() ? null : arguments);
  }

  /** The owner's refusal of an action. It names the action as that one's own entry does. */
  static AuditEvent refusal(Action action, Action.Acknowledgement answer, Desired target) {
    AuditEvent request = request(action, target);
    String asked = request.action() + (request.detail() == null ? "" : " " + request.detail());
    return new AuditEvent(
        "refused", request.subject(), request.generation(), asked + ": " + answer.message());
  }

  /** An update, with the names of the changed fields as the detail. */
  public static AuditEvent update(Desired before, Desired after) {
    List<FieldChange> changes = FieldChange.between(before, after);
    return new AuditEvent(
        Accepted.Effect.UPDATED.wireName(),
        after.key(),
        after.metadata().generation(),
        Excerpts.list(changes.stream().map(FieldChange::field).toList(), FIELDS_NAMED));
  }
}
