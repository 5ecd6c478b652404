package dev.slipway.chaos.check;

import dev.slipway.chaos.evidence.TrialEvidence;
import dev.slipway.chaos.evidence.UserEvent;
import dev.slipway.model.event.StatusUpdate;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A Rollout advances only after a passing reading, and no unproven image becomes stable. */
final class CanaryPassCheck {
  /** The {@code minSamples} of a trial's policies. */
  private static final long LEAST_REQUESTS = 200;

  private CanaryPassCheck() {}

  static Stream<String> breaches(TrialEvidence evidence) {
    List<UserEvent.Unproven> unproven = evidence.journal().all(UserEvent.Unproven.class);
    return Stream.concat(
        advancesWithoutEvidence(evidence).stream(),
        evidence.workloadCalls().stream()
            .filter(call -> call.bySlipway() && call.resource().equals("deployments"))
            .filter(call -> !call.name().contains("-canary-"))
            .flatMap(
                call ->
                    unproven.stream()
                        .map(UserEvent.Unproven::image)
                        .filter(call.request().findValuesAsText("image")::contains)
                        .map(image -> call.object() + " was given " + image)));
  }

  private static List<String> advancesWithoutEvidence(TrialEvidence evidence) {
    List<String> breaches = new ArrayList<>();
    Set<String> passed = new HashSet<>();
    for (StatusUpdate update : evidence.statuses()) {
      if (update.kind().equals(Kinds.ROLLOUT.name())) {
        RolloutStatus rollout = Kinds.ROLLOUT.readDetails(update.status());
        rollout.objectives().stream()
            .flatMap(objective -> objective.readings().stream())
            .filter(CanaryPassCheck::isEvidence)
            .forEach(reading -> passed.add(update.uid() + "/" + reading.step()));
        for (int step = 1; step <= stepsBehind(rollout); step++) {
          if (!passed.contains(update.uid() + "/" + step)) {
            breaches.add(
                "%s got past step %d with no reading that passed".formatted(update.key(), step));
          }
        }
      }
    }
    return breaches;
  }

  private static boolean isEvidence(RolloutStatus.Reading reading) {
    Long total = reading.total();
    return reading.verdict() == RolloutStatus.Verdict.PASS
        && total != null
        && total >= LEAST_REQUESTS;
  }

  private static int stepsBehind(RolloutStatus rollout) {
    RolloutStatus.Outcome outcome = rollout.outcome();
    RolloutStatus.Wanted wanted = rollout.wanted();
    if (outcome != null && outcome.result() == RolloutStatus.Result.PROMOTED) {
      return rollout.steps().size();
    }
    return wanted == null ? 0 : wanted.step() - 1;
  }
}
