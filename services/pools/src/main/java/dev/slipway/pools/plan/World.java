package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.Disruption;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * What a plan is made from, beside the goal.
 *
 * @param sights by member name; none for a Machine that is not stored
 * @param hosts those that the pool's namespace may claim, free or not
 * @param nameTaken whether a Machine that is not the pool's has this name
 * @param gap the least that takes a member from one revision to another, on the same host
 */
public record World(
    Map<String, Sight> sights,
    List<Host> hosts,
    Predicate<String> nameTaken,
    BiFunction<Revision, Revision, Disruption> gap,
    boolean clusterReachable,
    Instant now) {}
