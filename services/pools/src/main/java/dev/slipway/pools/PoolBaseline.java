package dev.slipway.pools;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.MemberMachines;
import dev.slipway.pools.plan.TemplateRevision;
import java.time.Instant;
import java.util.Map;

/** The members and the size that a plan starts from. */
record PoolBaseline(
    Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
    PoolProgress saved,
    PoolResources resources,
    Instant now) {
  MemberList memberList(DesiredPoolFactory desiredPools) {
    MachinePoolSpec spec = pool.spec();
    TemplateRevision revision = desiredPools.revision(spec.instanceTemplate());
    if (saved.size() == null && resources.machines().isEmpty()) {
      return MemberMachines.inherit(pool.name(), spec, revision, resources.orphanedHosts(), now);
    }
    MemberList memberList = resources.completing(saved.memberList(), spec);
    int size = sizeWithoutAutoscaler(memberList);
    return memberList.size() >= size
        ? memberList
        : MemberMachines.regain(
            memberList, size, pool.name(), spec, revision, resources.orphanedHosts(), now);
  }

  /** The revisions that its members have, by id. */
  Map<String, TemplateRevision> revisions() {
    return resources.completing(saved.memberList(), pool.spec()).revisions();
  }

  /** Its size now, without members that an earlier plan has yet to remove. */
  int presentSize(MemberList memberList) {
    return Math.min(memberList.size(), requireNonNullElse(saved.size(), memberList.size()));
  }

  int sizeWithoutAutoscaler(MemberList memberList) {
    Integer wanted = pool.spec().targetSize();
    return wanted != null ? wanted : requireNonNullElse(saved.size(), memberList.size());
  }
}
