package dev.slipway.gateway.kafka;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.common.kafka.KafkaClients;
import dev.slipway.common.kafka.RecordTooLarge;
import dev.slipway.common.metrics.ServiceMetric;
import dev.slipway.common.store.Transaction;
import dev.slipway.common.table.ResourceCache;
import dev.slipway.common.trace.Traces;
import dev.slipway.gateway.access.Caller;
import dev.slipway.gateway.access.SpecTopics;
import dev.slipway.gateway.admission.ActionRequests;
import dev.slipway.gateway.admission.ApplyRequests;
import dev.slipway.gateway.admission.DeleteRequests;
import dev.slipway.gateway.config.GatewayConfig;
import dev.slipway.gateway.request.Refusal;
import dev.slipway.gateway.request.ResourceNames;
import dev.slipway.gateway.secrets.InlineSecrets;
import dev.slipway.gateway.specs.SpecCatalog;
import dev.slipway.gateway.specs.SpecStore;
import dev.slipway.model.Digests;
import dev.slipway.model.Field;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.OwnerReference;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.admission.Accepted;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.admission.StructureCheck;
import dev.slipway.model.admission.ValidDocument;
import dev.slipway.model.admission.ValidDocument.PlainSecret;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.admission.Violation;
import dev.slipway.model.event.ActionRequest;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.DeleteRequest;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import io.micrometer.core.instrument.MeterRegistry;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Carries out submissions, in one transaction with their receipts and their answers. Each sees what
 * those before it did, and is accepted or refused on its own.
 */
@Singleton
public class KafkaAdmission {

  private final SpecStore specs;
  private final ResourceCache cache;
  private final Topics topics;
  private final SpecTopics specTopics;
  private final InputLimits limits;
  private final MeterRegistry meters;
  private final Traces traces;

  /** A submission and the topic that it came on. */
  record Arrival(String topic, Submission submission) {}

  /** What the submissions of one transaction share. */
  private record Batch(
      SpecCatalog catalog,
      HighestSequences sequences,
      Map<String, ReceiptRow> receipts,
      IdentityHashMap<Submission, List<HighestSequences.Entry>> sentSequences,
      List<Boolean> accepted) {}

  KafkaAdmission(
      SpecStore specs,
      ResourceCache cache,
      KafkaClients kafka,
      SpecTopics specTopics,
      GatewayConfig config,
      MeterRegistry meters,
      Traces traces) {
    this.traces = traces;
    this.specs = specs;
    this.cache = cache;
    this.topics = kafka.topics();
    this.specTopics = specTopics;
    this.limits = config.limits();
    this.meters = meters;
  }

  /** A user's request is answered on the replies topic. A repeat gets the same answer. */
  void fromUsers(List<Arrival> arrivals) {
    try {
      admitAndReply(arrivals, this::firstAnswer);
    } catch (RecordTooLarge e) {
      if (arrivals.size() > 1) {
        throw e;
      }
      // Kafka limits the compressed size, so a request that fits can have a reply that does not.
      Problem problem =
          Problem.of(413, "Content Too Large", e.getMessage() + "; send fewer resources at once");
      admitAndReply(arrivals, (batch, arrival) -> rejection(arrival.submission(), problem));
    }
  }

  /** A service gets no reply. It sees the child in its cache, or the refusal on the owner. */
  void fromServices(List<Arrival> arrivals) {
    admit("child-spec", arrivals, (batch, arrival) -> fromService(batch, arrival.submission()));
  }

  private void admitAndReply(
      List<Arrival> arrivals, BiFunction<Batch, Arrival, ReceiptRow> firstAnswer) {
    admit(
        "kafka",
        arrivals,
        (batch, arrival) -> reply(batch, arrival, () -> firstAnswer.apply(batch, arrival)));
  }

  private void admit(String via, List<Arrival> arrivals, BiConsumer<Batch, Arrival> step) {
    List<Boolean> outcomes =
        specs.transact(
            catalog -> {
              Batch batch = begin(catalog, arrivals);
              for (Arrival arrival : arrivals) {
                traces.within(
                    "gateway",
                    "admit " + arrival.topic(),
                    arrival.submission().traceparent(),
                    () -> {
                      step.accept(batch, arrival);
                      return true;
                    });
              }
              batch.sequences().save();
              return batch.accepted();
            });
    for (boolean accepted : outcomes) {
      ServiceMetric.ADMISSIONS.counter(meters, via, accepted ? "accepted" : "rejected").increment();
    }
  }

  /** Takes all locks at once, so that two batches cannot deadlock, and reads ahead. */
  private Batch begin(SpecCatalog catalog, List<Arrival> arrivals) {
    List<ResourceKey> keys = new ArrayList<>();
    IdentityHashMap<Submission, List<HighestSequences.Entry>> sentSequences =
        new IdentityHashMap<>();
    List<String> identities = new ArrayList<>();
    for (Arrival arrival : arrivals) {
      Submission submission = arrival.submission();
      // A submission with too many documents is refused later, so nothing is loaded for it.
      if (submission.documents().size() <= limits.documents()) {
        Stream.concat(submission.subjects().stream(), submission.owners().stream())
            .flatMap(subject -> keyOf(subject).stream())
            .forEach(keys::add);
        sentSequences.put(submission, sequencesOf(arrival));
      }
      if (!arrival.topic().equals(topics.childSpec())) {
        identities.add(submission.identity());
      }
    }
    catalog.lock(keys);
    var unused = catalog.findAll(keys);
    Transaction transaction = catalog.transaction();
    Map<String, ReceiptRow> receipts = new HashMap<>();
    if (!identities.isEmpty()) {
      transaction
          .sql(
              "select * from receipt where id = any(" + Transaction.textsIn("?1") + ")",
              ReceiptRow.class,
              Json.text(identities))
          .forEach(receipt -> receipts.put(receipt.id, receipt));
    }
    return new Batch(
        catalog,
        new HighestSequences(
            transaction, sentSequences.values().stream().flatMap(List::stream).toList()),
        receipts,
        sentSequences,
        new ArrayList<>());
  }

  /** The id includes the topic, so a user who poses as a service cannot block its requests. */
  private List<HighestSequences.Entry> sequencesOf(Arrival arrival) {
    Submission submission = arrival.submission();
    Long sequence = submission.sequence();
    boolean ofUser = !arrival.topic().equals(topics.childSpec());
    return sequence == null
        ? List.of()
        : submission.subjects().stream()
            .map(
                subject ->
                    new HighestSequences.Entry(
                        Digests.of(List.of(arrival.topic(), submission.source(), subject)),
                        sequence,
                        keyOf(subject).map(ResourceKey::toString).orElse(""),
                        ofUser))
            .toList();
  }

  private void reply(Batch batch, Arrival arrival, Supplier<ReceiptRow> firstAnswer) {
    Submission submission = arrival.submission();
    Transaction transaction = batch.catalog().transaction();
    ReceiptRow receipt =
        batch
            .receipts()
            .computeIfAbsent(
                submission.identity(), unused -> saveReceipt(batch, firstAnswer.get()));
    JsonNode answer = Json.read(receipt.reply, JsonNode.class);
    long sequence = transaction.nextSequence();
    CloudEvent reply =
        transaction
            .event(receipt.replyType, receipt.replyKey, sequence, answer)
            .withId(receipt.replyId(sequence));
    transaction.publish(
        topics.specReplies(), receipt.replyKey, reply.withCorrelationid(submission.id()));
  }

  private void fromService(Batch batch, Submission submission) {
    // Drop requests from before a restore, which lost their order. Services ask again by
    // themselves.
    Long sequence = submission.sequence();
    if ((sequence != null && batch.catalog().transaction().predatesRestore(sequence))
        || outOfOrder(batch, submission).isPresent()) {
      return;
    }
    String refusal = null;
    try {
      carryOut(batch.catalog(), Caller.SERVICES, submission, Channel.forServices(limits));
    } catch (Refusal e) {
      refusal = e.problem().detail();
    }
    batch.accepted().add(refusal == null);
    if (submission.type().equals(EventTypes.SPEC_APPLY) && submission.documents().size() == 1) {
      recordRefusalOnOwner(batch.catalog(), submission, refusal);
    }
  }

  private ReceiptRow firstAnswer(Batch batch, Arrival arrival) {
    Submission submission = arrival.submission();
    try {
      Optional<String> late = outOfOrder(batch, submission);
      if (late.isPresent()) {
        throw Refusal.conflict(late.get());
      }
      Caller caller = specTopics.writerOf(arrival.topic());
      Accepted accepted =
          carryOut(batch.catalog(), caller, submission, Channel.forUsers("default", limits));
      String key = accepted.items().get(0).key().toString();
      return new ReceiptRow(submission.identity(), key, EventTypes.SPEC_ACCEPTED, accepted);
    } catch (Refusal e) {
      return rejection(submission, e.problem());
    }
  }

  private static ReceiptRow rejection(Submission submission, Problem problem) {
    return new ReceiptRow(
        submission.identity(), replyKey(submission), EventTypes.SPEC_REJECTED, problem);
  }

  private static ReceiptRow saveReceipt(Batch batch, ReceiptRow receipt) {
    batch.accepted().add(receipt.replyType.equals(EventTypes.SPEC_ACCEPTED));
    batch.catalog().transaction().append(receipt);
    return receipt;
  }

  private Accepted carryOut(
      SpecCatalog catalog, Caller caller, Submission submission, Channel channel) {
    if (submission.unreadable() != null) {
      throw new Refusal(submission.unreadable());
    }
    return switch (submission.type()) {
      case EventTypes.SPEC_DELETE ->
          DeleteRequests.request(catalog, caller, single(submission, DeleteRequest.class), channel);
      case EventTypes.SPEC_ACTION ->
          ActionRequests.request(catalog, caller, cache, single(submission, ActionRequest.class));
      default -> {
        var manifests = withoutSecrets(Validation.of(submission.documents(), channel));
        yield new Accepted(ApplyRequests.apply(catalog, caller, manifests).items(), false);
      }
    };
  }

  private static List<ValidDocument.Manifest> withoutSecrets(Validation validation) {
    List<Violation> violations = new ArrayList<>(validation.violations());
    for (ValidDocument document : validation.passed()) {
      if (document instanceof PlainSecret) {
        violations.add(
            document
                .origin()
                .violation("a Secret is refused over Kafka; apply it over REST", "kind"));
      }
    }
    for (ValidDocument.Manifest manifest : validation.manifests()) {
      violations.addAll(InlineSecrets.extract(manifest, "").asViolations("over Kafka"));
    }
    Refusal.ifAny(violations);
    return validation.manifests();
  }

  private static <T> T single(Submission submission, Class<T> type) {
    if (submission.documents().size() != 1) {
      throw Refusal.badRequest("the event's data must be one mapping, with kind and name");
    }
    ValidDocument.Origin origin = new ValidDocument.Origin(0, submission.documents().get(0));
    Field root = Field.root();
    return StructureCheck.bind(origin.document().content(), type, root)
        .orElseThrow(() -> new Refusal(Problem.invalid(origin.violations(root))));
  }

  /** Records the sequence. Returns why it is refused, if its source has sent a higher one. */
  private static Optional<String> outOfOrder(Batch batch, Submission submission) {
    Long sequence = submission.sequence();
    if (sequence == null) {
      return Optional.empty();
    }
    long highest = sequence;
    for (HighestSequences.Entry entry : batch.sentSequences().getOrDefault(submission, List.of())) {
      highest = Math.max(highest, batch.sequences().record(entry));
    }
    String late =
        "sequence: %s is lower than %s, which this source has sent for the resource already";
    return highest > sequence ? Optional.of(late.formatted(sequence, highest)) : Optional.empty();
  }

  private static void recordRefusalOnOwner(
      SpecCatalog catalog, Submission submission, @Nullable String refusal) {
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

  /** The key of the first resource, or the submission's identity if that key is invalid. */
  private static String replyKey(Submission submission) {
    return submission.subjects().stream()
        .findFirst()
        .flatMap(KafkaAdmission::keyOf)
        .map(ResourceKey::toString)
        .orElse(submission.identity());
  }

  private static Optional<ResourceKey> keyOf(ResourceKey subject) {
    try {
      return Optional.of(ResourceNames.key(subject.kind(), subject.namespace(), subject.name()));
    } catch (Refusal noSuchKey) {
      return Optional.empty();
    }
  }
}
