package dev.slipway.simulator.rack;

/** etcd's own rules on when it works and when it lets its membership change. */
final class QuorumRules {
  private QuorumRules() {}

  static boolean holds(int members, int up) {
    return up > members / 2;
  }

  /**
   * A member that is down can go whenever there is quorum. One that is up can go only if quorum
   * outlasts it.
   */
  static boolean mayRemove(int members, int up, boolean memberIsUp) {
    return holds(members, up) && (!memberIsUp || holds(members - 1, up - 1));
  }

  static boolean mayAdd(int members, int up) {
    return members > 0 && up == members;
  }
}
