package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.preview.Preview;
import dev.slipway.pools.canary.Promotions;
import dev.slipway.pools.plan.Forecast;
import dev.slipway.pools.plan.Member;
import dev.slipway.pools.plan.Revision;
import dev.slipway.pools.plan.Roster;
import dev.slipway.pools.probe.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's spec would come to in the end, once the control planes and any Rollout have let it.
 */
final class PoolPreview {
  private PoolPreview() {}

  static List<Preview.Change> of(
      ResourceReader lookup,
      Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
      List<Snapshot<HostSpec, HostStatus>> hosts,
      PoolProgress saved,
      Instant now) {
    MachinePoolSpec spec = pool.spec();
    Survey survey = new Survey(lookup, pool, hosts);
    Baseline baseline = new Baseline(pool, saved, survey, now);
    ApplyRef whole =
        ApplyRef.of(Kinds.MACHINE_POOL.name(), "slipway.dev", pool.key().namespace(), pool.name());
    Resolution resolution = References.resolve(lookup, spec, saved.templates());
    if (!(resolution instanceof References references)) {
      return List.of(
          new Preview.Change(
              whole, Preview.Impact.HELD, ((Resolution.Missing) resolution).message(), null));
    }
    Goals goals =
        new Goals(pool, references.templates(), Revision.Base.of(references.cluster().spec()));
    Roster roster = baseline.roster(goals);
    int size = baseline.sizeWithoutAutoscaler(roster);
    if (spec.autoscaler() != null) {
      size = spec.autoscaler().bounded(size);
    }
    Promotions promotions =
        saved.promotions().following(pool.metadata(), spec, roster, name -> Optional.empty(), now);
    List<Preview.Change> changes = new ArrayList<>();
    ShrinkGuard.plan(spec, baseline.presentSize(roster), size)
        .ifPresent(
            plan ->
                changes.add(
                    new Preview.Change(
                        whole,
                        Preview.Impact.HELD,
                        plan.summary() + ", and waits for approval",
                        null)));
    String template = spec.instanceTemplate();
    if (promotions.rejected() != null) {
      changes.add(
          new Preview.Change(
              whole,
              Preview.Impact.HELD,
              "MachineTemplate " + template + " was rolled back, and is not tried again unasked",
              null));
      template = requireNonNull(promotions.stable());
    } else if (promotions.running() != null) {
      String policy = promotions.running().spec().policyRef();
      changes.add(
          new Preview.Change(
              whole,
              Preview.Impact.UPDATE,
              "MachineTemplate "
                  + template
                  + " spreads by the steps of PromotionPolicy "
                  + policy
                  + ", as far as it passes them",
              null));
    }
    for (Forecast.Item item :
        Forecast.of(
            goals.of(size, template, null),
            roster,
            survey.world(roster, lastVerdicts(references, roster), references.cluster(), now))) {
      changes.add(
          new Preview.Change(
              item.member() == null ? whole : Accounts.item(pool.key().namespace(), item.member()),
              item.impact(),
              item.detail(),
              null));
    }
    return changes;
  }

  /** A preview probes nothing, and who is unhealthy decides who goes first. */
  private static @Nullable Map<String, Verdict> lastVerdicts(References references, Roster roster) {
    if (references.check() == null) {
      return null;
    }
    Map<String, Verdict> verdicts = new HashMap<>();
    for (Member member : roster.members()) {
      Verdict.Health health = member.failing() ? Verdict.Health.UNHEALTHY : Verdict.Health.HEALTHY;
      verdicts.put(member.name(), new Verdict(health, ""));
    }
    return verdicts;
  }
}
