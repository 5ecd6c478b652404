package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.status.Phases.FAILED;
import static dev.slipway.reconciler.status.Phases.LOOK_AGAIN;
import static dev.slipway.reconciler.status.Phases.SYNCING;
import static dev.slipway.reconciler.status.Phases.WAITING;

import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.OwnerMark;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Durations;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.status.Obstacle;
import dev.slipway.reconciler.sync.Standing.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Puts what a run found into a report, the most pressing thing first.
 *
 * @param lost the generated keys that are gone, and are then the gate
 * @param unmatched the keys of {@code sync --only} that name no object
 * @param notices about generated values that may not fit the others
 * @param leftOut about generated values that may lack a change
 * @param renewing whether {@code sync --regenerate} has yet to reach every object
 * @param gate what kept new things from being applied, if anything
 * @param timeLeft how long the unsettled wave still has; negative once it is late
 */
public record Verdict(
    String application,
    Applier.Findings applied,
    @Nullable HeldPlan lost,
    @Nullable HeldPlan replacements,
    Pruner.Findings pruned,
    HookReports hooks,
    List<String> unmatched,
    List<String> notices,
    List<String> leftOut,
    boolean renewing,
    @Nullable Obstacle gate,
    Duration timeout,
    Duration timeLeft) {

  private static final String OUT_OF_SYNC = "OutOfSync";

  private static final Duration DISCOVERY_LAG = Duration.ofMillis(500);

  public static Report held(String application, HeldPlan plan, String alternative) {
    return Report.waiting(
            "AwaitingApproval",
            "PruneHeld",
            plan.summary(),
            "To go ahead, run: slipway approve application " + application + ". " + alternative)
        .holding(plan);
  }

  public static Report awaiting(String phase, String neighbour) {
    return Report.waiting(
            phase,
            "WaitingForNeighbour",
            "The prune waits for the Application "
                + neighbour
                + " to read its source, to which objects may have moved",
            "Nothing; it waits a minute at most, and may then ask for approval.")
        .recheckAfter(LOOK_AGAIN);
  }

  public static Report lingering(String phase, ObjectId object, String alternative) {
    return Report.waiting(
        phase,
        "WaitingForDeletion",
        object + " is still being deleted, and what it may need for that stays until it is gone",
        ("Look at its finalizers. " + alternative).strip());
  }

  public static String firstOf(List<String> lines) {
    return lines.get(0) + (lines.size() == 1 ? "" : " (and " + (lines.size() - 1) + " more)");
  }

  public Report report() {
    Report report =
        hooks.annotate(
            lostValues().or(this::failure).or(this::hook).or(this::waiting).orElseGet(this::ready));
    if (!notices.isEmpty() || !leftOut.isEmpty()) {
      report =
          report.withCondition(
              "GeneratedValuesKept",
              false,
              leftOut.isEmpty() ? "MadeAnew" : "ChangeLeftOut",
              Excerpts.list(
                      Stream.concat(leftOut.stream(), notices.stream()).distinct().toList(), 3)
                  + ". To renew all together, run: slipway sync application "
                  + application
                  + " --regenerate");
    }
    if (renewing && !report.readiness().holds()) {
      report =
          report.withCondition(
              "Regenerated",
              false,
              report.readiness().reason(),
              "--regenerate has not reached every object. It goes on when the sync does.");
    }
    if (applied.nextHeal() != null) {
      Duration pause = Duration.between(Instant.now(), applied.nextHeal());
      report = report.recheckAfter(pause.isNegative() ? Duration.ofMillis(1) : pause.plusMillis(1));
    }
    boolean awaitsDefinition = any(State.AWAITING_DEFINITION) && !timeLeft.isNegative();
    if (awaitsDefinition) {
      return report.recheckAfter(DISCOVERY_LAG);
    }
    return any(State.UNSUPPORTED) || any(State.CONFLICT) || any(State.AWAITING_DEFINITION)
        ? report.recheckAfter(LOOK_AGAIN)
        : report;
  }

  public ApplicationStatus status(
      String revision, boolean sourceIsCurrent, List<ApplicationStatus.Synced> history) {
    boolean synced =
        sourceIsCurrent
            && lost == null
            && hooks.pending() == null
            && pruned.equals(Pruner.Findings.NONE)
            && applied.standings().stream().allMatch(Standing::inSync);
    return new ApplicationStatus(
        revision, synced ? SyncState.SYNCED : SyncState.OUT_OF_SYNC, health(), history);
  }

  // No watch shows a Secret that is put back without its labels.
  private Optional<Report> lostValues() {
    return lost == null || gate == null
        ? Optional.empty()
        : Optional.of(gate.report("AwaitingApproval").holding(lost).recheckAfter(LOOK_AGAIN));
  }

  private Optional<Report> hook() {
    return replacements != null && hooks.held() ? Optional.empty() : hooks.report();
  }

  private Optional<Report> failure() {
    String seeResults = "See them all: slipway results application " + application;
    if (!unmatched.isEmpty()) {
      return Optional.of(
          Report.waiting(
              FAILED,
              "UnknownObject",
              "sync --only names " + firstOf(unmatched) + ", which the Application does not have",
              "Name it as Kind/namespace/name, or run: slipway sync application " + application));
    }
    if (any(State.FAILED)) {
      return Optional.of(
          Report.retrying(FAILED, "ApplyFailed", describe(State.FAILED), seeResults));
    }
    if (any(State.CONFLICT)) {
      return Optional.of(
          Report.waiting(
              FAILED,
              "OwnershipConflict",
              describe(State.CONFLICT),
              "Declare it in one Application only. If the other is gone, remove the object's label "
                  + OwnerMark.LABEL
                  + "."));
    }
    if (!pruned.failures().isEmpty()) {
      return Optional.of(
          Report.retrying(FAILED, "PruneFailed", firstOf(pruned.failures()), seeResults));
    }
    return Optional.empty();
  }

  private Optional<Report> waiting() {
    if (gate != null && (any(State.WITHHELD) || pruned.waiting() > 0 || hooks.pending() != null)) {
      return Optional.of(gate.report(WAITING));
    }
    if (replacements != null) {
      return Optional.of(
          Report.waiting(
                  "AwaitingApproval",
                  "ReplacementHeld",
                  replacements.summary() + (renewing ? "; --regenerate waits for that too" : ""),
                  "To go ahead, run: slipway approve application "
                      + application
                      + ". If it is a mistake, mend the source.")
              .holding(replacements));
    }
    if (pruned.lingering() != null) {
      return Optional.of(lingering(SYNCING, pruned.lingering(), ""));
    }
    if (pruned.held() != null) {
      return Optional.of(held(application, pruned.held(), "If it is a mistake, mend the source."));
    }
    if (pruned.awaited() != null) {
      return Optional.of(awaiting(SYNCING, pruned.awaited()));
    }
    if (any(State.CONTESTED)) {
      return Optional.of(
          Report.waiting(
              OUT_OF_SYNC,
              "Contested",
              describe(State.CONTESTED) + ", so heals are spaced out",
              "Stop the other writer, take the field out of the source, or list it in spec.ignoreDifferences."));
    }
    if (any(State.DRIFTED)) {
      return Optional.of(
          Report.waiting(
              OUT_OF_SYNC,
              "Drifted",
              describe(State.DRIFTED),
              "To put it back, run: slipway sync application " + application));
    }
    if (any(State.UNSUPPORTED) && !any(State.WITHHELD)) {
      return Optional.of(
          Report.waiting(
              OUT_OF_SYNC,
              "UnsupportedKind",
              describe(State.UNSUPPORTED),
              "Install the kind's CRD, or check the object's apiVersion and kind."));
    }
    return Optional.ofNullable(applied.unsettled()).map(this::unhealthy).or(this::partial);
  }

  // A hook that has nothing else to wait for is left out as well.
  private Optional<Report> partial() {
    int left = applied.in(State.UNSELECTED).size() + pruned.unselected();
    return left == 0 && hooks.pending() == null
        ? Optional.empty()
        : Optional.of(
            Report.waiting(
                OUT_OF_SYNC,
                "PartlySynced",
                "sync --only has left out "
                    + (left == 0 ? "the hooks" : left + (left == 1 ? " change" : " changes")),
                "The next commit brings the rest, and so does: slipway sync application "
                    + application));
  }

  private Report unhealthy(Applier.Unsettled unsettled) {
    String wave = "Wave " + unsettled.wave();
    String cause = firstOf(unsettled.objects().stream().map(Standing::describe).toList());
    String advice =
        "Look at the object with kubectl describe. The sync goes on when it is healthy.";
    return timeLeft.isNegative()
        ? Report.waiting(
            FAILED,
            "WaveTimedOut",
            wave + " was not healthy within " + Durations.format(timeout) + ": " + cause,
            advice)
        : Report.waiting(
                SYNCING, "WaitingForHealth", wave + " is not healthy yet: " + cause, advice)
            .recheckAfter(timeLeft.plusMillis(1));
  }

  private Report ready() {
    int count = applied.standings().size();
    String objects =
        switch (count) {
          case 0 -> "The source declares no object";
          case 1 -> "1 object is in sync";
          default -> count + " objects are in sync";
        };
    int left = applied.in(State.LEFT_ALONE).size();
    if (left > 0) {
      objects =
          (count - left)
              + " of "
              + count
              + " objects are in sync, and the rest ask to be left as they are";
    }
    if (pruned.spared() > 0) {
      objects += "; sync.prune is false, which leaves " + pruned.spared() + " undeclared";
    }
    return Report.ready(
        "Ready", leftOut.isEmpty() ? objects : objects + ", but " + firstOf(leftOut));
  }

  private HealthState health() {
    return applied.standings().stream()
        .map(standing -> healthOf(standing.health()))
        .max(Comparator.naturalOrder())
        .orElse(HealthState.HEALTHY);
  }

  private static HealthState healthOf(@Nullable Health health) {
    if (health == null) {
      return HealthState.MISSING;
    }
    return switch (health.state()) {
      case HEALTHY -> HealthState.HEALTHY;
      case SUSPENDED -> HealthState.SUSPENDED;
      case PROGRESSING -> HealthState.PROGRESSING;
      case DEGRADED -> HealthState.DEGRADED;
    };
  }

  private boolean any(State state) {
    return applied.standings().stream().anyMatch(standing -> standing.state() == state);
  }

  private String describe(State state) {
    return firstOf(applied.in(state).stream().map(Standing::describe).toList());
  }
}
