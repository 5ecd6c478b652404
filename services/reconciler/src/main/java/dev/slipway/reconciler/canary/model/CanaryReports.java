package dev.slipway.reconciler.canary.model;

import dev.slipway.common.controller.Report;
import dev.slipway.model.kinds.application.ApplicationStatus;
import dev.slipway.model.kinds.application.ApplicationStatus.PromotionStage;
import dev.slipway.model.kinds.promotion.CanaryState;
import dev.slipway.model.kinds.promotion.RolloutObservation;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Says in an Application's status how its canary stands. */
public record CanaryReports(String application, String cluster, CanaryNotes notes) {
  private static final String PHASE = "Promoting";

  /** For what no watch reports: a gateway's answer, a Pod's trouble, a time limit. */
  private static final Duration WHILE_WAITING = Duration.ofSeconds(2);

  private static final Duration WHILE_JUDGED = Duration.ofSeconds(10);

  /** What the sync says when it has nothing more pressing to say than the canary has. */
  private static final Set<String> YIELDING = Set.of("Ready", "WaitingForHealth", "WaveTimedOut");

  private record News(Report report, ApplicationStatus.Promotion status) {}

  /** Adds the canary to the report of a sync. */
  public Report amend(Report sync) {
    News news = news().orElse(null);
    if (news == null) {
      return sync.details() instanceof ApplicationStatus status
          ? sync.withDetails(
              new ApplicationStatus(
                  status.revision(),
                  status.sync(),
                  status.health(),
                  status.history(),
                  null,
                  observations(status)))
          : sync;
    }
    Report.Fact fact = news.report().readiness();
    Report report = sync;
    if (YIELDING.contains(sync.readiness().reason())) {
      List<Report.Fact> facts =
          Stream.concat(Stream.of(fact), sync.facts().stream().skip(1)).toList();
      report = new Report(news.report().phase(), facts, sync.details(), sync.held(), sync.next());
    }
    if (sync.details() instanceof ApplicationStatus status) {
      report =
          report.withDetails(
              new ApplicationStatus(
                  notes.stable() == null ? status.revision() : notes.stable().id(),
                  status.sync() == null ? null : ApplicationStatus.SyncState.OUT_OF_SYNC,
                  status.health(),
                  status.history(),
                  news.status(),
                  observations(status)));
    }
    report = report.withCondition("Promoted", false, fact.reason(), fact.message());
    Attempt attempt = notes.attempt();
    return attempt == null
        ? report
        : report.recheckAfter(attempt.course().since() == null ? WHILE_JUDGED : WHILE_WAITING);
  }

  /** A run that judged no health has not looked at the canary, and vouches for no step. */
  private List<RolloutObservation> observations(ApplicationStatus status) {
    return Stream.concat(
            notes.unacknowledged().stream(),
            Stream.ofNullable(notes.attempt())
                .filter(
                    attempt ->
                        status.health() != null || attempt.course().phase() != Course.Phase.RUNNING)
                .map(attempt -> attempt.observation(cluster)))
        .toList();
  }

  private Optional<News> news() {
    if (notes.attempt() != null) {
      return Optional.of(of(notes.attempt()));
    }
    String held = notes.held();
    if (held == null) {
      return Optional.empty();
    }
    CanaryNotes.Rejection rejected = notes.rejected();
    if (rejected == null) {
      return Optional.of(
          new News(
              Report.waiting(
                  PHASE,
                  "CanaryPending",
                  "The revision " + held + " waits for its canary to start",
                  "Nothing; it starts when the source, the dependencies and the pre-sync hooks allow."),
              new ApplicationStatus.Promotion(PromotionStage.PENDING, held, null, null)));
    }
    return Optional.of(
        new News(
            Report.waiting(
                "RolledBack",
                "RevisionRejected",
                "The revision %s was rolled back, and stable is kept. %s"
                    .formatted(rejected.revision(), rejected.why()),
                "See why: slipway describe rollout %s. Commit a fix, or try it again: slipway retry application %s"
                    .formatted(rejected.rollout(), application)),
            new ApplicationStatus.Promotion(
                PromotionStage.ROLLED_BACK, rejected.revision(), rejected.rollout(), null)));
  }

  private static News of(Attempt attempt) {
    Course course = attempt.course();
    String revision = attempt.revision().id();
    String wait = course.waitingFor() == null ? "" : ": " + course.waitingFor();
    return switch (course.phase()) {
      case RUNNING ->
          news(
              attempt,
              PromotionStage.CANARY,
              "CanaryRunning",
              "The canary of " + revision + " " + step(course) + wait);
      case PROMOTING ->
          course.ended() != null
              ? news(
                  attempt,
                  PromotionStage.WITHDRAWING,
                  "RestoringStable",
                  "Stable never ran "
                      + revision
                      + ", whose canary serves until the revision before is back"
                      + wait)
              : news(
                  attempt,
                  PromotionStage.PROMOTING,
                  "Promoting",
                  "The revision " + revision + " has passed, and is replacing stable" + wait);
      case WITHDRAWING ->
          news(
              attempt,
              PromotionStage.WITHDRAWING,
              "WithdrawingCanary",
              "The canary of " + revision + " is being taken away" + wait);
    };
  }

  private static News news(Attempt attempt, PromotionStage stage, String reason, String message) {
    String rollout = attempt.names().rollout();
    CanaryState.Reached reached = attempt.course().reached();
    Double weight = stage == PromotionStage.CANARY && reached != null ? reached.weight() : null;
    return new News(
        Report.waiting(
            PHASE, reason, message, "Follow it with: slipway describe rollout " + rollout),
        new ApplicationStatus.Promotion(stage, attempt.revision().id(), rollout, weight));
  }

  private static String step(Course course) {
    RolloutStatus.Wanted wanted = course.wanted();
    CanaryState.Reached reached = course.reached();
    if (wanted == null) {
      return "waits for its Rollout to name a step";
    }
    if (reached == null || course.waitingFor() != null) {
      return "is not ready for step " + wanted.step();
    }
    String weight = BigDecimal.valueOf(reached.weight()).stripTrailingZeros().toPlainString();
    return "is at step "
        + wanted.step()
        + (wanted.shadow() ? ", with mirrored traffic" : ", with " + weight + "% of the traffic");
  }
}
