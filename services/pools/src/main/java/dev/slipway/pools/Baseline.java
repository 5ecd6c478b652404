package dev.slipway.pools;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.pools.plan.Machines;
import dev.slipway.pools.plan.Roster;
import java.time.Instant;

/** The members and the size that a plan starts from. */
record Baseline(
    Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
    PoolProgress saved,
    Survey survey,
    Instant now) {
  Roster roster(Goals goals) {
    MachinePoolSpec spec = pool.spec();
    if (saved.size() == null && survey.machines().isEmpty()) {
      return Machines.inherit(
          pool.name(), spec, goals.revision(spec.instanceTemplate()), survey.orphanedHosts(), now);
    }
    Roster roster = survey.completing(saved.roster(), spec);
    int size = sizeWithoutAutoscaler(roster);
    return roster.size() >= size
        ? roster
        : Machines.regain(
            roster,
            size,
            pool.name(),
            spec,
            goals.revision(spec.instanceTemplate()),
            survey.orphanedHosts(),
            now);
  }

  /** The members that it has and, as of its last plan, is to keep. */
  int presentSize(Roster roster) {
    return Math.min(roster.size(), requireNonNullElse(saved.size(), roster.size()));
  }

  int sizeWithoutAutoscaler(Roster roster) {
    Integer wanted = pool.spec().targetSize();
    return wanted != null ? wanted : requireNonNullElse(saved.size(), roster.size());
  }
}
