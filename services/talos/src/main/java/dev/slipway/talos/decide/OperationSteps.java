package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.controller.Report;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.decide.NodeDecision.Act;
import dev.slipway.talos.decide.NodeDecision.Continue;
import dev.slipway.talos.decide.NodeDecision.Inspect;
import dev.slipway.talos.decide.NodeDecision.Wait;
import dev.slipway.talos.decide.NodeInspection.Scope;
import dev.slipway.talos.decide.NodeOperation.Stage;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/**
 * Decides the steps of a {@link NodeOperation}, from its first call until the node is back. The
 * Machine keeps its turn until then, so a node that stays away stops all further changes.
 */
final class OperationSteps {
  /** A call that got no answer is made again once the node would have acted on it. */
  static final Duration REPEAT_UNANSWERED = Duration.ofSeconds(10);

  private static final Duration REPEAT_IGNORED = Duration.ofMinutes(20);

  /** A node takes a moment to act on a config, and to show the harm that it does. */
  private static final Duration SETTLE = Duration.ofSeconds(3);

  /** Talos annotates its Node some time after it boots, and until then the old schematic stands. */
  private static final Duration SCHEMATIC_LAG = Duration.ofMinutes(5);

  private OperationSteps() {}

  static QuorumCheck.Risk riskOf(Step step, boolean reboots) {
    return step == Step.TALOS
        ? QuorumCheck.Risk.UPGRADE
        : reboots ? QuorumCheck.Risk.REBOOT : QuorumCheck.Risk.LIVE_CHANGE;
  }

  static NodeDecision start(NodeObservation seen, NodeOperation operation) {
    if (operation.step() == Step.TALOS) {
      return prepared(seen, operation);
    }
    ChangePlanner.Configure change = seen.plan().changeOf(operation).orElseThrow();
    if (operation.reboots() || !ConfigPaths.touchNetwork(change.paths())) {
      return new Continue(at(seen, operation, Stage.APPLYING));
    }
    MachineState asked = at(seen, operation, Stage.TRY_ASKED);
    return new Act(
        asked,
        new NodeAction.Configure(change.config(), ApplyMode.TRY),
        reply -> {
          if (reply instanceof ActionReply.Failed failed) {
            return failed.failure().retryable()
                ? new Continue(asked)
                : fail(asked, operation.change(), rejected(seen));
          }
          return new Continue(at(seen, operation, Stage.TRYING));
        });
  }

  static NodeDecision resume(NodeObservation seen, NodeOperation operation) {
    Scope scope = operation.stage() == Stage.VERIFYING ? Scope.NODE : Scope.TALOS;
    if (seen.lacks(scope)) {
      return new Inspect(seen.state(), scope);
    }
    if (operation.onTrial()) {
      return followTrial(seen, operation);
    }
    TalosNodes.Answered answer = seen.inspected().talos();
    if (answer == null) {
      return new Wait(
          seen.state(),
          away(
              seen,
              seen.state().addressConflict().isPresent()
                  ? "another Machine's host has its address"
                  : "its Talos API does not answer"));
    }
    return switch (operation.stage()) {
      case APPLYING -> apply(seen, operation);
      case VERIFYING -> verify(seen, operation, answer);
      default ->
          answer.bootId().equals(operation.bootId())
              ? restart(seen, operation)
              : new Continue(at(seen, operation, Stage.VERIFYING));
    };
  }

  /** Ends the operation, if there is one. A cordon that was there before it stays. */
  static NodeDecision end(MachineState state, Function<MachineState, NodeDecision> then) {
    NodeOperation operation = state.operation();
    if (operation == null) {
      return then.apply(state);
    }
    MachineState ended = state.withOperation(null).withTurnEnded(true);
    return operation.before().schedulable()
        ? new Act(state, new NodeAction.Uncordon(), reply -> then.apply(ended))
        : then.apply(ended);
  }

  /**
   * Fails the change if the node refused it. Otherwise it waits with {@code passing} to try again.
   */
  static NodeDecision afterFailure(
      NodeObservation seen, Step step, String change, ActionReply.Failed failed, Report passing) {
    TalosFailure failure = failed.failure();
    if (step == Step.TALOS && !failed.unanswered() && failure != TalosFailure.BUSY) {
      return fail(
          seen.state(),
          change,
          MachineReason.UPGRADE_REFUSED.because(
              "The node refused the upgrade. " + failed.message(), change, seen.machine().name()));
    }
    if (failure == TalosFailure.INVALID || failure == TalosFailure.NEEDS_REBOOT) {
      return fail(seen.state(), change, rejected(seen));
    }
    return new Wait(
        seen.state(),
        failure.retryable()
            ? passing
            : Report.retrying(
                TalosStatus.UPDATING, MachineReason.TALOS_CALL_FAILED.because(failed.message())));
  }

  private static NodeDecision followTrial(NodeObservation seen, NodeOperation operation) {
    TalosNodes.Answered answer = seen.inspected().talos();
    if (answer == null && seen.hasPassed(operation.since(), PoolOrderSteps.STUCK_REFRESH)) {
      return new Wait(seen.state(), away(seen, "it has not answered since its network trial"));
    }
    Optional<NodeConfig> tried =
        seen.plan().changeOf(operation).map(ChangePlanner.Configure::config);
    // The new settings may have cut off the reply. An answer at an address that only they give also
    // proves that the node took them.
    boolean taken =
        tried
            .filter(
                config ->
                    operation.stage() == Stage.TRYING
                        || (answer != null && isOnlyIn(config, answer.address(), seen)))
            .isPresent();
    return switch (NetworkTrial.decide(
        taken, Duration.between(operation.since(), seen.now()), answer != null)) {
      case CONFIRM -> new Continue(at(seen, operation, Stage.APPLYING));
      case WAIT ->
          new Wait(
              seen.state(),
              seen.polling(
                  seen.waiting(
                      MachineReason.TRYING_NETWORK.because(
                          "Waiting for the node to answer with its new network settings"))));
      case GIVE_UP ->
          fail(
              seen.state(),
              operation.change(),
              MachineReason.NETWORK_CHANGE_REVERTED.because(
                  "The node was not seen to answer with its new network settings, and has gone back to its old ones",
                  seen.machine().name()));
    };
  }

  private static boolean isOnlyIn(NodeConfig tried, String address, NodeObservation seen) {
    NodeConfig running = seen.plan().running();
    return tried.addresses().contains(address)
        && (running == null || !running.addresses().contains(address))
        && seen.claimStatus().stream()
            .flatMap(claim -> claim.addresses().stream())
            .noneMatch(
                inspected -> NetworkAddresses.canonical(inspected.address()).equals(address));
  }

  private static NodeDecision apply(NodeObservation seen, NodeOperation operation) {
    Function<NodeObservation, NodeDecision> applied =
        after ->
            operation.reboots()
                ? prepared(after, operation)
                : new Continue(at(after, operation, Stage.VERIFYING));
    // If the spec changed while a crash hid the outcome, the node goes back to what is on record.
    NodeConfig config =
        seen.plan()
            .changeOf(operation)
            .map(ChangePlanner.Configure::config)
            .orElse(seen.plan().running());
    if (config == null) {
      return applied.apply(seen);
    }
    return new Act(
        seen.state(),
        new NodeAction.Configure(
            config, operation.reboots() ? ApplyMode.STAGED : ApplyMode.NO_REBOOT),
        reply ->
            reply instanceof ActionReply.Failed failed
                ? afterFailure(seen, operation, failed)
                : applied.apply(seen.withState(seen.state().applied(Outcome.Change.UPDATED))));
  }

  private static NodeDecision prepared(NodeObservation seen, NodeOperation operation) {
    String boot = requireNonNull(seen.inspected().talos()).bootId();
    return new Continue(at(seen, operation.withBootId(boot), Stage.PREPARED));
  }

  private static NodeDecision restart(NodeObservation seen, NodeOperation operation) {
    Report notYet = away(seen, "it has not rebooted yet");
    if (operation.stage() != Stage.PREPARED
        && operation.stage() != Stage.INSTALLED
        && !seen.hasPassed(
            operation.since(),
            operation.stage() == Stage.ASKED ? REPEAT_UNANSWERED : REPEAT_IGNORED)) {
      return new Wait(seen.state(), notYet);
    }
    Optional<Obstacle> objection = seen.inspected().etcdObjection(riskOf(operation.step(), true));
    if (objection.isPresent()) {
      return new Wait(seen.state(), seen.polling(seen.waiting(objection.get())));
    }
    if (operation.stage() == Stage.INSTALLED) {
      // Only the reboot is repeated: a second install would overwrite the Talos to fall back to.
      return new Act(
          seen.state(),
          new NodeAction.Reboot(),
          reply ->
              reply instanceof ActionReply.Failed failed
                  ? new Wait(seen.state(), away(seen, failed.failure().meaning()))
                  : new Wait(at(seen, operation, Stage.RESTARTING), notYet));
    }
    MachineState asked = at(seen, operation, Stage.ASKED);
    return new Act(
        asked,
        operation.step() == Step.TALOS
            ? new NodeAction.Upgrade(operation.change())
            : new NodeAction.Reboot(),
        reply -> {
          if (reply instanceof ActionReply.Unfinished pulling) {
            return new Wait(asked, pulling.report());
          }
          if (reply instanceof ActionReply.NeedsReboot) {
            // The next run looks at etcd again, since the installer took its time.
            return new Wait(at(seen, operation, Stage.INSTALLED), notYet);
          }
          return reply instanceof ActionReply.Failed failed
              ? afterFailure(seen.withState(asked), operation, failed)
              : new Wait(at(seen, operation, Stage.RESTARTING), notYet);
        });
  }

  private static NodeDecision verify(
      NodeObservation seen, NodeOperation operation, TalosNodes.Answered answer) {
    MachineState state = seen.state();
    Optional<NodeView> node = Optional.ofNullable(seen.inspected().node());
    String version = operation.version();
    if (version != null && !ReleaseVersion.satisfies(answer.version(), version)) {
      return operation.before().schedulable() && node.isEmpty()
          ? new Wait(
              state,
              away(seen, "it runs Talos " + answer.version() + ", and its Node cannot be read"))
          : fellBack(
              seen,
              operation,
              answer,
              "came back on Talos " + answer.version() + " in place of " + version);
    }
    Optional<String> lacking = RecoveryCheck.lacking(seen, operation, answer);
    if (lacking.isEmpty() && version != null) {
      // With the version unchanged, only the schematic shows a fall back.
      lacking = RecoveryCheck.otherBuild(operation.change(), node);
      if (lacking.isPresent()
          && node.isPresent()
          && seen.hasPassed(operation.since(), SCHEMATIC_LAG)) {
        return fellBack(seen, operation, answer, lacking.get());
      }
    }
    if (lacking.isPresent()) {
      return dropIfSpecRepairs(seen, operation).orElse(new Wait(state, away(seen, lacking.get())));
    }
    if (operation.settles() && !operation.reboots() && !seen.hasPassed(operation.since(), SETTLE)) {
      return new Wait(
          state,
          seen.waiting(
                  MachineReason.WAITING_FOR_RETURN
                      .because("Waiting to see that the node stays well")
                      .withAdvice("Nothing: this takes a few seconds."))
              .recheckAfter(Duration.between(seen.now(), operation.since().plus(SETTLE))));
    }
    return end(
        state,
        ended ->
            new Continue(
                version == null
                    ? ended
                    : upgraded(ended, operation).applied(Outcome.Change.UPDATED)));
  }

  /**
   * Drops the operation if a newer spec may repair the node. The Machine keeps its turn, and the
   * node must still come back.
   */
  private static Optional<NodeDecision> dropIfSpecRepairs(
      NodeObservation seen, NodeOperation operation) {
    if (operation.specs().equals(seen.specs())) {
      return Optional.empty();
    }
    MachineState dropped = at(seen, operation, Stage.DRAINING);
    // The node may well run the new installer's Talos, so a way back is an upgrade too.
    if (seen.plan().upgradesAgain()) {
      return Optional.of(new Continue(upgraded(dropped, operation)));
    }
    ChangePlanner.Decision next = seen.plan().next();
    boolean same =
        next instanceof ChangePlanner.Change change && change.id().equals(operation.change());
    return same || !RecoveryCheck.mayRepair(next, operation.step())
        ? Optional.empty()
        : Optional.of(new Continue(dropped));
  }

  private static MachineState upgraded(MachineState state, NodeOperation operation) {
    return state.withProgress(state.progress().withInstaller(operation.change()));
  }

  private static NodeDecision afterFailure(
      NodeObservation seen, NodeOperation operation, ActionReply.Failed failed) {
    return afterFailure(
        seen, operation.step(), operation.change(), failed, away(seen, failed.failure().meaning()));
  }

  private static NodeDecision fellBack(
      NodeObservation seen, NodeOperation operation, TalosNodes.Answered answer, String evidence) {
    return fail(
        seen.state(),
        operation.change(),
        MachineReason.UPGRADE_FELL_BACK.because(
            "The node was upgraded with " + operation.change() + ", and " + evidence,
            answer.address(),
            seen.machine().name()));
  }

  /** Ends the operation, and keeps it from being tried again until a person asks. */
  private static NodeDecision fail(MachineState state, String change, Obstacle obstacle) {
    return end(
        state
            .withProgress(
                state.progress().withFailure(new MachineProgress.Failure(change, obstacle)))
            .withOutcome(Outcome.Failed.of(state.item(), obstacle.message(), false)),
        Continue::new);
  }

  private static Obstacle rejected(NodeObservation seen) {
    // Talos' own words may quote the config.
    return MachineReason.CONFIG_REJECTED.because(
        "The node refused the new config as invalid, and runs on with its old one",
        seen.machine().name());
  }

  private static Report away(NodeObservation seen, String why) {
    return seen.polling(
        seen.waiting(
            MachineReason.WAITING_FOR_RETURN.because(
                "Waiting for the node to come back from its change: " + why)));
  }

  private static MachineState at(NodeObservation seen, NodeOperation operation, Stage stage) {
    return seen.state().withOperation(operation.at(stage, seen.now()));
  }
}
