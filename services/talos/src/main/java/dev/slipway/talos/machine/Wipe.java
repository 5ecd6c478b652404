package dev.slipway.talos.machine;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.model.Faults;
import dev.slipway.model.Status;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Account;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * Has a leaving node wipe its system disk, so that its keys do not outlive it where Metal3's
 * cleaning is off.
 */
final class Wipe {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  private Wipe() {}

  static boolean asked(Run<MachineSpec, MachineStatus> run) {
    return Notes.of(run).resetAt() != null;
  }

  /** Why no reset can be sent, if so. */
  static Optional<String> obstacle(boolean ownsHost, Findings findings, TalosNodes.Probe probe) {
    if (!ownsHost) {
      return Optional.of("its host is not provisioned for this Machine");
    }
    if (findings.addressConflict().isPresent()) {
      return Optional.of("another Machine's host has its address");
    }
    return probe instanceof TalosNodes.Answered
        ? Optional.empty()
        : Optional.of("it does not answer");
  }

  /**
   * Accounts for a reset that is not sent. A node that was reset before is silent as it should be.
   */
  static Optional<Report> skip(Run<MachineSpec, MachineStatus> run, Account account, String why) {
    if (!asked(run)) {
      account.note(
          Outcome.NotAttempted.of(
              RunningNode.item(run.key()),
              Outcome.Reason.FILTERED,
              "it is not reset, since " + why + "; only Metal3's cleaning erases its disk"));
    }
    return Optional.empty();
  }

  /** Waits while the node runs: Talos answers before it wipes, and Metal3 would cut the power. */
  static Optional<Report> advance(
      Run<MachineSpec, MachineStatus> run,
      Account account,
      TalosNodes nodes,
      TalosNodes.Answered answer) {
    Instant asked = Notes.of(run).resetAt();
    ApplyRef item = RunningNode.item(run.key());
    if (asked == null) {
      run.checkOwnership();
      try (TalosClient node = nodes.connect(answer.address())) {
        // Slipway has drained it and left etcd, within limits that Talos' own graceful reset
        // ignores.
        node.reset(false, false);
      } catch (TalosException e) {
        account.note(
            Outcome.Failed.of(
                item, Faults.describe(e) + "; only Metal3's cleaning erases its disk", false));
        return Optional.empty();
      }
      account.note(Outcome.Pruned.of(item, true));
      run.noteProgress(Notes.of(run).reset(Instant.now()));
    } else if (Instant.now().isAfter(asked.plus(PATIENCE))) {
      account.note(
          Outcome.Failed.of(
              item,
              "it still runs after its reset; only Metal3's cleaning erases its disk",
              false));
      return Optional.empty();
    }
    return Optional.of(
        Polling.again(
            run,
            Report.waiting(
                run.metadata().deleting() ? Status.DELETING : Maintenance.PHASE,
                "Resetting",
                "Waiting for the node to wipe its system disk and power off",
                "Nothing: Metal3 takes over within five minutes in any case.")));
  }
}
