package dev.slipway.pools.plan;

import dev.slipway.model.Obstacle;
import java.util.Optional;

/** A change that the planner does not make, and why. */
public record HeldChange(Topic topic, Obstacle obstacle) {
  static Optional<HeldChange> ofHealing(Obstacle why) {
    return Optional.of(new HeldChange(Topic.HEALING, why));
  }

  static Optional<HeldChange> ofUpdate(PoolMember member, Obstacle why) {
    String message = "Member " + member.name + " is not updated: " + why.message();
    return Optional.of(new HeldChange(Topic.UPDATE, why.withMessage(message)));
  }

  public String message() {
    return obstacle.message();
  }

  /** What is held. Each has a condition, which is false meanwhile. */
  public enum Topic {
    HOSTS("HostsAvailable", "No member lacks a host"),
    HEALING("HealingAllowed", "No healing is held"),
    UPDATE("UpdateAllowed", "No update is held");

    private final String condition;
    private final String allClear;

    Topic(String condition, String allClear) {
      this.condition = condition;
      this.allClear = allClear;
    }

    public String condition() {
      return condition;
    }

    public String allClear() {
      return allClear;
    }
  }
}
