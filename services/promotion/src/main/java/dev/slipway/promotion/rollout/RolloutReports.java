package dev.slipway.promotion.rollout;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Durations;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.kinds.promotion.RolloutStatus.Outcome;
import dev.slipway.model.kinds.promotion.RolloutStatus.Result;
import dev.slipway.model.kinds.promotion.RolloutStatus.Verdict;
import dev.slipway.promotion.evidence.ObjectiveFinding;
import dev.slipway.promotion.evidence.ReadingReason;
import dev.slipway.promotion.notify.WebhookEvent;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Derives a Rollout's status and its webhook events from its state. */
record RolloutReports(
    ResourceKey key, RolloutSpec spec, SubjectReport subject, RolloutState state) {
  private static final List<String> NEED_A_PERSON =
      List.of(
          RolloutReason.AWAITING_APPROVAL.wireName(),
          RolloutReason.INCONCLUSIVE.wireName(),
          ReadingReason.CAUSE_ELSEWHERE.wireName());

  Report report() {
    Report report = readiness().withDetails(state.status(subject.canary()));
    return state.approval(spec).map(report::holding).orElse(report);
  }

  /** What webhooks should have heard of by now. */
  List<WebhookEvent> events(String uid) {
    Outcome outcome = state.outcome();
    if (promoting()) {
      return List.of();
    }
    if (outcome != null) {
      String phase = outcome.result().phase();
      return List.of(eventOf(uid, phase, state.step(), outcome.reason(), outcome.message()));
    }
    List<WebhookEvent> events = new ArrayList<>();
    int passed = state.step() - 1;
    if (passed > 0 && !state.ofStage()) {
      String message = "Step " + passed + " of " + state.steps().size() + " has passed";
      events.add(eventOf(uid, "StepPassed", passed, "StepPassed", message));
    }
    Report.Fact ready = readiness().readiness();
    if (NEED_A_PERSON.contains(ready.reason())) {
      String message = ready.message() + ". " + ready.advice();
      events.add(eventOf(uid, ready.reason(), state.step(), ready.reason(), message));
    }
    return events;
  }

  private WebhookEvent eventOf(String uid, String event, int step, String reason, String message) {
    return new WebhookEvent(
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

  private Report readiness() {
    Outcome outcome = state.outcome();
    if (promoting()) {
      String message =
          subject.explain("The canary has passed, and serves until stable runs its revision");
      return Report.waiting(
          RolloutStatus.PROMOTING, onSubject(RolloutReason.AWAITING_STABLE, message));
    }
    if (outcome != null) {
      return ended(outcome);
    }
    if (state.policy() == null) {
      String message =
          "There is no PromotionPolicy "
              + spec.policyRef()
              + (spec.stage() == null ? " with steps" : "");
      return Report.waiting(Status.PENDING, onSubject(RolloutReason.POLICY_NOT_FOUND, message));
    }
    StepAnalysis analysis = state.analysis();
    if (analysis == null) {
      return notReady(RolloutReason.STEP_NOT_REACHED, " waits for its traffic");
    }
    if (RolloutDecider.inconclusive(state, subject)) {
      String message = RolloutDecider.whyInconclusive(state, subject);
      return Report.waiting(RolloutStatus.PAUSED, onRollout(RolloutReason.INCONCLUSIVE, message));
    }
    if (!subject.ready(state.step())) {
      return notReady(RolloutReason.CANARY_NOT_READY, " waits for the canary to be ready");
    }
    Optional<HeldPlan> approval = state.approval(spec);
    ObjectiveFinding finding = analysis.finding();
    if (approval.isPresent()) {
      String message = approval.get().summary() + (finding == null ? "" : ". " + finding.message());
      return Report.waiting(
          RolloutStatus.PAUSED, onRollout(RolloutReason.AWAITING_APPROVAL, message));
    }
    if (finding == null) {
      return progressing(RolloutReason.AWAITING_READING.because(" waits for its first reading"));
    }
    if (finding.verdict() == Verdict.PASS) {
      Duration duration = requireNonNullElse(state.current().duration(), Duration.ZERO);
      String text =
          " meets its objectives, and "
              + (state.spreading()
                  ? "the release is still spreading"
                  : "lasts at least " + Durations.format(duration));
      return progressing(onRollout(RolloutReason.AWAITING_DURATION, text));
    }
    Obstacle why = finding.obstacle().withMessage(" holds. " + finding.message());
    return progressing(
        finding.verdict() == Verdict.UNDECIDED && endsTooSoon(state.policy())
            ? why.withAdvice(
                "The deadline comes sooner. Leave it out of the policy, and it grows as needed.")
            : why);
  }

  private boolean endsTooSoon(PromotionPolicySpec policy) {
    return !policy.deadlineGrows()
        && state.readings().stream()
            .map(RolloutStatus.Readings::forecast)
            .anyMatch(each -> each != null && each.expected().compareTo(policy.deadline()) > 0);
  }

  private Report ended(Outcome outcome) {
    String phase = outcome.result().phase();
    if (outcome.result() == Result.PROMOTED) {
      return Report.ready(phase, outcome.message());
    }
    String message = outcome.message();
    RolloutReason advised =
        outcome.result() == Result.SUPERSEDED
            ? RolloutReason.SUPERSEDED
            : RolloutReason.OBJECTIVE_FAILED;
    if (spec.ended() != null && subject.canary().serves()) {
      message += ". Its canary still serves, until stable does again";
      advised = RolloutReason.AWAITING_STABLE;
    }
    return Report.waiting(
        phase, new Obstacle(outcome.reason(), message, onSubject(advised, message).advice()));
  }

  private Report notReady(RolloutReason reason, String text) {
    return progressing(onSubject(reason, subject.explain(text)));
  }

  private boolean promoting() {
    return state.outcome() != null
        && state.outcome().result() == Result.PROMOTED
        && subject.canary().serves();
  }

  /** The message goes on from "Step 1 of 3". */
  private Report progressing(Obstacle why) {
    return Report.waiting(
        RolloutStatus.PROGRESSING, why.withMessage(state.place() + why.message()));
  }

  private Obstacle onSubject(RolloutReason reason, String message) {
    String named = spec.subject().kind().toLowerCase(Locale.ROOT) + " " + spec.subject().name();
    return reason.because(message, named, key.namespace());
  }

  private Obstacle onRollout(RolloutReason reason, String message) {
    return reason.because(message, key.name(), key.namespace(), key.name(), key.namespace());
  }
}
