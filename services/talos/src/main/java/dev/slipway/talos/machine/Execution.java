package dev.slipway.talos.machine;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.change.NextStep;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Version;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.machine.Operation.Stage;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Reasons;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Carries an {@link Operation} from its first call until the node is back. Each method is empty
 * once the operation is over; until then the Machine keeps its turn, so a node that stays away
 * stops all further changes.
 */
final class Execution {
  /** A node takes a moment to act on a config, and to show the harm that it does. */
  private static final Duration SETTLE = Duration.ofSeconds(3);

  private static final Duration REPEAT_UNANSWERED = Duration.ofSeconds(10);
  private static final Duration REPEAT_IGNORED = Duration.ofMinutes(20);

  /** Talos annotates its Node some time after it boots, and until then the old schematic stands. */
  private static final Duration SCHEMATIC_LAG = Duration.ofMinutes(5);

  /** A node pulls the installer before it answers. */
  private static final Duration UPGRADE_TIMEOUT = Duration.ofMinutes(2);

  private final RunningNode node;
  private final Run<MachineSpec, MachineStatus> run;
  private final Plans plans;
  private final Supplier<NextStep.Decision> next;
  private final String specs;

  Execution(RunningNode node, Plans plans, Supplier<NextStep.Decision> next, String specs) {
    this.node = node;
    this.run = node.run();
    this.plans = plans;
    this.next = next;
    this.specs = specs;
  }

  static QuorumCheck.Risk riskOf(Step step, boolean reboots) {
    return step == Step.TALOS
        ? QuorumCheck.Risk.UPGRADE
        : reboots ? QuorumCheck.Risk.REBOOT : QuorumCheck.Risk.LIVE_CHANGE;
  }

  static Hold rejected(String machine) {
    // Talos' own words may quote the config.
    return new Hold(
        "ConfigRejected",
        "The node refused the new config as invalid, and runs on with its old one",
        "Mend the patches; `slipway talos render` and `talosctl validate --mode cloud` show the fault. To try again: slipway sync machine "
            + machine);
  }

  Optional<Report> start(Operation operation) {
    Optional<NextStep.Configure> network =
        planned(operation)
            .filter(change -> !operation.reboots() && ConfigPaths.touchNetwork(change.paths()));
    if (network.isPresent()) {
      return beginTrial(operation, network.get().config());
    }
    if (operation.step() != Step.TALOS) {
      return resume(record(operation.at(Stage.APPLYING)));
    }
    try (TalosClient talos = node.connect()) {
      return resume(record(operation.prepared(talos.bootId())));
    }
  }

  Optional<Report> resume(Operation operation) {
    if (operation.stage() == Stage.TRY_ASKED || operation.stage() == Stage.TRYING) {
      return followTrial(operation);
    }
    if (operation.stage() == Stage.APPLYING) {
      planned(operation).map(NextStep.Configure::config).ifPresent(node.findings()::sawConfig);
    }
    Optional<TalosNodes.Answered> answer = node.probe();
    if (answer.isEmpty()) {
      return away(
          node.findings().addressConflict().isPresent()
              ? "another Machine's host has its address"
              : "its Talos API does not answer");
    }
    try (TalosClient talos = node.connect()) {
      return switch (operation.stage()) {
        case DRAINING, TRY_ASKED, TRYING -> Optional.empty();
        case APPLYING -> apply(operation, talos);
        case PREPARED, ASKED, RESTARTING ->
            talos.bootId().equals(operation.bootId())
                ? restart(operation)
                : resume(note(operation.at(Stage.VERIFYING)));
        case VERIFYING -> verify(operation, answer.get(), talos.bootId());
      };
    } catch (TalosException e) {
      if (!e.failure().retryable()) {
        throw e;
      }
      return away(e.failure().meaning());
    }
  }

  /** The operation's change of config, unless the specs have moved on from it. */
  private Optional<NextStep.Configure> planned(Operation operation) {
    return next.get() instanceof NextStep.Configure configure
            && configure.id().equals(operation.change())
        ? Optional.of(configure)
        : Optional.empty();
  }

  private Optional<Report> beginTrial(Operation operation, NodeConfig config) {
    Operation asked = record(operation.at(Stage.TRY_ASKED));
    try (TalosClient talos = node.connect()) {
      talos.applyConfiguration(config.yaml(), ApplyMode.TRY);
    } catch (TalosException e) {
      if (!e.failure().retryable()) {
        node.fail(operation.change(), rejected(run.key().name()));
        return Optional.empty();
      }
      return followTrial(asked);
    }
    return followTrial(record(operation.at(Stage.TRYING)));
  }

  private Optional<Report> followTrial(Operation operation) {
    Optional<NodeConfig> tried = planned(operation).map(NextStep.Configure::config);
    tried.ifPresent(node.findings()::sawConfig);
    Optional<TalosNodes.Answered> answer = node.probe();
    // The new settings may have taken the reply with them, but only they explain a new address.
    boolean moved =
        answer
            .map(TalosNodes.Answered::address)
            .filter(
                address ->
                    tried.filter(config -> config.addresses().contains(address)).isPresent()
                        && plans
                            .running()
                            .filter(config -> config.addresses().contains(address))
                            .isEmpty()
                        && !Imaging.inspected(run, address))
            .isPresent();
    boolean taken = tried.isPresent() && (operation.stage() == Stage.TRYING || moved);
    return switch (NetworkTrial.decide(taken, operation.age(), answer.isPresent())) {
      case CONFIRM -> resume(record(operation.at(Stage.APPLYING)));
      case WAIT ->
          Optional.of(
              Polling.again(
                  run,
                  Report.waiting(
                      Maintenance.PHASE,
                      "TryingNetwork",
                      "Waiting for the node to answer with its new network settings",
                      "Nothing: unless it does, Talos goes back to the old ones after a minute.")));
      case GIVE_UP -> {
        node.fail(
            operation.change(),
            new Hold(
                "NetworkChangeReverted",
                "The node was not seen to answer with its new network settings, and has gone back to its old ones",
                "Mend the patch. " + tryAgain()));
        yield Optional.empty();
      }
    };
  }

  private Optional<Report> apply(Operation operation, TalosClient talos) {
    // If the spec changed while a crash hid the outcome, the node goes back to what is on record.
    Optional<NodeConfig> config =
        planned(operation).map(NextStep.Configure::config).or(plans::running);
    if (config.isPresent()) {
      try {
        run.checkOwnership();
        talos.applyConfiguration(
            config.get().yaml(), operation.reboots() ? ApplyMode.STAGED : ApplyMode.NO_REBOOT);
      } catch (TalosException e) {
        if (e.failure() != TalosFailure.INVALID && e.failure() != TalosFailure.NEEDS_REBOOT) {
          throw e;
        }
        node.fail(operation.change(), rejected(run.key().name()));
        return Optional.empty();
      }
      node.account().note(Outcome.Applied.of(node.item(), Outcome.Change.UPDATED, null));
      node.storeConfig(config.get());
      plans.took(config.get());
    }
    return resume(
        record(
            operation.reboots()
                ? operation.prepared(talos.bootId())
                : operation.at(Stage.VERIFYING)));
  }

  private Optional<Report> restart(Operation operation) {
    boolean due =
        operation.stage() == Stage.PREPARED
            || operation.olderThan(
                operation.stage() == Stage.ASKED ? REPEAT_UNANSWERED : REPEAT_IGNORED);
    if (due) {
      Optional<Hold> objection = node.etcdObjection(riskOf(operation.step(), true));
      if (objection.isPresent()) {
        return Optional.of(Polling.again(run, objection.get().report(Maintenance.PHASE)));
      }
      record(operation.at(Stage.ASKED));
      try (TalosClient talos =
          node.talos().connect(node.findings().ips().get(0), UPGRADE_TIMEOUT)) {
        if (operation.step() == Step.TALOS) {
          talos.upgrade(operation.change());
        } else {
          talos.reboot();
        }
      } catch (TalosException e) {
        if (operation.step() != Step.TALOS
            || e.failure() == TalosFailure.UNREACHABLE
            || e.failure() == TalosFailure.TIMED_OUT) {
          throw e;
        }
        node.fail(
            operation.change(),
            new Hold(
                "UpgradeRefused",
                "The node refused the upgrade. " + e.getMessage(),
                "Check that it can pull " + operation.change() + ". " + tryAgain()));
        return Optional.empty();
      }
      record(operation.at(Stage.RESTARTING));
    }
    return away("it has not rebooted yet");
  }

  private Optional<Report> verify(Operation operation, TalosNodes.Answered answer, String bootId) {
    String version = operation.version();
    if (version != null && !Version.satisfies(answer.version(), version)) {
      if (operation.before().schedulable() && node.node().isEmpty()) {
        return away("it runs Talos " + answer.version() + ", and its Node cannot be read");
      }
      return fellBack(
          operation, answer, "came back on Talos " + answer.version() + " in place of " + version);
    }
    Optional<String> lacking = Recovery.lacking(node, operation, answer, bootId, plans.running());
    if (lacking.isEmpty() && version != null) {
      // With the version unchanged, only the schematic shows a fall back.
      Optional<NodeView> registered = node.node().map(NodeView::of);
      lacking = Recovery.otherBuild(operation.change(), registered);
      if (lacking.isPresent() && registered.isPresent() && operation.olderThan(SCHEMATIC_LAG)) {
        return fellBack(operation, answer, lacking.get());
      }
    }
    if (lacking.isPresent()) {
      return yieldToCure(operation) ? Optional.empty() : away(lacking.get());
    }
    if (operation.settles() && !operation.reboots() && !operation.olderThan(SETTLE)) {
      return Optional.of(
          Report.waiting(
                  Maintenance.PHASE,
                  Reasons.WAITING_FOR_RETURN,
                  "Waiting to see that the node stays well",
                  "Nothing: this takes a few seconds.")
              .recheckAfter(Duration.between(Instant.now(), operation.since().plus(SETTLE)).abs()));
    }
    node.release();
    if (version != null) {
      run.noteProgress(Notes.of(run).upgradedWith(operation.change()));
      node.account().note(Outcome.Applied.of(node.item(), Outcome.Change.UPDATED, null));
    }
    return Optional.empty();
  }

  /**
   * Drops the operation if a new spec may be the cure. The node keeps its turn, and must still come
   * back.
   */
  private boolean yieldToCure(Operation operation) {
    if (operation.specs().equals(specs)) {
      return false;
    }
    if (operation.step() == Step.TALOS) {
      // The node may well run the new installer's Talos, so a way back is an upgrade too.
      Notes upgraded = Notes.of(run).upgradedWith(operation.change());
      if (plans.next(node.findings().status(false), upgraded) instanceof NextStep.Upgrade) {
        run.noteProgress(upgraded.doing(operation.at(Stage.DRAINING)));
        return true;
      }
    }
    NextStep.Decision decision = next.get();
    boolean same =
        decision instanceof NextStep.Change change && change.id().equals(operation.change());
    if (same || !Recovery.mayCure(decision, operation.step())) {
      return false;
    }
    note(operation.at(Stage.DRAINING));
    return true;
  }

  private Optional<Report> fellBack(
      Operation operation, TalosNodes.Answered answer, String evidence) {
    node.fail(
        operation.change(),
        new Hold(
            "UpgradeFellBack",
            "The node was upgraded with " + operation.change() + ", and " + evidence,
            "See its console, or: talosctl -n " + answer.address() + " dmesg. " + tryAgain()));
    return Optional.empty();
  }

  private Optional<Report> away(String why) {
    return Optional.of(
        Polling.again(
            run,
            Report.waiting(
                Maintenance.PHASE,
                Reasons.WAITING_FOR_RETURN,
                "Waiting for the node to come back from its change: " + why,
                "No other node is changed until it does. If this lasts, see its console; then revert the change, or delete the Machine.")));
  }

  private String tryAgain() {
    return "To try again: slipway sync machine " + run.key().name();
  }

  private Operation record(Operation operation) {
    run.recordIntent(Notes.of(run).doing(operation));
    return operation;
  }

  private Operation note(Operation operation) {
    run.noteProgress(Notes.of(run).doing(operation));
    return operation;
  }
}
