package dev.slipway.gateway.intake;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kafka.Kafka;
import dev.slipway.common.kafka.RecordTooLarge;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.Tables;
import dev.slipway.gateway.GatewayConfig;
import dev.slipway.gateway.Refusal;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.SpecTopics;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.Applies;
import dev.slipway.gateway.admission.Deletions;
import dev.slipway.gateway.admission.Targets;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.gateway.specs.Catalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.Limits;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Door;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.Shape;
import dev.slipway.model.admission.Submitted;
import dev.slipway.model.admission.Submitted.PlainSecret;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Carries out one submission, in one transaction with its receipt and its answer. */
@Singleton
public class SpecIntake {
  /**
   * Twice the topic's retention, so that a topic read again from its start applies nothing twice.
   */
  private static final Duration RECEIPTS_KEPT = Duration.ofDays(14);

  private final SpecStore specs;
  private final SourceSequences sequences;
  private final Tables tables;
  private final Topics topics;
  private final SpecTopics specTopics;
  private final Limits limits;
  private final MeterRegistry meters;

  SpecIntake(
      SpecStore specs,
      SourceSequences sequences,
      Tables tables,
      Kafka kafka,
      SpecTopics specTopics,
      GatewayConfig config,
      MeterRegistry meters) {
    this.specs = specs;
    this.sequences = sequences;
    this.tables = tables;
    this.topics = kafka.topics();
    this.specTopics = specTopics;
    this.limits = config.limits();
    this.meters = meters;
  }

  public void dropOldReceipts() {
    specs.write(
        catalog ->
            catalog
                .transaction()
                .execute(
                    "delete from ReceiptRow where receivedAt < ?1",
                    Instant.now().minus(RECEIPTS_KEPT)));
  }

  /** A user's request is answered on the replies topic, and answered alike if it comes again. */
  void fromUser(Submission submission, String topic) {
    try {
      reply(submission, catalog -> firstAnswer(catalog, submission, topic));
    } catch (RecordTooLarge e) {
      // Kafka measures a request as it is compressed, so one that fits can have a reply that does
      // not.
      Problem problem =
          Problem.of(413, "Content Too Large", e.getMessage() + "; send fewer resources at once");
      reply(submission, catalog -> noted(catalog, rejection(submission, problem)));
    }
  }

  private void reply(Submission submission, Function<Catalog, ReceiptRow> firstAnswer) {
    specs.write(
        catalog -> {
          Transaction transaction = catalog.transaction();
          ReceiptRow receipt =
              transaction
                  .find(ReceiptRow.class, submission.identity())
                  .orElseGet(() -> firstAnswer.apply(catalog));
          JsonNode answer = Json.read(receipt.reply, JsonNode.class);
          CloudEvent reply =
              transaction.event(
                  receipt.replyType, receipt.replyKey, transaction.nextSequence(), answer);
          transaction.publish(
              topics.specReplies(), receipt.replyKey, reply.answering(submission.id()));
        });
  }

  /**
   * A service's request needs no answer: it sees the child in its tables, or the refusal on the
   * child's owner.
   */
  void fromService(Submission submission) {
    specs.write(
        catalog -> {
          if (outOfOrder(catalog, submission, topics.childSpec()).isPresent()) {
            return;
          }
          String refusal = null;
          try {
            carryOut(catalog, Caller.SERVICES, submission, Door.forServices(limits));
          } catch (Refusal e) {
            refusal = e.problem().detail();
          }
          count("child-spec", refusal == null);
          if (submission.type().equals(EventTypes.SPEC_APPLY)
              && submission.documents().size() == 1) {
            tellOwner(catalog, submission, refusal);
          }
        });
  }

  private ReceiptRow firstAnswer(Catalog catalog, Submission submission, String topic) {
    ReceiptRow receipt;
    try {
      Optional<String> late = outOfOrder(catalog, submission, topic);
      if (late.isPresent()) {
        throw Refusal.conflict(late.get());
      }
      Accepted accepted =
          carryOut(
              catalog, specTopics.writerOf(topic), submission, Door.forUsers("default", limits));
      receipt =
          new ReceiptRow(
              submission.identity(),
              accepted.items().get(0).key().toString(),
              EventTypes.SPEC_ACCEPTED,
              accepted);
    } catch (Refusal e) {
      receipt = rejection(submission, e.problem());
    }
    return noted(catalog, receipt);
  }

  private static ReceiptRow rejection(Submission submission, Problem problem) {
    return new ReceiptRow(
        submission.identity(), replyKey(submission), EventTypes.SPEC_REJECTED, problem);
  }

  private ReceiptRow noted(Catalog catalog, ReceiptRow receipt) {
    count("kafka", receipt.replyType.equals(EventTypes.SPEC_ACCEPTED));
    catalog.transaction().insert(List.of(receipt));
    return receipt;
  }

  private Accepted carryOut(Catalog catalog, Caller caller, Submission submission, Door door) {
    return switch (submission.type()) {
      case EventTypes.SPEC_DELETE ->
          Deletions.request(catalog, caller, single(submission, DeleteRequest.class), door);
      case EventTypes.SPEC_ACTION ->
          ActionRequests.request(catalog, caller, tables, single(submission, ActionRequest.class));
      default ->
          new Accepted(
              Applies.apply(
                      catalog, caller, withoutSecrets(Validation.of(submission.documents(), door)))
                  .items(),
              false);
    };
  }

  private static List<Submitted.Manifest> withoutSecrets(Validation validation) {
    List<Violation> violations = new ArrayList<>(validation.violations());
    validation.passed().stream()
        .filter(PlainSecret.class::isInstance)
        .forEach(
            secret ->
                violations.add(
                    secret
                        .origin()
                        .violation("a Secret is refused over Kafka; apply it over REST", "kind")));
    validation
        .manifests()
        .forEach(
            manifest ->
                violations.addAll(InlineSecrets.extract(manifest, "").asViolations("over Kafka")));
    Refusal.ifAny(violations);
    return validation.manifests();
  }

  private static <T> T single(Submission submission, Class<T> type) {
    if (submission.documents().size() != 1) {
      throw Refusal.badRequest("the event's data must be one mapping, with kind and name");
    }
    Submitted.Origin origin = new Submitted.Origin(0, submission.documents().get(0));
    Field root = Field.root();
    return Shape.bind(origin.document().content(), type, root)
        .orElseThrow(() -> new Refusal(Problem.invalid(origin.violations(root))));
  }

  /**
   * Notes the submission's sequence, and says why it is refused if its source has sent a higher
   * one.
   */
  private Optional<String> outOfOrder(Catalog catalog, Submission submission, String topic) {
    Long sequence = submission.sequence();
    // Too many documents are refused next, and are not worth a row each.
    if (sequence == null || submission.documents().size() > limits.documents()) {
      return Optional.empty();
    }
    long highest = sequence;
    for (ResourceKey subject : submission.subjects()) {
      highest =
          Math.max(
              highest,
              sequences.raise(
                  catalog.transaction(), topic, submission.source(), subject, sequence));
    }
    return highest > sequence
        ? Optional.of(
            "sequence: "
                + sequence
                + " is lower than "
                + highest
                + ", which this source has sent for the resource already")
        : Optional.empty();
  }

  private static void tellOwner(Catalog catalog, Submission submission, @Nullable String refusal) {
    ResourceKey child = submission.subjects().get(0);
    for (JsonNode given : submission.documents().get(0).content().at("/metadata/ownerReferences")) {
      OwnerReference reference = Json.read(given, OwnerReference.class);
      catalog.lock(List.of(child));
      catalog
          .find(reference.keyIn(child.namespace()))
          .filter(owner -> owner.metadata().uid().equals(reference.uid()))
          .filter(owner -> !Objects.equals(refusal, owner.refusedChildren().get(child.toString())))
          .ifPresent(
              owner -> {
                Map<String, String> refused = new TreeMap<>(owner.refusedChildren());
                refused.compute(child.toString(), (key, earlier) -> refusal);
                catalog.update(List.of(owner.withRefusedChildren(refused)));
              });
    }
  }

  /** The resource's key where the request names a possible one. */
  private static String replyKey(Submission submission) {
    return submission.subjects().stream()
        .findFirst()
        .flatMap(SpecIntake::keyOf)
        .orElse(submission.identity());
  }

  static Optional<String> keyOf(ResourceKey subject) {
    try {
      return Optional.of(
          Targets.key(subject.kind(), subject.namespace(), subject.name()).toString());
    } catch (Refusal noSuchKey) {
      return Optional.empty();
    }
  }

  private void count(String door, boolean accepted) {
    meters
        .counter("slipway.admissions", "door", door, "outcome", accepted ? "accepted" : "rejected")
        .increment();
  }
}
