package dev.slipway.pools.plan;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What the planner has decided.
 *
 * @param availability of each member that is not leaving
 * @param held by member name, why it is not changed
 * @param holds those, and the holds of no one member
 * @param behind the members that have yet to be given their version or their own config
 * @param waiting the members whose change waits for room in the disruption budget
 * @param deletable the leaving members whose Machines may be deleted
 * @param wakeAt when time alone would change the plan
 */
public record PoolPlan(
    MemberList memberList,
    MemberBudget budget,
    Map<String, MemberAvailability> availability,
    Map<String, HeldChange> held,
    List<HeldChange> holds,
    Set<String> behind,
    Set<String> waiting,
    Set<String> deletable,
    Optional<Instant> wakeAt) {}
