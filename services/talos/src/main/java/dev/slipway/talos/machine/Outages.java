package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.HostClaimStatus;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.model.kinds.Membership;
import dev.slipway.talos.api.TalosClient;
import dev.slipway.talos.change.Hold;
import dev.slipway.talos.machine.Outage.Stage;
import dev.slipway.talos.node.Drain;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.node.TalosNodes;
import io.fabric8.kubernetes.api.model.Node;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Takes a member down for a restart or a new image. One whose Node is Ready waits for its turn and
 * is drained. Any other is down already and needs neither, so healing waits for no budget.
 */
final class Outages {
  private static final Duration LOOK_AGAIN = Duration.ofSeconds(3);
  private static final Duration REPEAT_UNANSWERED = Duration.ofSeconds(10);

  /** After this, a silent node is not taken to be rebooting for a call that it never answered. */
  private static final Duration LONGEST_BOOT = Duration.ofMinutes(30);

  private final RunningNode node;
  private final Run<MachineSpec, MachineStatus> run;
  private final Findings findings;
  private final Plans plans;
  private final Turns turns;
  private final Membership membership;

  Outages(RunningNode node, Plans plans, Turns turns) {
    this.node = node;
    this.run = node.run();
    this.findings = node.findings();
    this.plans = plans;
    this.turns = turns;
    this.membership = requireNonNull(run.spec().membership());
  }

  /** As far as the request to the HostClaim, which {@link Imaging} makes. */
  Report reimage() {
    if (!isAt(Stage.WIPING)) {
      Optional<Report> waiting =
          objectionToImage()
              .map(hold -> callOff(hold.report(Maintenance.PHASE)).recheckAfter(LOOK_AGAIN))
              .or(this::objectionToWipe)
              .or(() -> clear(Step.REIMAGE, "image its host again"));
      if (waiting.isPresent()) {
        return waiting.get();
      }
      commit(outage().at(Stage.WIPING));
    }
    findings.sawAvailable(false);
    Optional<Report> wiping =
        node.probe()
            .map(answer -> Wipe.advance(run, node.account(), node.talos(), answer))
            .orElseGet(() -> Wipe.skip(run, node.account(), "it does not answer"));
    if (wiping.isPresent()) {
      return wiping.get();
    }
    run.recordIntent(
        Notes.of(run)
            .forNewImage(
                MemberNotes.of(run)
                    .asking(membership.orders().reimages(), 0)
                    .during(outage().at(Stage.AWAY))));
    return underWay("Reimaging", "Its host is to be imaged again").recheckAfter(Duration.ZERO);
  }

  /** Through Talos if that answers, and else by having Metal3 cycle the power. */
  Report restart() {
    if (isAt(Stage.CYCLING)) {
      return awaitPowerCycle();
    }
    boolean asked = isAt(Stage.ASKED);
    Optional<Report> waiting = asked ? Optional.empty() : clear(Step.RESTART, "restart");
    if (waiting.isPresent()) {
      return waiting.get();
    }
    findings.sawAvailable(false);
    Optional<TalosNodes.Answered> answer = node.probe();
    if (answer.isEmpty() && (!asked || outage().olderThan(LONGEST_BOOT))) {
      MemberNotes notes = MemberNotes.of(run);
      notes.asking(0, notes.powerCycles() + 1).during(outage().at(Stage.CYCLING)).commit(run);
      return awaitPowerCycle().recheckAfter(Duration.ZERO);
    }
    if (answer.isPresent()) {
      reboot(asked);
    }
    return Polling.again(run, underWay("Restarting", "Waiting for the node to reboot"));
  }

  /** The node is back. */
  void end(Outage outage) {
    String earlier = outage.before().node();
    if (earlier != null && !earlier.equals(findings.hostname())) {
      // A new image whose config sets no hostname may come up under another.
      run.checkOwnership();
      node.account()
          .prune(
              Drain.item(earlier),
              () -> !node.kubernetes().nodes().withName(earlier).delete().isEmpty());
    } else if (outage.before().schedulable()) {
      Drain.uncordon(node.kubernetes(), findings.hostname(), node.account());
    }
    MemberNotes.of(run).during(null).note(run);
    findings.endTurn();
  }

  private void reboot(boolean askedBefore) {
    try (TalosClient talos = node.connect()) {
      String boot = talos.bootId();
      if (!askedBefore || boot.equals(outage().talosBoot())) {
        if (askedBefore && !outage().olderThan(REPEAT_UNANSWERED)) {
          return;
        }
        commit(outage().asked(boot));
        talos.reboot();
      }
    }
    node.account().note(Outcome.Applied.of(node.item(), Outcome.Change.UPDATED, null));
    commit(outage().at(Stage.AWAY));
  }

  private Report awaitPowerCycle() {
    findings.sawAvailable(false);
    Report waiting = underWay("PowerCycling", "Waiting for Metal3 to cycle its host's power");
    if (claim().filter(held -> held.powerCycles() >= MemberNotes.of(run).powerCycles()).isEmpty()) {
      return waiting;
    }
    commit(outage().at(Stage.AWAY));
    return waiting.recheckAfter(Duration.ZERO);
  }

  /** All that could stop the new image is checked while the old one still runs. */
  private Optional<Hold> objectionToImage() {
    boolean told =
        Imaging.claimOf(run)
            .filter(Snapshot::observed)
            .filter(claim -> claim.spec().care().equals(membership.care()))
            .isPresent();
    if (!told) {
      return Optional.of(
          new Hold(
              "WaitingForClaim",
              "Waiting for the inventory service to learn what the host must keep",
              "If this lasts, check that the inventory service runs."));
    }
    return membership
        .care()
        .risk(membership.pins().talosImage())
        .or(() -> claim().map(HostClaimStatus::diskRisk))
        .map(
            risk ->
                new Hold(
                    "DiskAtRisk",
                    "It is not imaged again, since its host " + risk,
                    "Mend the pool's disks, or the host's rootDeviceHints. The node has not been touched."))
        .or(plans::objectionToNewImage);
  }

  private Optional<Report> objectionToWipe() {
    if (!findings.status(false).bootstrapReady()) {
      return Optional.empty();
    }
    return node.fromKubernetes(
            client ->
                WipeCheck.observe(
                    client,
                    client.nodes().list().getItems(),
                    findings.identity(),
                    () -> node.probe().isPresent()))
        .map(seen -> WipeCheck.objection(run, seen).map(this::callOff))
        .orElseGet(
            () ->
                Optional.of(
                    awaitKubernetes(
                        "Waiting to image its host again: the Kubernetes API does not say what its Node holds")));
  }

  private Report awaitKubernetes(String message) {
    return Report.waiting(
            Maintenance.PHASE,
            "WaitingForKubernetesApi",
            message,
            "See: slipway describe cluster " + run.spec().clusterRef())
        .recheckAfter(LOOK_AGAIN);
  }

  /** Empty once the node may be taken down, and the outage is on record. */
  private Optional<Report> clear(Step step, String purpose) {
    if (turns.suspended()) {
      return Optional.of(callOff(turns.waiting(purpose).report(Maintenance.PHASE)));
    }
    Optional<Optional<Node>> answer =
        node.fromKubernetes(
            client -> Optional.ofNullable(client.nodes().withName(findings.hostname()).get()));
    if (answer.isEmpty() && findings.status(false).bootstrapReady()) {
      return Optional.of(
          awaitKubernetes(
              "Waiting to "
                  + purpose
                  + ": the Kubernetes API does not say whether its Node works"));
    }
    Node registered = answer.flatMap(found -> found).orElse(null);
    Outage.Before before = before(registered);
    if (!before.working()) {
      findings.wants(null);
    } else if (!turns.ask(step, true)) {
      return Optional.of(turns.waiting(purpose).report(Maintenance.PHASE));
    }
    run.noteProgress(Notes.of(run).doing(null));
    commit(
        new Outage(
            step, membership.orders().restarts(), before, Stage.DRAINING, null, Instant.now()));
    return before.working()
        ? NodeMarks.drain(
            run,
            node.account(),
            findings,
            node.kubernetes(),
            NodeView.of(requireNonNull(registered)))
        : Optional.empty();
  }

  /** It takes over the cordon of the change or the outage that it cuts short. */
  private Outage.Before before(@Nullable Node registered) {
    Outage last = MemberNotes.of(run).outage();
    Operation operation = Notes.of(run).operation();
    boolean cordoned =
        (last != null && last.before().schedulable())
            || (operation != null && operation.before().schedulable());
    if (registered == null) {
      return new Outage.Before(last == null ? null : last.before().node(), null, false, cordoned);
    }
    NodeView view = NodeView.of(registered);
    String boot = view.system().bootId();
    boolean working = view.ready() && (last == null || !last.hasEnded(boot));
    return new Outage.Before(
        view.name(),
        boot,
        working,
        cordoned || (working && !Objects.equals(registered.getSpec().getUnschedulable(), true)));
  }

  /** Gives up a drain and the turn. The order stands. */
  private Report callOff(Report why) {
    if (isAt(Stage.DRAINING)) {
      end(outage());
    }
    if (MemberNotes.of(run).outage() == null && Notes.of(run).operation() == null) {
      findings.wants(null);
    }
    return why;
  }

  private Report underWay(String reason, String message) {
    return Report.waiting(
        Maintenance.PHASE,
        reason,
        message,
        "If this lasts, see: slipway describe hostclaim " + run.key().name());
  }

  private Optional<HostClaimStatus> claim() {
    return Imaging.claimOf(run).flatMap(Snapshot::details);
  }

  private boolean isAt(Stage stage) {
    Outage outage = MemberNotes.of(run).outage();
    return outage != null && outage.stage() == stage;
  }

  private Outage outage() {
    return requireNonNull(MemberNotes.of(run).outage());
  }

  private void commit(Outage outage) {
    MemberNotes.of(run).during(outage).commit(run);
  }
}
