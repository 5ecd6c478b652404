package dev.slipway.pools.plan;

import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.pool.Disruption;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The observed state that a plan is made from.
 *
 * @param observations by member name; none for a Machine that is not stored
 * @param hosts those that the pool's namespace may claim, free or not
 * @param nameTaken whether a Machine that is not the pool's has this name
 * @param updateAction the least disruptive action that takes a member from one revision to another,
 *     on the same host
 * @param closure the Cluster's maintenance window is closed
 * @param withdrawn a template whose Rollout has failed; its rollback waits for no window
 */
@RecordBuilder
public record PlanInputs(
    Map<String, MemberObservation> observations,
    List<PoolHost> hosts,
    Predicate<String> nameTaken,
    BiFunction<TemplateRevision, TemplateRevision, Disruption> updateAction,
    boolean clusterReachable,
    Instant now,
    MaintenanceSchedule.@Nullable Closure closure,
    @Nullable String withdrawn)
    implements PlanInputsBuilder.With {}
