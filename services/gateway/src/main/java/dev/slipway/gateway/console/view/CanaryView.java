package dev.slipway.gateway.console.view;

import dev.slipway.model.Durations;
import dev.slipway.model.Resource;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import java.util.List;
import java.util.stream.IntStream;

/** A Rollout's steps, and the evidence so far. */
public record CanaryView(List<Step> steps, List<ObjectiveView> objectives) {
  /** A step and how far it has come. */
  public record Step(String label, String state, BadgeColor color) {}

  static boolean ended(Resource resource) {
    return resource.kind().equals(Kinds.ROLLOUT.name())
        && resource.status().details().hasNonNull("outcome");
  }

  private static boolean promoting(Resource resource) {
    return resource.status().phase().equals(RolloutStatus.PROMOTING);
  }

  static CanaryView of(Resource rollout) {
    RolloutStatus status = Kinds.ROLLOUT.readDetails(rollout.status());
    return new CanaryView(
        IntStream.rangeClosed(1, status.steps().size())
            .mapToObj(number -> step(number, status, promoting(rollout)))
            .toList(),
        status.objectives().stream().map(ObjectiveView::of).toList());
  }

  private static Step step(int number, RolloutStatus status, boolean promoting) {
    String label = label(status.steps().get(number - 1));
    RolloutStatus.Wanted wanted = status.wanted();
    RolloutStatus.Outcome outcome = status.outcome();
    int current = wanted == null ? 0 : wanted.step();
    if (number < current || (number == current && promoting)) {
      return new Step(label, "Passed", BadgeColor.GOOD);
    }
    if (number > current) {
      return new Step(label, outcome == null ? "To come" : "Not run", BadgeColor.IDLE);
    }
    if (outcome == null) {
      return new Step(label, "Now", BadgeColor.BUSY);
    }
    return switch (outcome.result()) {
      case PROMOTED -> new Step(label, "Promoted", BadgeColor.GOOD);
      case ROLLED_BACK -> new Step(label, "Rolled back", BadgeColor.BAD);
      case SUPERSEDED -> new Step(label, "Superseded", BadgeColor.IDLE);
    };
  }

  private static String label(PromotionPolicySpec.Step step) {
    if (step.approval()) {
      return "Approval";
    }
    String traffic = step.shadow() ? "Shadow" : step.weight() + " %";
    return step.duration() == null
        ? traffic
        : traffic + " for " + Durations.format(step.duration());
  }
}
