package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.pools.canary.TemplatePromotion;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.PlanInputs;
import dev.slipway.pools.plan.PlanPreview;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.TemplateRevision;
import dev.slipway.pools.probe.ProbeVerdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a pool's spec would do in the end, once the control planes and any Rollout allow it. */
final class PoolPreview {
  private PoolPreview() {}

  static List<Preview.Change> of(
      ResourceReader reader,
      Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
      PoolProgress saved,
      Instant now) {
    MachinePoolSpec spec = pool.spec();
    PoolResources resources = new PoolResources(reader, pool);
    PoolBaseline baseline = new PoolBaseline(pool, saved, resources, now);
    ApplyRef whole =
        ApplyRef.of(Kinds.MACHINE_POOL.name(), "slipway.dev", pool.key().namespace(), pool.name());
    ResolvedReferences resolution = PoolReferences.resolve(reader, spec, saved.templates());
    if (!(resolution instanceof PoolReferences references)) {
      return List.of(held(whole, ((ResolvedReferences.Missing) resolution).obstacle().message()));
    }
    DesiredPoolFactory desiredPools =
        new DesiredPoolFactory(
            pool,
            references.templates(),
            TemplateRevision.Base.of(references.cluster().spec()),
            baseline.revisions());
    MemberList memberList = baseline.memberList(desiredPools);
    int size = baseline.sizeWithoutAutoscaler(memberList);
    if (spec.autoscaler() != null) {
      size = spec.autoscaler().bounded(size);
    }
    TemplatePromotion promotion =
        saved
            .promotion()
            .following(pool.metadata(), spec, memberList, name -> Optional.empty(), now);
    List<Preview.Change> changes = new ArrayList<>();
    ShrinkGuard.plan(spec, baseline.presentSize(memberList), size)
        .ifPresent(plan -> changes.add(held(whole, plan.summary() + ", and waits for approval")));
    String template = spec.instanceTemplate();
    String named = "MachineTemplate " + template;
    if (promotion.rejected() != null) {
      changes.add(held(whole, named + " was rolled back, and is not tried again unasked"));
      template = requireNonNull(promotion.stable());
    } else if (promotion.running() != null) {
      String policy = promotion.running().spec().policyRef();
      String detail =
          " spreads by the steps of PromotionPolicy " + policy + ", as far as it passes them";
      changes.add(new Preview.Change(whole, Preview.Impact.UPDATE, named + detail, null));
    }
    PlanInputs inputs =
        resources.inputs(
            memberList, lastVerdicts(references, memberList), references.cluster(), now);
    for (PlanPreview.Item item :
        PlanPreview.of(desiredPools.of(size, template, null), memberList, inputs)) {
      ApplyRef ref =
          item.member() == null
              ? whole
              : ReportedMachines.item(pool.key().namespace(), item.member());
      changes.add(new Preview.Change(ref, item.impact(), item.detail(), null));
    }
    return changes;
  }

  private static Preview.Change held(ApplyRef pool, String why) {
    return new Preview.Change(pool, Preview.Impact.HELD, why, null);
  }

  /** A preview cannot probe, so it takes the last known health to tell which members go first. */
  private static @Nullable Map<String, ProbeVerdict> lastVerdicts(
      PoolReferences references, MemberList memberList) {
    if (references.check() == null) {
      return null;
    }
    Map<String, ProbeVerdict> verdicts = new HashMap<>();
    for (PoolMember member : memberList.members()) {
      ProbeVerdict.Health health =
          member.failing() ? ProbeVerdict.Health.UNHEALTHY : ProbeVerdict.Health.HEALTHY;
      verdicts.put(member.name(), new ProbeVerdict(health, ""));
    }
    return verdicts;
  }
}
