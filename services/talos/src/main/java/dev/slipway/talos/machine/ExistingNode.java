package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.TakeoverCheck;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads an existing node, and has {@link TakeoverCheck} judge it. It changes nothing. */
record ExistingNode(
    Snapshot<MachineSpec, MachineStatus> machine, SecretsBundle bundle, NodePlanner planner) {
  sealed interface Finding {}

  /** It may be taken over, and {@code config} is what it runs with. */
  record Fits(TalosNodes.Answered answer, NodeConfig config) implements Finding {}

  record Waits(Report report) implements Finding {}

  Finding examine(@Nullable String approved) {
    String address =
        NetworkAddresses.canonical(requireNonNull(machine.spec().existing()).address());
    TalosNodes talos = new TalosNodes(bundle);
    TalosNodes.Probe probe = talos.probe(List.of(address));
    if (!(probe instanceof TalosNodes.Answered answer)) {
      return blocked(TakeoverCheck.silent(address, ((TalosNodes.Silent) probe).failure()));
    }
    TalosRelease release = TalosRelease.of(answer.version()).orElse(null);
    if (release == null) {
      return blocked(
          MachineReason.NODE_MISMATCH
              .because(
                  "The node runs Talos " + answer.version() + ", which Slipway does not support")
              .withAdvice(
                  "Bring it to a supported release with talosctl. The node has not been touched."));
    }
    try (TalosClient node = talos.connect(address)) {
      return judge(
          answer,
          RunningConfig.read(node.activeConfig(), release, "The node's config"),
          release,
          approved);
    } catch (TalosException e) {
      return blocked(TakeoverCheck.silent(address, e.failure()));
    } catch (InvalidConfig e) {
      return blocked(MachineReason.CONFIG_INVALID.because(ErrorMessages.describe(e)));
    }
  }

  private Finding judge(
      TalosNodes.Answered answer,
      RunningConfig found,
      TalosRelease release,
      @Nullable String approved) {
    Optional<Obstacle> mismatch =
        TakeoverCheck.mismatch(machine.spec(), planner.configs().cluster(), bundle, found);
    if (mismatch.isPresent()) {
      return blocked(mismatch.get());
    }
    NodeConfig running = inTheSpecsSpelling(found, release);
    planner.recordApplied(running);
    MachineStatus joined =
        MachineStatus.NONE
            .with()
            .talosVersion(answer.version())
            .bootstrapReady(true)
            .nodeName(machine.name())
            .build();
    return TakeoverCheck.hold(
            machine.metadata(),
            answer.version(),
            planner.all(joined, MachineProgress.NONE.withPlatform(answer.platform())),
            approved)
        .<Finding>map(Waits::new)
        .orElse(new Fits(answer, running));
  }

  /** A config that is given whole keeps its spelling, which must not count as a change. */
  private NodeConfig inTheSpecsSpelling(RunningConfig found, TalosRelease release) {
    if (planner.configs().isGivenWhole(machine.spec())) {
      String given = planner.wanted().yaml();
      if (ConfigDiff.paths(
              found.documents(), RunningConfig.read(given, release, "The given config").documents())
          .isEmpty()) {
        return new NodeConfig(given);
      }
    }
    return new NodeConfig(found.yaml());
  }

  private static Finding blocked(Obstacle why) {
    return new Waits(Report.waiting(TalosStatus.BLOCKED, why));
  }
}
