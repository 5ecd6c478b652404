package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import dev.slipway.simulator.config.MachineConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.talos.api.wire.UpgradeCall;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.util.List;

/** What Talos checks before it agrees to an upgrade, and what its installer checks afterwards. */
final class Upgrades {
  private Upgrades() {}

  /** Returns the shutdown that carries the upgrade out, or throws Talos' refusal. */
  static Shutdown accept(Rack.Parts parts, Server server, UpgradeCall call) {
    String installer = call.getInstallerImage();
    if (server.config().filter(MachineConfig::controlPlane).isPresent() && !call.getForce()) {
      EtcdCluster cluster =
          parts
              .etcd()
              .reachableFrom(server)
              .orElseThrow(() -> refusal("failed to acquire upgrade mutex: etcd has no leader"));
      if (cluster.members.size() == 2) {
        throw refusal("error validating etcd for upgrade: two members cannot keep quorum");
      }
      if (parts.etcd().up(cluster).size() < cluster.members.size()) {
        throw refusal("error validating etcd for upgrade: all members must be healthy");
      }
    }
    return new Shutdown(
        parts.now().plus(Lifecycle.STEP.multipliedBy(2)),
        "Upgrade call",
        false,
        List.of(),
        true,
        installer);
  }

  /** Returns whether the new version is the one that boots next. */
  static boolean install(Server server, String installer) {
    Server.Installation old = requireNonNull(server.installation);
    TalosImage next = old.image().after(installer);
    if (server.faults.contains(Fault.FALLBACK)
        || !next.replaces(old.image(), requireNonNull(server.savedConfig))) {
      return false;
    }
    server.installation = new Server.Installation(next, old.drive(), old.disk());
    return true;
  }

  private static StatusRuntimeException refusal(String why) {
    return Status.UNKNOWN.withDescription(why).asRuntimeException();
  }
}
