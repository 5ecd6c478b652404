package dev.slipway.talos.machine;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.ClusterSpec;
import dev.slipway.model.kinds.ClusterStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.model.kinds.Membership;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.api.TalosException;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.change.NextStep;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Skew;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.result.Reasons;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;

/**
 * Takes a running node's next step as far as the point of no return: checks, turn and drain. {@link
 * Execution} does the rest.
 */
final class Maintenance {
  static final String PHASE = "Updating";
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(3);

  private final RunningNode node;
  private final Run<MachineSpec, MachineStatus> run;
  private final Turns turns;
  private final Plans plans;
  private final Snapshot<ClusterSpec, ClusterStatus> cluster;

  Maintenance(RunningNode node, Plans plans, Snapshot<ClusterSpec, ClusterStatus> cluster) {
    this.node = node;
    this.run = node.run();
    this.turns = new Turns(run, node.findings(), cluster);
    this.plans = plans;
    this.cluster = cluster;
  }

  /** Empty if the node is as its specs ask. */
  Optional<Report> advance() {
    node.account().expect(node.item());
    if (run.syncRequested()) {
      run.noteProgress(Notes.of(run).failed(null));
    }
    Operation operation = Notes.of(run).operation();
    Optional<Report> underWay =
        operation != null && operation.begun() ? execution().resume(operation) : Optional.empty();
    return underWay
        .or(this::next)
        .map(
            report ->
                report.withCondition(
                    Reasons.UP_TO_DATE,
                    false,
                    report.readiness().reason(),
                    report.readiness().message()));
  }

  private Optional<Report> next() {
    plans
        .running()
        .ifPresent(
            config -> {
              node.storeConfig(
                  config); // A Machine that adopts an orphaned host takes over its Secret.
              if (Notes.of(run).operation() == null) {
                node.findings()
                    .sawControlPlane(
                        node.controlPlane()
                            ? config.versionAt(NodeConfig.API_SERVER)
                            : Optional.empty());
              }
            });
    NextStep.Decision decision = decide();
    if (decision instanceof NextStep.Refuse refuse) {
      return Optional.of(halt(Step.CONFIG, refuse.hold()).recheckAfter(LOOK_AGAIN.multipliedBy(2)));
    }
    Notes.Failure failure = Notes.of(run).failure();
    if (failure != null
        && decision instanceof NextStep.Change change
        && failure.change().equals(change.id())) {
      return Optional.of(halt(change.step(), failure.hold()));
    }
    run.noteProgress(Notes.of(run).failed(null));
    if (decision instanceof NextStep.Change change) {
      return approach(change);
    }
    node.release();
    node.findings().wants(null);
    node.account().note(Outcome.Applied.of(node.item(), Outcome.Change.UNCHANGED, null));
    return Optional.empty();
  }

  private Optional<Report> approach(NextStep.Change change) {
    if (!mayReboot()
        && (change.reboots() || change.id().equals(MemberNotes.of(run).needsReboot()))) {
      return Optional.of(withholdReboot(change));
    }
    boolean queued = turns.anotherActs() && Notes.of(run).operation() == null;
    if (turns.suspended() || (queued && run.spec().membership() == null)) {
      return Optional.of(standBack(change, turns.waiting(change.summary())));
    }
    // A member may act beside others, so it keeps its place. Its node is checked again at its turn.
    if (queued && turns.hasAsked() && !turns.ask(change.step(), change.reboots())) {
      return Optional.of(turns.waiting(change.summary()).report(PHASE));
    }
    Optional<TalosNodes.Answered> answer = node.probe();
    if (answer.isEmpty()) {
      return Optional.of(
          standBack(
                  change,
                  node.findings()
                      .addressConflict()
                      .orElseGet(
                          () ->
                              new Hold(
                                  "WaitingForTalosApi",
                                  "Waiting to "
                                      + change.summary()
                                      + ": the node's Talos API does not answer",
                                  "Bring the node back, or delete the Machine.")))
              .recheckAfter(LOOK_AGAIN));
    }
    Optional<Hold> obstacle =
        Roles.mismatch(run.spec().role(), plans.running(), answer.get())
            .or(() -> hostnameTaken(change))
            .or(() -> kubeletAhead(change))
            .or(() -> node.etcdObjection(Execution.riskOf(change.step(), change.reboots())));
    if (obstacle.isPresent()) {
      return Optional.of(standBack(change, obstacle.get()).recheckAfter(LOOK_AGAIN));
    }
    if (!turns.ask(change.step(), change.reboots())) {
      return Optional.of(turns.waiting(change.summary()).report(PHASE));
    }
    // The probe may have found another version than the plan was made for.
    if (!(decide() instanceof NextStep.Change now) || !now.id().equals(change.id())) {
      return Optional.of(
          standBack(change, turns.waiting(change.summary())).recheckAfter(Duration.ZERO));
    }
    try {
      return begin(change, answer.get());
    } catch (TalosException e) {
      if (e.failure() != TalosFailure.INVALID) {
        throw e;
      }
      node.fail(change.id(), Execution.rejected(run.key().name()));
      return Optional.of(halt(change.step(), Execution.rejected(run.key().name())));
    }
  }

  private Optional<Report> begin(NextStep.Change change, TalosNodes.Answered answer) {
    Operation earlier = Notes.of(run).operation();
    boolean reboots =
        (earlier != null && earlier.change().equals(change.id()))
            ? earlier.reboots()
            : (dryRunReboots(change) || change.reboots());
    if (reboots && !mayReboot()) {
      MemberNotes.of(run).needingReboot(change.id()).note(run);
      return Optional.of(withholdReboot(change));
    }
    if (reboots && !change.reboots()) {
      Optional<Hold> objection = node.etcdObjection(QuorumCheck.Risk.REBOOT);
      if (objection.isPresent()) {
        return Optional.of(objection.get().report(PHASE).recheckAfter(LOOK_AGAIN));
      }
    }
    Optional<Node> registered = node.node();
    boolean cordons =
        reboots
            && registered
                .filter(found -> !Objects.equals(found.getSpec().getUnschedulable(), true))
                .isPresent();
    Operation.Before before =
        earlier != null
            ? new Operation.Before(
                earlier.before().ready(),
                earlier.before().etcdHealthy(),
                earlier.before().schedulable() || cordons)
            : new Operation.Before(
                node.findings().status(false).available()
                    || registered.map(NodeView::of).filter(NodeView::ready).isPresent(),
                answer.etcdHealthy(),
                cordons);
    Operation operation =
        new Operation(
            change.step(),
            change.id(),
            change instanceof NextStep.Upgrade upgrade ? upgrade.version() : null,
            reboots,
            !(change instanceof NextStep.Configure configure
                && ConfigPaths.inert(configure.paths())),
            before,
            specs(),
            Operation.Stage.DRAINING,
            null,
            Instant.now());
    run.recordIntent(Notes.of(run).doing(operation));
    Optional<Report> draining = reboots ? drain(registered, answer) : Optional.empty();
    return draining.or(() -> execution().start(operation)).or(this::next);
  }

  private Optional<Report> drain(Optional<Node> registered, TalosNodes.Answered answer) {
    if (registered.isPresent()) {
      return NodeMarks.drain(
          run, node.account(), node.findings(), node.kubernetes(), NodeView.of(registered.get()));
    }
    // Without its etcd the API may be down for good, and only this change can bring it back.
    boolean mayBeTheCure = node.controlPlane() && !answer.etcdHealthy();
    if (node.findings().status(false).nodeName() == null
        || mayBeTheCure
        || node.fromKubernetes(KubernetesClient::getKubernetesVersion).isPresent()) {
      return Optional.empty();
    }
    return Optional.of(
        Report.waiting(
                PHASE,
                "WaitingForKubernetesApi",
                "The Node cannot be drained while the Kubernetes API does not answer",
                "See: slipway describe cluster " + cluster.name())
            .recheckAfter(LOOK_AGAIN));
  }

  /** The node checks the config in full, and has the last word on what needs a reboot. */
  private boolean dryRunReboots(NextStep.Change change) {
    if (!(change instanceof NextStep.Configure configure)) {
      return true;
    }
    try (TalosClient talos = node.connect()) {
      return talos.dryRunConfiguration(configure.config().yaml(), ApplyMode.AUTO)
          == ApplyMode.REBOOT;
    }
  }

  /** A node can be renamed until it has joined. */
  private Optional<Hold> hostnameTaken(NextStep.Change change) {
    return change instanceof NextStep.Configure configure
            && !plans
                .running()
                .map(NodeConfig::hostname)
                .equals(Optional.of(configure.config().hostname()))
        ? plans.objectionToHostname(run)
        : Optional.empty();
  }

  private Optional<Hold> kubeletAhead(NextStep.Change change) {
    return change instanceof NextStep.Configure configure
            && configure.paths().contains(NodeConfig.KUBELET)
        ? configure
            .config()
            .versionAt(NodeConfig.KUBELET)
            .flatMap(
                version ->
                    Skew.ofKubelet(
                        version,
                        cluster.details().map(ClusterStatus::kubernetesVersion).orElse(null)))
        : Optional.empty();
  }

  private boolean mayReboot() {
    Membership membership = run.spec().membership();
    return membership == null || MemberNotes.of(run).mayReboot(membership);
  }

  /** It asks for no turn, since the pool may take any time, and holds up no other Machine. */
  private Report withholdReboot(NextStep.Change change) {
    node.release();
    node.findings().wants(null);
    return Report.waiting(
        PHASE,
        Membership.REBOOT_NOT_ALLOWED,
        "To " + change.summary() + " needs a reboot, which its pool has not allowed",
        "See what the pool waits for, or run: slipway restart machine " + run.key().name());
  }

  private Report standBack(NextStep.Change change, Hold why) {
    node.release();
    turns.standBack(change.step(), change.reboots());
    return why.report(PHASE);
  }

  private Report halt(Step step, Hold why) {
    node.release();
    node.findings().wants(new Pending(step, false, null, true));
    return why.report("Blocked");
  }

  private NextStep.Decision decide() {
    return plans.next(node.findings().status(false), Notes.of(run));
  }

  private Execution execution() {
    return new Execution(node, plans, this::decide, specs());
  }

  private String specs() {
    return cluster.metadata().generation() + "/" + run.metadata().generation();
  }
}
