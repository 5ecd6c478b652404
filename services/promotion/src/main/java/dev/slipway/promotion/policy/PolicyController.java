package dev.slipway.promotion.policy;

import dev.slipway.common.loop.Controller;
import dev.slipway.common.loop.Proposal;
import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.prometheus.Prometheus;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.PromotionPolicySpec;
import dev.slipway.model.kinds.PromotionPolicyStatus;
import dev.slipway.model.kinds.RolloutSpec;
import dev.slipway.model.preview.Preview;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;

/** A policy is Ready once the service that applies it has read it. */
@Singleton
public class PolicyController implements Controller<PromotionPolicySpec, PromotionPolicyStatus> {
  private final Prometheus prometheus;

  PolicyController(Prometheus prometheus) {
    this.prometheus = prometheus;
  }

  @Override
  public String service() {
    return "promotion";
  }

  @Override
  public Kind<PromotionPolicySpec, PromotionPolicyStatus> kind() {
    return Kinds.PROMOTION_POLICY;
  }

  @Override
  public Report reconcile(Run<PromotionPolicySpec, PromotionPolicyStatus> run) {
    return Report.ready("Ready", "Rollouts can use it");
  }

  @Override
  public Report cleanUp(Run<PromotionPolicySpec, PromotionPolicyStatus> run) {
    return Report.deleted();
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<PromotionPolicySpec, PromotionPolicyStatus> proposal) {
    if (!proposal.live()) {
      return List.of();
    }
    PromotionPolicySpec policy = proposal.spec();
    List<RolloutSpec> rollouts =
        proposal.all(Kinds.ROLLOUT).stream()
            .filter(rollout -> rollout.metadata().namespace().equals(proposal.key().namespace()))
            .map(Snapshot::spec)
            .filter(rollout -> rollout.policyRef().equals(proposal.key().name()))
            .toList();
    return DryRun.of(
        policy,
        rollouts,
        prometheus.connect(proposal.key().namespace(), policy.prometheus()),
        Instant.now());
  }
}
