package dev.slipway.pools.plan;

import dev.slipway.model.kinds.host.HostLimits;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import java.util.List;
import java.util.Map;

/** A host of the {@link FakeRack}, with a system disk and a data disk. */
final class FakeHost {
  /** By what cures it. */
  enum Fault {
    NONE,
    /** A reboot. */
    HUNG,
    /** A new image. */
    CORRUPT,
    /** Nothing. */
    DEFECTIVE,
    /** Nothing, and Metal3 cannot control it. */
    DEAD
  }

  final ObjectRef ref;
  final String zone;
  final int cpus;
  Fault fault = Fault.NONE;
  String holder;
  boolean setAside;

  /** The member whose data is on its data disk. */
  String data;

  private PoolHost view;

  FakeHost(String name, String zone, int cpus) {
    this.ref = new ObjectRef(name, "default");
    this.zone = zone;
    this.cpus = cpus;
  }

  boolean free() {
    return holder == null && fault != Fault.DEAD;
  }

  HostLimits limits;

  PoolHost view() {
    boolean faulty = fault == Fault.DEAD;
    if (view == null
        || view.free() != free()
        || view.faulty() != faulty
        || (view.status().setAsideFor() != null) != setAside) {
      List<HostStatus.Disk> disks =
          List.of(
              new HostStatus.Disk(
                  "/dev/sda", (long) cpus << 32, null, "root-" + ref.name(), null, false, true),
              new HostStatus.Disk("/dev/sdb", 1, null, "serial-" + ref.name(), null, false, false));
      HostStatus status =
          new HostStatus(
              null,
              zone,
              cpus,
              1024,
              true,
              null,
              List.of(),
              disks,
              null,
              List.of(),
              setAside ? "" : null,
              limits,
              List.of());
      view = new PoolHost(ref, zone, Map.of(), status, free(), faulty);
    }
    return view;
  }
}
