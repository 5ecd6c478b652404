package dev.slipway.model.kinds.promotion;

import dev.slipway.model.Digests;

/**
 * What an Application or a MachinePool reports to one of its Rollouts.
 *
 * @param name the Rollout's
 * @param specDigest of the Rollout's spec that this goes with. A spec and a status travel apart,
 *     and a step must not start on the targets of the step before
 */
public record RolloutObservation(String name, String specDigest, CanaryState canary) {
  public static RolloutObservation of(String name, RolloutSpec spec, CanaryState canary) {
    return new RolloutObservation(name, Digests.of(spec), canary);
  }

  public boolean goesWith(RolloutSpec spec) {
    return specDigest.equals(Digests.of(spec));
  }
}
