package dev.slipway.gateway.events;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Attention;
import dev.slipway.model.Condition;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Kind;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyResult;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.event.ResourceEvent;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.fleet.FleetStatus;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Decides what in a status or an apply result is worth an event. */
final class Milestones {
  private static final String READINESS = "readiness";
  private static final String MEMBER = "member ";
  private static final int OBJECTS_NAMED = 5;

  private Milestones() {}

  /**
   * The milestones of a status, by aspect.
   *
   * @param known the identities of those of the status before
   */
  static Map<String, Milestone> of(StatusUpdate update, Map<String, String> known) {
    Status status = update.status();
    Map<String, Milestone> found = new LinkedHashMap<>();
    if (update.kind().equals(Kinds.ROLLOUT.name())) {
      addVerdicts(Kinds.ROLLOUT.readDetails(status), found);
    } else if (update.kind().equals(Kinds.FLEET.name())) {
      addVerdicts(Kinds.FLEET.readDetails(status), found);
    } else if (update.kind().equals(Kinds.MACHINE_POOL.name())) {
      addHeals(Kinds.MACHINE_POOL.readDetails(status), known, found);
    }
    readiness(update).ifPresent(milestone -> found.put(READINESS, milestone));
    HeldPlan held = status.held();
    if (held != null) {
      found.put(
          "plan",
          new Milestone(ResourceEvent.Type.HELD, "AwaitingApproval", held.summary())
              .per(held.digest()));
    }
    return found;
  }

  /** What a run that healed drift has put back. */
  static Optional<Milestone> of(ApplyResult result) {
    if (!result.trigger().equals("drift")) {
      return Optional.empty();
    }
    List<String> healed =
        result.applied().stream()
            .filter(item -> item.action() != Outcome.Change.UNCHANGED)
            .map(item -> item.kind() + " " + item.name())
            .toList();
    return healed.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Milestone(
                ResourceEvent.Type.HEAL,
                "DriftHealed",
                "Put back " + Excerpts.list(healed, OBJECTS_NAMED)));
  }

  private static Optional<Milestone> readiness(StatusUpdate update) {
    Status status = update.status();
    Optional<Condition> ready = status.condition(Condition.READY);
    String reason = ready.map(Condition::reason).orElse(status.phase());
    String message = ready.map(Condition::message).orElse("");
    if (status.phase().equals(Status.DELETED)) {
      return Optional.of(new Milestone(ResourceEvent.Type.DELETED, reason, message));
    }
    Resource resource = asReported(update);
    return switch (Attention.of(resource)) {
      case SUSPENDED ->
          status
              .condition(Status.SUSPENDED)
              .map(why -> new Milestone(ResourceEvent.Type.SUSPENDED, why.reason(), why.message()));
      // A held plan is an aspect of its own, since a resource that has failed may have one too.
      case HELD ->
          status.held() == null
              ? Optional.of(new Milestone(ResourceEvent.Type.HELD, reason, message))
              : Optional.empty();
      case FAILED -> Optional.of(new Milestone(ResourceEvent.Type.FAILED, reason, message));
      case WAITING -> Optional.of(new Milestone(ResourceEvent.Type.WAITING, reason, message));
      // A Rollout that has ended without being Ready has its verdict.
      case NONE ->
          resource.ready()
              ? Optional.of(new Milestone(ResourceEvent.Type.READY, reason, message))
              : Optional.empty();
    };
  }

  /** The resource as it was when the status was written, as far as the status tells. */
  private static Resource asReported(StatusUpdate update) {
    Metadata metadata =
        new Metadata(
            update.name(),
            update.namespace(),
            update.uid(),
            update.status().observedGeneration(),
            "",
            Instant.EPOCH,
            null,
            Map.of(),
            Map.of(),
            List.of());
    return new Resource(Kind.API_VERSION, update.kind(), metadata, Json.object(), update.status());
  }

  private static void addVerdicts(RolloutStatus rollout, Map<String, Milestone> found) {
    for (RolloutStatus.Readings objective : rollout.objectives()) {
      if (objective.readings().isEmpty()) {
        continue;
      }
      RolloutStatus.Reading last = objective.readings().get(objective.readings().size() - 1);
      if (last.verdict() != RolloutStatus.Verdict.UNDECIDED) {
        String message =
            "Step %d, objective %s: %s"
                .formatted(
                    last.step(),
                    objective.name(),
                    requireNonNullElse(last.message(), last.reason()));
        found.put(
            "objective " + objective.name(),
            new Milestone(ResourceEvent.Type.VERDICT, Json.tree(last.verdict()).asText(), message)
                .per(last.step()));
      }
    }
    RolloutStatus.Outcome outcome = rollout.outcome();
    if (outcome != null) {
      found.put(
          "outcome",
          new Milestone(ResourceEvent.Type.VERDICT, outcome.result().phase(), outcome.message()));
    }
  }

  private static void addVerdicts(FleetStatus fleet, Map<String, Milestone> found) {
    for (FleetStatus.Release release : fleet.releases()) {
      for (FleetStatus.Stage stage : fleet.stages()) {
        FleetStatus.Verdict verdict = release.verdicts().get(stage.name());
        if (verdict == FleetStatus.Verdict.PASSED || verdict == FleetStatus.Verdict.FAILED) {
          String aspect = "Release " + release.number() + " in the stage " + stage.name();
          String why =
              verdict == FleetStatus.Verdict.PASSED
                  ? release.summary()
                  : requireNonNullElse(release.failure(), stage.message());
          found.put(
              aspect,
              new Milestone(ResourceEvent.Type.VERDICT, verdict.label(), aspect + ": " + why));
        }
      }
    }
  }

  private static void addHeals(
      MachinePoolStatus pool, Map<String, String> known, Map<String, Milestone> found) {
    for (MachinePoolStatus.Member member : pool.members()) {
      String aspect = MEMBER + member.name();
      String said = "Member " + member.name();
      Milestone healing =
          new Milestone(
              ResourceEvent.Type.HEAL,
              "MemberHealing",
              said
                  + " is being healed"
                  + (member.message() == null ? "" : ": " + member.message()));
      if (member.state().equals("Healing")) {
        found.put(aspect, healing);
      } else if (healing.identity().equals(known.get(aspect))) {
        found.put(
            aspect,
            switch (member.state()) {
              case "Available" ->
                  new Milestone(
                      ResourceEvent.Type.HEAL, "MemberHealed", said + " is available again");
              case "Leaving" ->
                  new Milestone(
                      ResourceEvent.Type.HEAL, "MemberRemoved", said + " leaves the pool unhealed");
              default -> healing;
            });
      }
    }
  }
}
