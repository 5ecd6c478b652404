package dev.slipway.simulator.rack;

import static dev.slipway.simulator.rack.GrpcErrors.refusal;
import static java.util.Objects.requireNonNull;

import dev.slipway.model.Digests;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.talos.api.wire.UpgradeCall;
import io.grpc.Status;
import java.time.Instant;

/** What Talos checks before it agrees to an upgrade, and what its installer checks afterwards. */
final class UpgradeRules {
  private UpgradeRules() {}

  /** Returns the shutdown that carries the upgrade out, or throws Talos' refusal. */
  static PendingShutdown accept(Rack.Locked locked, RackServer server, UpgradeCall call) {
    String installer = call.getInstallerImage();
    if (server.config().filter(ParsedConfig::controlPlane).isPresent() && !call.getForce()) {
      EtcdCluster cluster =
          locked
              .etcd()
              .reachableFrom(server)
              .orElseThrow(
                  () ->
                      refusal(
                          Status.UNKNOWN, "failed to acquire upgrade mutex: etcd has no leader"));
      if (cluster.members.size() == 2) {
        throw refusal(
            Status.UNKNOWN, "error validating etcd for upgrade: two members cannot keep quorum");
      }
      if (locked.etcd().up(cluster).size() < cluster.members.size()) {
        throw refusal(
            Status.UNKNOWN, "error validating etcd for upgrade: all members must be healthy");
      }
    }
    Instant at = locked.now().plus(BootLifecycle.STEP.multipliedBy(2));
    return PendingShutdown.reboot(at, "Upgrade call", installer);
  }

  /** Returns whether the new version is the one that boots next. */
  static boolean install(RackServer server, String installer) {
    RackServer.Installation old = requireNonNull(server.installation);
    TalosImage next = old.image().after(installer);
    if (server.faults.contains(HostFault.FALLBACK)
        || !next.replaces(old.image(), requireNonNull(server.savedConfig))) {
      return false;
    }
    server.install(next);
    return true;
  }

  /** Runs the installer beside the running Talos, and returns its exit code. */
  static int installForNextBoot(RackServer server, String installer) {
    TalosImage running = requireNonNull(server.installation).image();
    TalosImage next = running.after(installer);
    if (!next.replaces(running, server.config().orElseThrow())) {
      return 1;
    }
    server.live().orElseThrow().installed =
        server.faults.contains(HostFault.FALLBACK) ? null : next;
    return 0;
  }

  /** Returns the name that a pull gives an image: its repository and a digest. */
  static String pinned(String reference) {
    return reference.contains("@")
        ? reference
        : reference.replaceFirst(":[^:/]*$", "") + "@sha256:" + Digests.of(reference);
  }
}
