package dev.slipway.reconciler.canary.model;

import dev.slipway.common.controller.Report;
import dev.slipway.model.CommonReason;
import dev.slipway.model.Condition;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.PromotionStage;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.reconciler.status.ApplicationReason;
import dev.slipway.reconciler.status.CanaryReason;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Adds the state of the canary to an Application's report. */
public record CanaryReports(String application, String cluster, CanaryProgress state) {
  private static final String PHASE = "Promoting";

  /** Polls for what no watch reports: a gateway's answer, a failing Pod, a timeout. */
  private static final Duration WHILE_WAITING = Duration.ofSeconds(2);

  private static final Duration WHILE_JUDGED = Duration.ofSeconds(10);

  /** The reasons of a sync that the canary's reason replaces. */
  private static final Set<String> REPLACEABLE_REASONS =
      Set.of(
          CommonReason.READY.wireName(),
          ApplicationReason.WAITING_FOR_HEALTH.wireName(),
          ApplicationReason.WAVE_TIMED_OUT.wireName());

  private record CanaryStatus(
      String phase, Obstacle obstacle, ApplicationStatus.Promotion status) {}

  /** Adds the canary to the report of a sync. */
  public Report amend(Report sync) {
    CanaryStatus canary = canary().orElse(null);
    Report report =
        sync.details() instanceof ApplicationStatus status
            ? sync.withDetails(amend(status, canary))
            : sync;
    if (canary == null) {
      return report;
    }
    Report.Fact fact = Report.Fact.of(Condition.READY, false, canary.obstacle());
    String reason = sync.readiness().reason();
    // A Fleet must learn of a rejection, however stable fares.
    boolean rejection = canary.obstacle().is(CanaryReason.REVISION_REJECTED);
    if (REPLACEABLE_REASONS.contains(reason)
        || (rejection && reason.equals(ApplicationReason.DEGRADED.wireName()))) {
      List<Report.Fact> facts =
          Stream.concat(Stream.of(fact), sync.facts().stream().skip(1)).toList();
      report = new Report(canary.phase(), facts, report.details(), sync.held(), sync.next());
    }

    report = report.withCondition("Promoted", false, canary.obstacle());
    CanaryAttempt attempt = state.attempt();
    return attempt == null
        ? report
        : report.recheckAfter(attempt.progress().since() == null ? WHILE_JUDGED : WHILE_WAITING);
  }

  private ApplicationStatus amend(ApplicationStatus status, @Nullable CanaryStatus canary) {
    SourceRevision stable = canary == null ? null : state.stable();
    return new ApplicationStatus(
        stable == null ? status.revision() : stable.id(),
        canary == null || status.sync() == null
            ? status.sync()
            : ApplicationStatus.SyncState.OUT_OF_SYNC,
        status.health(),
        status.history(),
        canary == null ? null : canary.status(),
        observations(status));
  }

  /** A run that could not see the cluster's health reports no step as reached. */
  private List<RolloutObservation> observations(ApplicationStatus status) {
    List<RolloutObservation> all = new ArrayList<>(state.unacknowledged());
    CanaryAttempt attempt = state.attempt();
    if (attempt != null
        && (status.health() != null
            || attempt.progress().phase() != AttemptProgress.Phase.RUNNING)) {
      all.add(attempt.observation(cluster));
    }
    return all;
  }

  private Optional<CanaryStatus> canary() {
    if (state.attempt() != null) {
      return Optional.of(of(state.attempt()));
    }
    String held = state.held();
    if (held == null) {
      return Optional.empty();
    }
    CanaryProgress.Rejection rejected = state.rejected();
    if (rejected == null) {
      return Optional.of(
          new CanaryStatus(
              PHASE,
              CanaryReason.CANARY_PENDING.because(
                  "The revision " + held + " waits for its canary to start"),
              new ApplicationStatus.Promotion(PromotionStage.PENDING, held, null, null)));
    }
    String message =
        "The revision %s was rolled back, and stable is kept. %s"
            .formatted(rejected.revision(), rejected.why());
    return Optional.of(
        new CanaryStatus(
            "RolledBack",
            CanaryReason.REVISION_REJECTED.because(message, rejected.rollout(), application),
            new ApplicationStatus.Promotion(
                PromotionStage.ROLLED_BACK, rejected.revision(), rejected.rollout(), null)));
  }

  private static CanaryStatus of(CanaryAttempt attempt) {
    AttemptProgress progress = attempt.progress();
    String revision = attempt.revision().id();
    String wait = progress.waitingFor() == null ? "" : ": " + progress.waitingFor();
    return switch (progress.phase()) {
      case RUNNING -> {
        String message = "The canary of " + revision + " " + step(progress) + wait;
        yield canary(attempt, PromotionStage.CANARY, CanaryReason.CANARY_RUNNING, message);
      }
      case PROMOTING -> {
        if (progress.ended() != null) {
          String message =
              "Stable never ran %s, whose canary serves until the revision before is back%s"
                  .formatted(revision, wait);
          yield canary(attempt, PromotionStage.WITHDRAWING, CanaryReason.RESTORING_STABLE, message);
        }
        String message = "The revision " + revision + " has passed, and is replacing stable" + wait;
        yield canary(attempt, PromotionStage.PROMOTING, CanaryReason.PROMOTING, message);
      }
      case WITHDRAWING -> {
        String message = "The canary of " + revision + " is being taken away" + wait;
        yield canary(attempt, PromotionStage.WITHDRAWING, CanaryReason.WITHDRAWING_CANARY, message);
      }
    };
  }

  private static CanaryStatus canary(
      CanaryAttempt attempt, PromotionStage stage, CanaryReason reason, String message) {
    String rollout = attempt.names().rollout();
    CanaryState.Reached reached = attempt.progress().reached();
    Double weight = stage == PromotionStage.CANARY && reached != null ? reached.weight() : null;
    return new CanaryStatus(
        PHASE,
        reason.because(message, rollout),
        new ApplicationStatus.Promotion(stage, attempt.revision().id(), rollout, weight));
  }

  private static String step(AttemptProgress progress) {
    RolloutStatus.Wanted wanted = progress.wanted();
    CanaryState.Reached reached = progress.reached();
    if (wanted == null) {
      return "waits for its Rollout to name a step";
    }
    if (reached == null || progress.waitingFor() != null) {
      return "is not ready for step " + wanted.step();
    }
    String weight = BigDecimal.valueOf(reached.weight()).stripTrailingZeros().toPlainString();
    return "is at step "
        + wanted.step()
        + (wanted.shadow() ? ", with mirrored traffic" : ", with " + weight + "% of the traffic");
  }
}
