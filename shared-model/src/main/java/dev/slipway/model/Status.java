package dev.slipway.model;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a resource's owner last saw. In JSON the kind's own {@code details} stand beside the common
 * fields, as in Kubernetes.
 *
 * @param observedGeneration the generation that this status is about
 * @param phase one word for its state
 * @param conditions among them {@code Ready}
 */
public record Status(
    long observedGeneration,
    String phase,
    List<Condition> conditions,
    @Nullable HeldPlan held,
    List<Action.Acknowledgement> acknowledgedActions,
    ObjectNode details) {
  public static final String PENDING = "Pending";
  public static final String DELETING = "Deleting";

  /** The phase of what has failed. */
  public static final String FAILED = "Failed";

  /** The phase of what has a part that has failed. */
  public static final String DEGRADED = "Degraded";

  /** Both a phase and a condition. */
  public static final String SUSPENDED = "Suspended";

  /** The phase by which an owner says that its clean-up is complete. */
  public static final String DELETED = "Deleted";

  /** The detail that holds the id of the newest apply result. */
  public static final String LAST_RESULT_ID = "lastResultId";

  private static final List<String> COMMON_FIELDS =
      List.of("observedGeneration", "phase", "conditions", "held", "acknowledgedActions");

  private record Common(
      long observedGeneration,
      String phase,
      List<Condition> conditions,
      @Nullable HeldPlan held,
      List<Action.Acknowledgement> acknowledgedActions) {}

  /** Stands in until the owner has reported, so that even a new resource says what it waits for. */
  static Status unobserved(Desired desired) {
    Condition waiting =
        new Condition(
            Condition.READY,
            Condition.Truth.UNKNOWN,
            CommonReason.NOT_OBSERVED.wireName(),
            "Waiting for the service that owns this " + desired.kind() + " to report",
            CommonReason.NOT_OBSERVED.advice(),
            desired.metadata().creationTimestamp());
    return new Status(0, PENDING, List.of(waiting), null, List.of(), Json.object());
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  static Status fromJson(ObjectNode json) {
    Common common = Json.read(json, Common.class);
    return new Status(
        common.observedGeneration(),
        requireNonNull(common.phase(), "phase"),
        common.conditions(),
        common.held(),
        common.acknowledgedActions(),
        json.deepCopy().remove(COMMON_FIELDS));
  }

  @JsonValue
  public ObjectNode toJson() {
    Common common = new Common(observedGeneration, phase, conditions, held, acknowledgedActions);
    return ((ObjectNode) Json.tree(common)).setAll(details);
  }

  public Optional<Condition> condition(String type) {
    return conditions.stream().filter(condition -> condition.type().equals(type)).findFirst();
  }

  public boolean suspended() {
    return condition(SUSPENDED).filter(Condition::holds).isPresent();
  }

  public boolean readyAt(long generation) {
    return observedGeneration == generation
        && condition(Condition.READY).map(Condition::holds).orElse(false);
  }

  public Optional<String> lastResultId() {
    return Optional.ofNullable(details.path(LAST_RESULT_ID).textValue());
  }

  public boolean acknowledges(String actionId) {
    return acknowledgedActions.stream().anyMatch(answer -> answer.id().equals(actionId));
  }
}
