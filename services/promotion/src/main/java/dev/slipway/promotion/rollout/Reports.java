package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Durations;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.Finding;
import dev.slipway.promotion.notify.Notice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Puts a course into words, for the status and for webhooks. */
record Reports(ResourceKey key, RolloutSpec spec, SubjectReport subject, Course course) {
  Report report() {
    Report report = standing().withDetails(course.status(subject.canary()));
    return course.approval(spec).map(report::holding).orElse(report);
  }

  /** What webhooks should have heard of by now. */
  List<Notice> notices(String uid) {
    Outcome outcome = course.outcome();
    if (promoting()) {
      return List.of();
    }
    if (outcome != null) {
      return List.of(
          notice(
              uid, outcome.result().phase(), course.step(), outcome.reason(), outcome.message()));
    }
    List<Notice> notices = new ArrayList<>();
    int passed = course.step() - 1;
    if (passed > 0) {
      String message = "Step " + passed + " of " + course.steps().size() + " has passed";
      notices.add(notice(uid, "StepPassed", passed, "StepPassed", message));
    }
    Report.Fact ready = standing().readiness();
    if (List.of("AwaitingApproval", "Inconclusive", "CauseElsewhere").contains(ready.reason())) {
      String message = ready.message() + ". " + ready.advice();
      notices.add(notice(uid, ready.reason(), course.step(), ready.reason(), message));
    }
    return notices;
  }

  private Notice notice(String uid, String event, int step, String reason, String message) {
    return new Notice(
        uid + "/" + step + "/" + event,
        event,
        key.namespace(),
        key.name(),
        spec.subject(),
        spec.clusterRef(),
        spec.canaryRevision(),
        step,
        reason,
        message);
  }

  private Report standing() {
    Outcome outcome = course.outcome();
    if (promoting()) {
      return Report.waiting(
          RolloutStatus.PROMOTING,
          "AwaitingStable",
          subject.explain("The canary has passed, and serves until stable runs its revision"),
          describeSubject());
    }
    if (outcome != null) {
      return ended(outcome);
    }
    if (course.policy() == null) {
      return Report.waiting(
          Status.PENDING,
          "PolicyNotFound",
          "There is no PromotionPolicy " + spec.policyRef(),
          "Apply it, or mend promotion.policyRef of " + subjectName() + ".");
    }
    Trial trial = course.trial();
    if (trial == null) {
      return notReady("StepNotReached", " waits for its traffic");
    }
    if (Decider.inconclusive(course, subject)) {
      return Report.waiting(
          RolloutStatus.PAUSED,
          "Inconclusive",
          Decider.whyInconclusive(course, subject),
          "Run: " + command("promote") + ", or " + command("abort"));
    }
    if (!subject.ready(course.step())) {
      return notReady("CanaryNotReady", " waits for the canary to be ready");
    }
    Optional<HeldPlan> approval = course.approval(spec);
    Finding finding = trial.finding();
    if (approval.isPresent()) {
      return Report.waiting(
          RolloutStatus.PAUSED,
          "AwaitingApproval",
          approval.get().summary() + (finding == null ? "" : ". " + finding.message()),
          "Run: " + command("approve rollout") + ", or " + command("abort"));
    }
    if (finding == null) {
      return progressing("AwaitingReading", " waits for its first reading", "Wait.");
    }
    if (finding.verdict() == Verdict.PASS) {
      Duration duration = requireNonNullElse(course.current().duration(), Duration.ZERO);
      return progressing(
          "AwaitingDuration",
          " meets its objectives, and lasts at least " + Durations.format(duration),
          "Wait, or skip the rest with: " + command("promote"));
    }
    return progressing(
        finding.reason(),
        " holds. " + finding.message(),
        finding.verdict() == Verdict.UNDECIDED && endsTooSoon(course.policy())
            ? "The deadline comes sooner. Leave it out of the policy, and it grows as needed."
            : finding.advice());
  }

  private boolean endsTooSoon(PromotionPolicySpec policy) {
    return !policy.deadlineGrows()
        && course.readings().stream()
            .map(RolloutStatus.Readings::forecast)
            .anyMatch(each -> each != null && each.expected().compareTo(policy.deadline()) > 0);
  }

  private Report ended(Outcome outcome) {
    String phase = outcome.result().phase();
    if (outcome.result() == Result.PROMOTED) {
      return Report.ready(phase, outcome.message());
    }
    if (spec.ended() != null && subject.canary().serves()) {
      return Report.waiting(
          phase,
          outcome.reason(),
          outcome.message() + ". Its canary still serves, until stable does again",
          describeSubject());
    }
    return Report.waiting(
        phase,
        outcome.reason(),
        outcome.message(),
        outcome.result() == Result.SUPERSEDED
            ? "Look at the newest Rollout of " + subjectName() + "."
            : "Make a new revision, or run: slipway retry %s -n %s"
                .formatted(subjectName(), key.namespace()));
  }

  private Report notReady(String reason, String text) {
    return progressing(reason, subject.explain(text), describeSubject());
  }

  private String describeSubject() {
    return "Run: slipway describe " + subjectName() + " -n " + key.namespace();
  }

  private boolean promoting() {
    return course.outcome() != null
        && course.outcome().result() == Result.PROMOTED
        && subject.canary().serves();
  }

  private Report progressing(String reason, String text, String advice) {
    return Report.waiting(RolloutStatus.PROGRESSING, reason, course.place() + text, advice);
  }

  private String subjectName() {
    return spec.subject().kind().toLowerCase(Locale.ROOT) + " " + spec.subject().name();
  }

  private String command(String verb) {
    return "slipway " + verb + " " + key.name() + " -n " + key.namespace();
  }
}
