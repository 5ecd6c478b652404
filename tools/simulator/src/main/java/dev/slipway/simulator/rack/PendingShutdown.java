package dev.slipway.simulator.rack;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A reboot or reset that a node has agreed to and not yet carried out.
 *
 * @param graceful drain the Node and leave etcd first
 * @param wipes {@link #SYSTEM_DISK}, labels of its partitions, or paths of other disks
 * @param restart come back up, in place of powering off
 * @param upgradeTo the installer to run on the way
 */
record PendingShutdown(
    Instant at,
    String cause,
    boolean graceful,
    List<String> wipes,
    boolean restart,
    @Nullable String upgradeTo) {
  static final String SYSTEM_DISK = "system disk";

  static PendingShutdown reboot(Instant at, String cause, @Nullable String upgradeTo) {
    return new PendingShutdown(at, cause, false, List.of(), true, upgradeTo);
  }

  boolean drains() {
    return graceful || upgradeTo != null;
  }
}
