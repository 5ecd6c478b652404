package dev.slipway.reconciler.sync;

import static dev.slipway.reconciler.status.ApplicationPhases.FAILED;
import static dev.slipway.reconciler.status.ApplicationPhases.RECHECK;
import static dev.slipway.reconciler.status.ApplicationPhases.SYNCING;
import static dev.slipway.reconciler.status.ApplicationPhases.WAITING;

import dev.slipway.common.controller.Report;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Durations;
import dev.slipway.model.Excerpts;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.HealthState;
import dev.slipway.model.kinds.application.ApplicationStatus.SyncState;
import dev.slipway.reconciler.hooks.HookReports;
import dev.slipway.reconciler.prune.Pruner;
import dev.slipway.reconciler.status.ApplicationPhases;
import dev.slipway.reconciler.status.ApplicationReason;
import dev.slipway.reconciler.sync.ObjectStatus.State;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what a run found into a report. The most urgent problem becomes the Ready condition.
 *
 * @param lost the plan to replace generated keys that the cluster has lost
 * @param unmatched the keys of {@code sync --only} that name no object
 * @param notices warnings about generated values that may not match each other
 * @param leftOut warnings about kept values that may lack a change from the chart
 * @param renewing whether {@code sync --regenerate} has yet to reach every object
 * @param blocker what kept changes from being applied, if anything
 * @param timeLeft how long the unhealthy wave still has; negative after its timeout
 */
public record SyncSummary(
    String application,
    WaveApplier.Findings applied,
    @Nullable HeldPlan lost,
    @Nullable HeldPlan replacements,
    Pruner.Findings pruned,
    HookReports hooks,
    DegradedObjects degraded,
    List<String> unmatched,
    List<String> notices,
    List<String> leftOut,
    boolean renewing,
    @Nullable Obstacle blocker,
    Duration timeout,
    Duration timeLeft) {

  private static final String OUT_OF_SYNC = "OutOfSync";

  private static final Duration DISCOVERY_LAG = Duration.ofMillis(500);

  public static Report awaiting(String phase, String neighbour) {
    String message =
        "The prune waits for the Application "
            + neighbour
            + " to read its source, to which objects may have moved";
    return Report.waiting(phase, ApplicationReason.WAITING_FOR_NEIGHBOUR.because(message))
        .recheckAfter(RECHECK);
  }

  public static Obstacle terminating(ObjectId object) {
    return ApplicationReason.WAITING_FOR_DELETION.because(
        object + " is still being deleted, and what it may need for that stays until it is gone");
  }

  public static String firstOf(List<String> lines) {
    return lines.get(0) + (lines.size() == 1 ? "" : " (and " + (lines.size() - 1) + " more)");
  }

  public Report report() {
    Report report = degraded.amend(hooks.annotate(mostPressing()), application);
    if (!notices.isEmpty() || !leftOut.isEmpty()) {
      List<String> all = Stream.concat(leftOut.stream(), notices.stream()).distinct().toList();
      String message =
          "%s. To renew all together, run: slipway sync application %s --regenerate"
              .formatted(Excerpts.list(all, 3), application);
      ApplicationReason reason =
          leftOut.isEmpty() ? ApplicationReason.MADE_ANEW : ApplicationReason.CHANGE_LEFT_OUT;
      report = report.withCondition("GeneratedValuesKept", false, reason.because(message));
    }
    if (renewing && !report.readiness().holds()) {
      String message = "--regenerate has not reached every object. It goes on when the sync does.";
      report =
          report.withCondition(
              "Regenerated", false, new Obstacle(report.readiness().reason(), message, ""));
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
        ? report.recheckAfter(RECHECK)
        : report;
  }

  public ApplicationStatus status(
      String revision, boolean sourceIsCurrent, List<ApplicationStatus.Synced> history) {
    boolean synced =
        sourceIsCurrent
            && lost == null
            && hooks.pending() == null
            && pruned.equals(Pruner.Findings.NONE)
            && applied.statuses().stream().allMatch(ObjectStatus::inSync);
    return new ApplicationStatus(
        revision,
        synced ? SyncState.SYNCED : SyncState.OUT_OF_SYNC,
        health(),
        history,
        null,
        List.of());
  }

  private Report mostPressing() {
    if (lost != null && blocker != null) {
      // Check again, since no watch shows a Secret that is put back without its labels.
      return Report.waiting(ApplicationPhases.AWAITING_APPROVAL, blocker)
          .holding(lost)
          .recheckAfter(RECHECK);
    }
    if (!unmatched.isEmpty()) {
      String message =
          "sync --only names " + firstOf(unmatched) + ", which the Application does not have";
      return waiting(FAILED, ApplicationReason.UNKNOWN_OBJECT, message);
    }
    if (any(State.FAILED)) {
      return retrying(ApplicationReason.APPLY_FAILED, describe(State.FAILED));
    }
    if (any(State.CONFLICT)) {
      return waiting(FAILED, ApplicationReason.OWNERSHIP_CONFLICT, describe(State.CONFLICT));
    }
    if (!pruned.failures().isEmpty()) {
      return retrying(ApplicationReason.PRUNE_FAILED, firstOf(pruned.failures()));
    }
    return hooks
        .report()
        .filter(hook -> replacements == null || !hooks.held())
        .orElseGet(this::waitingOrReady);
  }

  private Report waitingOrReady() {
    if (blocker != null
        && (blocker.is(ApplicationReason.NAMESPACE_NOT_LABELLED)
            || any(State.WITHHELD)
            || pruned.waiting() > 0
            || hooks.pending() != null)) {
      return Report.waiting(WAITING, blocker);
    }
    if (replacements != null) {
      String message =
          replacements.summary() + (renewing ? "; --regenerate waits for that too" : "");
      return waiting(
              ApplicationPhases.AWAITING_APPROVAL, ApplicationReason.REPLACEMENT_HELD, message)
          .holding(replacements);
    }
    if (pruned.terminating() != null) {
      return Report.waiting(SYNCING, terminating(pruned.terminating()));
    }
    HeldPlan held = pruned.held();
    if (held != null) {
      return waiting(
              ApplicationPhases.AWAITING_APPROVAL, ApplicationReason.PRUNE_HELD, held.summary())
          .holding(held);
    }
    if (pruned.awaited() != null) {
      return awaiting(SYNCING, pruned.awaited());
    }
    if (any(State.CONTESTED)) {
      String message = describe(State.CONTESTED) + ", so heals are spaced out";
      return waiting(OUT_OF_SYNC, ApplicationReason.CONTESTED, message);
    }
    if (any(State.DRIFTED)) {
      return waiting(OUT_OF_SYNC, ApplicationReason.DRIFTED, describe(State.DRIFTED));
    }
    if (any(State.UNSUPPORTED) && !any(State.WITHHELD)) {
      return waiting(OUT_OF_SYNC, ApplicationReason.UNSUPPORTED_KIND, describe(State.UNSUPPORTED));
    }
    if (applied.unsettled() != null) {
      return unhealthy(applied.unsettled());
    }
    // A hook that is still pending here has been left out by sync --only.
    int left = applied.describe(State.UNSELECTED).size() + pruned.unselected();
    if (left > 0 || hooks.pending() != null) {
      String what = left == 0 ? "the hooks" : left + (left == 1 ? " change" : " changes");
      return waiting(
          OUT_OF_SYNC, ApplicationReason.PARTLY_SYNCED, "sync --only has left out " + what);
    }
    return ready();
  }

  private Report unhealthy(WaveApplier.UnhealthyWave unsettled) {
    String wave = "Wave " + unsettled.wave();
    String cause = firstOf(unsettled.objects().stream().map(ObjectStatus::describe).toList());
    if (timeLeft.isNegative()) {
      String message = wave + " was not healthy within " + Durations.format(timeout) + ": " + cause;
      return waiting(FAILED, ApplicationReason.WAVE_TIMED_OUT, message);
    }
    return waiting(
            SYNCING, ApplicationReason.WAITING_FOR_HEALTH, wave + " is not healthy yet: " + cause)
        .recheckAfter(timeLeft.plusMillis(1));
  }

  private Report waiting(String phase, ApplicationReason reason, String message) {
    return Report.waiting(phase, reason.because(message, application));
  }

  private Report retrying(ApplicationReason reason, String message) {
    return Report.retrying(FAILED, reason.because(message, application));
  }

  private Report ready() {
    int count = applied.statuses().size();
    String objects =
        switch (count) {
          case 0 -> "The source declares no object";
          case 1 -> "1 object is in sync";
          default -> count + " objects are in sync";
        };
    int left = applied.describe(State.LEFT_ALONE).size();
    if (left > 0) {
      objects =
          (count - left)
              + " of "
              + count
              + " objects are in sync, and the rest ask to be left as they are";
    }
    if (pruned.unpruned() > 0) {
      objects += "; sync.prune is false, which leaves " + pruned.unpruned() + " undeclared";
    }
    return Report.ready(
        "Ready", leftOut.isEmpty() ? objects : objects + ", but " + firstOf(leftOut));
  }

  private HealthState health() {
    if (!degraded.causes().isEmpty()) {
      return HealthState.DEGRADED;
    }
    return applied.statuses().stream()
        .map(status -> healthOf(status.health()))
        .max(Comparator.naturalOrder())
        .orElse(HealthState.HEALTHY);
  }

  public static HealthState healthOf(@Nullable Health health) {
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
    return applied.statuses().stream().anyMatch(status -> status.state() == state);
  }

  private String describe(State state) {
    return firstOf(applied.describe(state));
  }
}
