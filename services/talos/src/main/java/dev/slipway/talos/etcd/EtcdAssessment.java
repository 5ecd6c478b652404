package dev.slipway.talos.etcd;

import dev.slipway.model.Obstacle;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What may be done to one control plane without costing etcd its quorum.
 *
 * @param objections for each risk that it cannot take now
 * @param memberId null if the node is not known to be a member
 */
public record EtcdAssessment(
    Map<QuorumCheck.Risk, Obstacle> objections,
    @Nullable Obstacle objectionToRemoval,
    @Nullable Long memberId) {}
