package dev.slipway.pools.plan;

/**
 * Decides a pool's next steps. It is a pure function, and its time grows with the number of members
 * times the number of zones and versions.
 */
public final class Planner {
  private Planner() {}

  public static Plan plan(Goal goal, Roster roster, World world) {
    Draft draft = new Draft(goal, roster, world);
    Substitutions.settle(draft);
    Shrinking.nextBatch(draft);
    Assignment assignment = Assignment.of(draft);
    // Free hosts go to the pool's size first, then to healing, and last to a surge.
    Growth.apply(draft, assignment);
    Healing.apply(draft, assignment);
    Updates.apply(draft, assignment);
    Redistribution.apply(draft, assignment);
    return draft.toPlan();
  }
}
