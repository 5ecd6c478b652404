package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.loop.Report;
import dev.slipway.common.loop.Run;
import dev.slipway.model.kinds.MachineSpec;
import dev.slipway.model.kinds.MachineStatus;
import dev.slipway.model.kinds.MachineStatus.Pending;
import dev.slipway.model.kinds.MachineStatus.Step;
import dev.slipway.model.kinds.Membership;
import dev.slipway.talos.machine.Outage.Stage;
import dev.slipway.talos.node.Polling;
import dev.slipway.talos.result.Reasons;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Puts a provisioned member's orders in sequence, and counts those that are done. A new image makes
 * all else needless. A working node takes its update before its restart, so that it boots with it.
 */
final class Orders {
  private static final Duration STUCK_REBOOT = Duration.ofMinutes(30);
  private static final Duration STUCK_REFRESH = Duration.ofMinutes(1);

  private final Run<MachineSpec, MachineStatus> run;
  private final Findings findings;
  private final Plans plans;
  private final Outages outages;
  private final Membership.Orders orders;

  Orders(RunningNode node, Plans plans, Turns turns) {
    this.run = node.run();
    this.findings = node.findings();
    this.plans = plans;
    this.outages = new Outages(node, plans, turns);
    this.orders = requireNonNull(run.spec().membership()).orders();
  }

  /** Empty once all are done. {@code update} is the node's {@link Maintenance}. */
  Optional<Report> advance(Report health, Supplier<Optional<Report>> update) {
    if (orders.reimages() > MemberNotes.of(run).reimages()) {
      return Optional.of(outages.reimage());
    }
    boolean works = health.readiness().holds();
    Outage outage = MemberNotes.of(run).outage();
    if (outage != null && outage.stage() != Stage.AWAY) {
      return Optional.of(outages.restart());
    }
    // A node that was down before may stay so, and its pool must hear that the remedy was tried.
    if (outage != null && (works || !outage.before().working())) {
      findings.did(done().withRestarts(outage.restarts()));
    }
    if (outage != null && works && Notes.of(run).operation() == null) {
      outages.end(outage);
    }
    boolean restartDue =
        orders.restarts() > Math.max(done().restarts(), outage == null ? 0 : outage.restarts());
    if (restartDue && !works && mayInterrupt()) {
      return Optional.of(outages.restart());
    }
    Pending held = findings.status(false).pending();
    Optional<Report> updating = update.get();
    if (updating.isPresent()) {
      return updating;
    }
    if (restartDue) {
      return Optional.of(outages.restart());
    }
    Outage away = MemberNotes.of(run).outage();
    if (away != null && away.before().working()) {
      findings.wants(held != null && held.step() == away.step() ? held : null);
      return Optional.of(awaitReturn(away, health));
    }
    if (!plans.mayNeedUpgradeOnceJoined(findings.status(false))) {
      findings.did(orders);
    }
    if (works) {
      MemberNotes.of(run).settledWith(orders).note(run);
    }
    return Optional.empty();
  }

  /** A node that is away for a change of its own is given time to come back from that. */
  private boolean mayInterrupt() {
    Operation operation = Notes.of(run).operation();
    return operation == null
        || !operation.begun()
        || operation.olderThan(operation.reboots() ? STUCK_REBOOT : STUCK_REFRESH);
  }

  private Report awaitReturn(Outage away, Report health) {
    return Polling.again(
        run,
        Report.waiting(
            Maintenance.PHASE,
            Reasons.WAITING_FOR_RETURN,
            "Waiting for the node to come back from its %s. %s"
                .formatted(
                    away.step() == Step.REIMAGE ? "new image" : "restart",
                    health.readiness().message()),
            "No other working node is taken down until it does. If this lasts, see its console; then: slipway replace machine "
                + run.key().name()));
  }

  private Membership.Orders done() {
    return findings.standing().done();
  }
}
