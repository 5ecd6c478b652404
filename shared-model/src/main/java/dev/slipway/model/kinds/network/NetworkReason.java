package dev.slipway.model.kinds.network;

import dev.slipway.model.ConditionReason;

/** Why a Machine cannot have its network, or an AddressPool is not Ready. */
public enum NetworkReason implements ConditionReason {
  ADDRESS_IN_USE("Choose another address, or delete its holder. It is free once that host is off."),
  ADDRESS_OUTSIDE_POOL("Put the address back into AddressPool {POOL}, or delete the Machine."),
  ADDRESS_POOL_EXHAUSTED(
      "Widen its ranges, or delete a Machine. See: slipway describe addresspool {POOL}"),
  ADDRESS_POOL_IN_USE("It goes when their Machines are deleted and their hosts are off."),
  ADDRESS_POOL_NOT_FOUND("Apply it, or check addressPoolRefs against: slipway get addresspools"),
  NIC_NOT_FOUND(
      "Mend hostNetwork. The host's NICs are in: slipway describe host {HOST} -n {NAMESPACE}"),
  VIP_OUTSIDE_SUBNET("Make controlPlaneEndpoint a free address in the subnet of the first link.");

  private final String advice;

  NetworkReason(String advice) {
    this.advice = advice;
  }

  @Override
  public String advice() {
    return advice;
  }
}
