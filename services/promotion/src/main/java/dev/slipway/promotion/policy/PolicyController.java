package dev.slipway.promotion.policy;

import dev.slipway.common.controller.Controller;
import dev.slipway.common.controller.Proposal;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.Run;
import dev.slipway.common.prometheus.PrometheusClients;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Kind;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.promotion.PromotionPolicySpec;
import dev.slipway.model.kinds.promotion.PromotionPolicyStatus;
import dev.slipway.model.kinds.promotion.RolloutSpec;
import dev.slipway.model.kinds.promotion.RolloutStatus;
import dev.slipway.model.preview.Preview;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.List;
import java.util.Set;

/** A policy is Ready once the service that applies it has read it. */
@Singleton
public class PolicyController
    implements Controller<PromotionPolicySpec, PromotionPolicyStatus, Void> {
  private static final Index<RolloutSpec, RolloutStatus> ROLLOUTS_BY_POLICY =
      new Index<>(
          Kinds.ROLLOUT, each -> Set.of(each.key().namespace() + "/" + each.spec().policyRef()));

  private final PrometheusClients prometheus;

  PolicyController(PrometheusClients prometheus) {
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
  public Class<Void> progressType() {
    return Void.class;
  }

  @Override
  public Report reconcile(Run<PromotionPolicySpec, PromotionPolicyStatus, Void> run) {
    return Report.ready("Ready", "Rollouts can use it");
  }

  @Override
  public Report cleanUp(Run<PromotionPolicySpec, PromotionPolicyStatus, Void> run) {
    return Report.deleted();
  }

  @Override
  public List<Preview.Change> preview(
      Proposal<PromotionPolicySpec, PromotionPolicyStatus, Void> proposal) {
    if (!proposal.live()) {
      return List.of();
    }
    PromotionPolicySpec policy = proposal.spec();
    String namespace = proposal.key().namespace();
    var users = proposal.list(ROLLOUTS_BY_POLICY, namespace + "/" + proposal.key().name());
    List<RolloutSpec> rollouts = users.stream().map(Snapshot::spec).toList();
    var client = prometheus.connect(namespace, policy.prometheus());
    return PolicyDryRun.of(policy, rollouts, client, Instant.now());
  }
}
