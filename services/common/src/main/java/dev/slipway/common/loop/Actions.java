package dev.slipway.common.loop;

import dev.slipway.model.Action;
import dev.slipway.model.Action.Acknowledgement;
import dev.slipway.model.Desired;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a resource's pending actions mean for one run.
 *
 * @param acknowledgements those to stand in the next status, oldest first
 * @param accepted the verbs that take effect in this run
 */
record Actions(
    List<Acknowledgement> acknowledgements,
    List<Action.Verb> accepted,
    @Nullable String approvedDigest) {
  private static final int ACKNOWLEDGEMENTS_KEPT = 10;

  static Actions decide(Desired desired, @Nullable Status last, @Nullable String approvedBefore) {
    List<Acknowledgement> answers =
        new ArrayList<>(last == null ? List.of() : last.acknowledgedActions());
    List<Action.Verb> accepted = new ArrayList<>();
    String approved = approvedBefore;
    for (Action action : desired.actions()) {
      if (last != null && last.acknowledges(action.id())) {
        continue;
      }
      Optional<String> refusal =
          refusal(action, desired.suspended(), last == null ? null : last.held());
      answers.add(
          new Acknowledgement(action.id(), action.verb(), refusal.isEmpty(), refusal.orElse(null)));
      if (refusal.isEmpty()) {
        accepted.add(action.verb());
        approved = action.verb() == Action.Verb.APPROVE ? action.digest() : approved;
      }
    }
    // Those that the gateway still lists are the newest, and must stay, or they would be carried
    // out twice.
    int kept = Math.max(ACKNOWLEDGEMENTS_KEPT, desired.actions().size());
    return new Actions(
        List.copyOf(answers.subList(Math.max(0, answers.size() - kept), answers.size())),
        accepted,
        approved);
  }

  boolean syncRequested() {
    return accepted.contains(Action.Verb.SYNC);
  }

  Optional<String> trigger() {
    return accepted.stream().findFirst().map(Action.Verb::wireName);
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
    if (action.verb() == Action.Verb.SYNC && suspended) {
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
