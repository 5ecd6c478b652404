package dev.slipway.gateway.pools;

import dev.slipway.model.ConditionReason;

/** Why a MachineTemplate is not Ready. */
public enum MachineTemplateReason implements ConditionReason {
  IN_USE(
      "It goes with the last member that is made of it. See: slipway describe machinepool {POOL}");

  private final String advice;

  MachineTemplateReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
