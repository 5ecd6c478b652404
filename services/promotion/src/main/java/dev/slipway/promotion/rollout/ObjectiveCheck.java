package dev.slipway.promotion.rollout;

import dev.slipway.model.kinds.promotion.PromotionPolicySpec.Objective;
import dev.slipway.model.kinds.promotion.RolloutSpec.Target;

/** One objective on one target. */
public record ObjectiveCheck(Objective objective, Target target) {
  String key() {
    return objective.name() + " of " + targetName();
  }

  String targetName() {
    return target.namespace() == null ? target.name() : target.namespace() + "/" + target.name();
  }
}
