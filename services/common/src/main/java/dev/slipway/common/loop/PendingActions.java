package dev.slipway.common.loop;

import dev.slipway.common.controller.Report;
import dev.slipway.model.Action;
import dev.slipway.model.Action.Acknowledgement;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a resource's pending actions mean for one run.
 *
 * @param acknowledgements those to stand in the next status, oldest first
 * @param accepted those that take effect in this run
 */
record PendingActions(
    List<Acknowledgement> acknowledgements,
    List<Action> accepted,
    @Nullable String approvedDigest) {
  private static final int ACKNOWLEDGEMENTS_KEPT = 10;

  private static final Set<Action.Verb> FOR_EVERY_KIND =
      Set.of(Action.Verb.SYNC, Action.Verb.SUSPEND, Action.Verb.RESUME, Action.Verb.APPROVE);

  static PendingActions decide(
      Desired desired,
      Set<Action.Verb> ownVerbs,
      @Nullable Status last,
      @Nullable String approvedBefore,
      Instant now) {
    HeldPlan held = last == null ? null : last.held();
    List<Acknowledgement> answers =
        new ArrayList<>(last == null ? List.of() : last.acknowledgedActions());
    List<Action> accepted = new ArrayList<>();
    String approved = approvedBefore;
    for (Action action : desired.actions()) {
      if (last != null && last.acknowledges(action.id())) {
        continue;
      }
      Optional<String> refusal =
          FOR_EVERY_KIND.contains(action.verb()) || ownVerbs.contains(action.verb())
              ? refusal(action, desired.suspended(), held)
              : Optional.of("this kind has no such action");
      Acknowledgement answer = action.accept(held, now);
      answers.add(refusal.map(answer::refused).orElse(answer));
      if (refusal.isEmpty()) {
        accepted.add(action);
        approved = action.verb() == Action.Verb.APPROVE ? action.digest() : approved;
      }
    }
    // Those that the gateway still lists are the newest, and must stay, or they would be carried
    // out twice.
    int kept = Math.max(ACKNOWLEDGEMENTS_KEPT, desired.actions().size());
    return new PendingActions(
        List.copyOf(answers.subList(Math.max(0, answers.size() - kept), answers.size())),
        accepted,
        approved);
  }

  /** With the controller's own refusals, by action id. */
  PendingActions refusing(Map<String, String> refusals) {
    List<Acknowledgement> answers =
        acknowledgements.stream()
            .map(
                answer ->
                    refusals.containsKey(answer.id())
                        ? answer.refused(refusals.get(answer.id()))
                        : answer)
            .toList();
    return new PendingActions(answers, accepted, approvedDigest);
  }

  Optional<String> trigger() {
    return accepted.stream().findFirst().map(action -> action.verb().wireName());
  }

  /**
   * An approval lasts while its plan is carried out. It lapses when the work is done, or another
   * plan is held.
   */
  @Nullable String approvalAfter(Report report) {
    HeldPlan held = report.held();
    boolean lapsed =
        held == null ? report.readiness().holds() : !held.digest().equals(approvedDigest);
    return lapsed ? null : approvedDigest;
  }

  private static Optional<String> refusal(
      Action action, boolean suspended, @Nullable HeldPlan held) {
    if (suspended
        && !Set.of(Action.Verb.SUSPEND, Action.Verb.RESUME, Action.Verb.APPROVE)
            .contains(action.verb())) {
      return Optional.of("it is suspended; resume it first");
    }
    if (action.verb() == Action.Verb.APPROVE && held == null) {
      return Optional.of("nothing is held for approval");
    }
    if (action.verb() == Action.Verb.APPROVE
        && held != null
        && !held.digest().equals(action.digest())) {
      return Optional.of("the held plan has changed; look at it, then approve again");
    }
    return Optional.empty();
  }
}
