package dev.slipway.pools.plan;

/**
 * Decides a pool's next steps. It is a pure function, and its time grows with the number of members
 * times the number of zones and versions.
 */
public final class PoolPlanner {
  private PoolPlanner() {}

  public static PoolPlan plan(DesiredPool desired, MemberList memberList, PlanInputs inputs) {
    PlanDraft draft = new PlanDraft(desired, memberList, inputs);
    SurgeReplacements.settle(draft);
    ScaleDown.nextBatch(draft);
    VersionAssignment assignment = VersionAssignment.of(draft);
    // Free hosts go to the pool's size first, then to healing, and last to a surge.
    ScaleUp.apply(draft, assignment);
    MemberHealing.apply(draft, assignment);
    RollingUpdate.apply(draft, assignment);
    ZoneRebalancing.apply(draft, assignment);
    return draft.toPlan();
  }
}
