package dev.slipway.pools.plan;

import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.FixedOrPercent;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.PoolMemberConfig;
import dev.slipway.model.kinds.pool.PoolUpdatePolicy;
import java.util.List;
import java.util.Map;

/** A pool's spec, for a test to edit. */
final class EditablePoolSpec {
  int size = 3;
  FakeTemplate template = FakeTemplate.FIRST;
  FakeTemplate other;
  FixedOrPercent share;
  String location;
  MachinePoolSpec.TargetShape shape = MachinePoolSpec.TargetShape.EVEN;
  List<String> zones = List.of();
  MachinePoolSpec.AutoHealing healing;
  PoolUpdatePolicy.Type type = PoolUpdatePolicy.Type.PROACTIVE;
  Disruption least = Disruption.NONE;
  Disruption most = Disruption.REPLACE;
  FixedOrPercent surge = FixedOrPercent.fixed(1);
  FixedOrPercent unavailable = FixedOrPercent.fixed(1);
  int minReadySec;
  PoolUpdatePolicy.Redistribution redistribution;
  PoolUpdatePolicy.Method method;
  Map<String, Boolean> disks = Map.of();
  Map<String, PoolMemberConfig> configs = Map.of();

  DesiredPool desired() {
    MachinePoolSpec spec =
        new MachinePoolSpec(
            "edge",
            null,
            location,
            template.name(),
            "default",
            size,
            Map.of(),
            null,
            new MachinePoolSpec.AllInstances(Map.of(), Map.of()),
            new MachinePoolSpec.Distribution(shape, zones),
            Map.of(),
            null,
            healing,
            new PoolUpdatePolicy(
                type, least, most, surge, unavailable, minReadySec, redistribution, method),
            List.of(),
            new MachinePoolSpec.WaitForInstances(false, MachinePoolSpec.Awaited.STABLE),
            disks,
            configs,
            null);
    DesiredPool.Version main = new DesiredPool.Version("default", template.revision(), null);
    return new DesiredPool(
        "default",
        "pool",
        spec,
        size,
        other == null
            ? List.of(main)
            : List.of(new DesiredPool.Version("other", other.revision(), share), main));
  }

  static PoolMemberConfig withDisk(String host, boolean erased) {
    return new PoolMemberConfig(
        Disruption.NONE,
        Disruption.REPLACE,
        false,
        new PoolMemberConfig.State(
            Map.of("data", new PoolMemberConfig.Disk("serial-" + host, erased, false)), Map.of()));
  }
}
