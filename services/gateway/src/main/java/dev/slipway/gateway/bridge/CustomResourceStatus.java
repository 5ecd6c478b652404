package dev.slipway.gateway.bridge;

import static dev.slipway.gateway.bridge.CustomResourceReason.CHANGED_ELSEWHERE;
import static dev.slipway.gateway.bridge.CustomResourceReason.DELETED_ELSEWHERE;
import static dev.slipway.gateway.bridge.CustomResourceReason.REFUSED;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.Condition.Truth;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.admission.Problem;
import dev.slipway.model.schema.Crds;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Decides the status of a custom resource. It is Ready only while Slipway's resource has this
 * custom resource's spec, and is Ready for it.
 */
record CustomResourceStatus(CustomResource custom, BridgeReceipt receipt, Instant now) {
  private static final String ACCEPTED = "Accepted";

  /** The condition by which GitOps tools recognise a failure, and stop waiting. */
  private static final String STALLED = "Stalled";

  /** Takes the Slipway resource of the same name, if there is one. */
  ObjectNode status(Optional<Resource> resource) {
    Problem refusal = receipt.refusal();
    if (refusal != null) {
      return refused(refusal);
    }
    BridgeReceipt.Stored stored = receipt.stored();
    if (stored == null
        || resource.isEmpty()
        || !stored.uid().equals(resource.get().metadata().uid())) {
      Obstacle deleted = CommonReason.DELETED.because("Slipway no longer has this resource");
      return notReady(
          Status.DELETED,
          custom.deletion() != null
              ? deleted.withAdvice("Delete this custom resource.")
              : DELETED_ELSEWHERE.because("The resource was deleted through another door"));
    }
    Resource live = resource.get();
    if (!live.metadata().deleting() && !stored.specDigest().equals(Digests.of(live.spec()))) {
      return notReady(
          "Diverged", CHANGED_ELSEWHERE.because("The spec was changed through another door"));
    }
    return mirrored(live);
  }

  private ObjectNode mirrored(Resource live) {
    Status status = live.status();
    boolean observed = status.observedGeneration() == live.metadata().generation();
    List<Condition> conditions = new ArrayList<>(status.conditions());
    if (!observed) {
      conditions.removeIf(condition -> condition.type().equals(Condition.READY));
      Obstacle why =
          CommonReason.NOT_OBSERVED
              .because(
                  "Waiting for the service that owns this %s to report on this change"
                      .formatted(live.kind()))
              .withAdvice(
                  "If this lasts, check that the service is ready and that the resource is not suspended.");
      conditions.add(0, condition(Condition.READY, Truth.UNKNOWN, why));
    }
    conditions.add(accepted());
    String unobserved = live.metadata().deleting() ? Status.DELETING : Status.PENDING;
    return new Status(
            custom.generation(),
            observed ? status.phase() : unobserved,
            conditions,
            status.held(),
            status.acknowledgedActions(),
            status.details())
        .toJson();
  }

  private ObjectNode refused(Problem refusal) {
    Obstacle why = REFUSED.because(refusal.detail());
    if (custom.deletion() != null) {
      why =
          why.withAdvice(
              "Nothing was deleted. Remove the annotation "
                  + CustomResource.DELETE
                  + ", mend the cause, and set it again.");
    } else if (receipt.awaitsRetry(custom)) {
      why = why.withAdvice("Nothing was stored. Slipway keeps trying.");
    }
    ObjectNode status =
        bare(
            "Refused",
            condition(Condition.READY, Truth.FALSE, why),
            condition(ACCEPTED, Truth.FALSE, why),
            condition(STALLED, Truth.TRUE, why));
    return refusal.errors().isEmpty()
        ? status
        : status.set(Crds.ERRORS, Json.tree(refusal.errors()));
  }

  private ObjectNode notReady(String phase, Obstacle why) {
    return bare(phase, condition(Condition.READY, Truth.FALSE, why), accepted());
  }

  private ObjectNode bare(String phase, Condition... conditions) {
    return new Status(
            custom.generation(), phase, List.of(conditions), null, List.of(), Json.object())
        .toJson();
  }

  private Condition accepted() {
    return condition(
        ACCEPTED,
        Truth.TRUE,
        CustomResourceReason.ACCEPTED.because("Slipway has taken the last change"));
  }

  private Condition condition(String type, Truth truth, Obstacle why) {
    Instant since = now.truncatedTo(ChronoUnit.SECONDS);
    for (JsonNode written : custom.status().path("conditions")) {
      Condition last = Json.read(written, Condition.class);
      if (last.type().equals(type)
          && last.status() == truth
          && last.reason().equals(why.reason())) {
        since = last.lastTransitionTime();
      }
    }
    String advice = why.advice().isEmpty() ? null : why.advice();
    return new Condition(type, truth, why.reason(), why.message(), advice, since);
  }
}
