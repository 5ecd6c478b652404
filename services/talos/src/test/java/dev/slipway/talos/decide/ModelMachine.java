package dev.slipway.talos.decide;

import static dev.slipway.talos.decide.ModelCluster.require;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.Report;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.talos.api.ApplyMode;
import dev.slipway.talos.api.TalosFailure;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.status.MachineReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A Machine of the {@link ModelCluster}: what is stored of it, and the calls of its runs, each held
 * to the promises.
 */
final class ModelMachine implements NodeEnvironment {
  /** The service dies. What it has not committed is lost. */
  private static final class Crash extends RuntimeException {}

  final ModelServer server;
  final boolean member;
  final List<Outcome> outcomes = new ArrayList<>();
  PoolMembership.Orders orders = PoolMembership.Orders.FIRST;
  boolean deleting;
  boolean existing;
  boolean resetApproved;
  boolean askedToLeave;
  boolean gone;
  boolean metal3SeesPower = true;
  int withdrawn;
  MachineStatus status;
  Report report = Report.ready("Ready", "");

  private final ModelCluster site;
  private MachineProgress progress = MachineProgress.NONE;
  private NodeConfig recorded = ModelServer.FIRST_CONFIG;
  private HeldPlan approved;
  private boolean takeoverApproved;
  private int runsUntilNodeIsSeen;
  private int powerCycles;
  private int reimages;
  private MachineState state;
  private Report health;
  private String ticket;

  ModelMachine(ModelCluster site, ModelServer server, boolean member) {
    this.site = site;
    this.server = server;
    this.member = member;
    this.status =
        MachineStatus.NONE
            .with()
            .infrastructureReady(true)
            .bootstrapReady(true)
            .available(true)
            .nodeName(server.name)
            .talosVersion(server.version)
            .addresses(List.of(new Address(Address.INTERNAL_IP, "10.0.0.1")))
            .build();
  }

  String reason() {
    return report.readiness().reason();
  }

  void approve() {
    approved = report.held() == null ? approved : report.held();
    resetApproved |= reason().equals("ResetNeedsApproval");
    takeoverApproved |= reason().equals("TakeoverNeedsApproval");
  }

  /** Makes it a new Machine for a node that runs already, with this config. */
  void standForExisting(NodeConfig config) {
    existing = true;
    server.config = recorded = config;
    status = MachineStatus.NONE;
    report = Report.waiting("Pending", MachineReason.NODE_UNREACHABLE.because(""));
    runsUntilNodeIsSeen = 3;
  }

  /** Empty once the node is taken over. */
  private Optional<Report> takeOver() {
    if (!server.answers()) {
      return Optional.of(
          Report.waiting("Blocked", TakeoverCheck.silent("10.0.0.1", TalosFailure.UNREACHABLE)));
    }
    MachineState found = state.sawTalos(server.talos());
    ChangePlanner.Decision next = observe(found, null).plan().next();
    Optional<Report> held =
        TakeoverCheck.hold(
            snapshot().metadata(),
            server.version,
            next instanceof ChangePlanner.UpToDate ? List.of() : List.of(next),
            approved == null ? null : approved.digest());
    if (held.isEmpty()) {
      require(
          takeoverApproved
              || (server.config.equals(site.config) && server.version.equals(site.version)),
          server.name + " is taken over to be changed, with no approval");
      state =
          found.withStatus(
              found
                  .status()
                  .withInfrastructureReady(true)
                  .withAddresses(List.of(new Address(Address.INTERNAL_IP, "10.0.0.1"))));
    }
    return held;
  }

  void run() {
    ticket = site.newTicket();
    state = MachineState.of(snapshot(), progress);
    NodeView node = server.node();
    boolean works =
        server.answers()
            && node != null
            && (state.outage() == null || !state.outage().hasEnded(node.system().bootId()));
    health =
        works
            ? Report.ready("Ready", "")
            : Report.waiting("Booting", MachineReason.WAITING_FOR_TALOS_API.because(""));
    state =
        state.withStatus(
            state.status().withAvailable(works).withClusterGeneration(site.generation));
    if (existing && !deleting && !status.infrastructureReady()) {
      report = takeOver().orElse(report);
      status = state.status().withAvailable(false);
      return;
    }
    if (existing && status.infrastructureReady() && status.nodeName() == null) {
      boolean seen = works && runsUntilNodeIsSeen-- <= 0;
      health =
          seen ? health : Report.waiting("Joining", MachineReason.WAITING_FOR_NODE.because(""));
      state =
          state.withStatus(
              state
                  .status()
                  .withAvailable(seen)
                  .withBootstrapReady(seen)
                  .withNodeName(seen ? server.name : null));
    }
    try {
      Optional<Report> waiting =
          follow(
              deleting
                  ? RemovalSteps::decide
                  : member ? PoolOrderSteps::decide : ChangeSteps::decide,
              state);
      crashPerhaps();
      progress = state.progress();
      status = state.status();
      report = waiting.orElse(health);
      outcomes.addAll(state.outcomes());
      if (deleting && waiting.isEmpty() && existing) {
        // Nothing cuts its power, so it need not have ended its wipe.
        require(
            resetApproved || server.calls.isEmpty(),
            server.name + " is forgotten after " + server.calls);
        gone = true;
      } else if (deleting && waiting.isEmpty()) {
        checkLoss("freed");
        require(
            server.wipedAt == null || server.poweredOff, server.name + " is freed while it wipes");
        require(!server.inEtcd, server.name + " is freed as a member of etcd");
        gone = true;
      }
      askMetal3();
    } catch (Crash e) {
      // The next run starts from what is stored.
    }
  }

  @Override
  public NodeObservation observe(MachineState given, NodeInspection inspection) {
    ChangePlanner.Decision next = new ChangePlanner.UpToDate();
    if (!site.version.equals(given.status().talosVersion())) {
      next = new ChangePlanner.Upgrade(ModelServer.INSTALLER + site.version, site.version);
    } else if (!recorded.equals(site.config)) {
      next =
          new ChangePlanner.Configure(
              MachineStatus.Step.CONFIG,
              site.config,
              List.of(
                  site.config.yaml().contains("network")
                      ? "/machine/network/interfaces"
                      : "/machine/sysctls"),
              false);
    }
    HostClaimStatus claim =
        new HostClaimStatus(
            null,
            List.of(),
            true,
            null,
            reimages,
            powerCycles,
            null,
            server.poweredOff && metal3SeesPower,
            null);
    return new NodeObservation(
        snapshot(),
        site.cluster(),
        existing
            ? null
            : ModelCluster.snapshot(server.name, 1, false, ModelCluster.CLAIM, claim, null),
        true,
        given,
        health,
        NodePlan.NONE.withNext(next).withRunning(recorded),
        inspection,
        approved == null ? null : approved.digest(),
        ticket,
        site.now);
  }

  @Override
  public Inspected inspect(MachineState given, NodeInspection.Scope scope) {
    NodeInspection found =
        NodeInspection.of(scope)
            .withTalos(server.talos())
            .withEtcd(server.controlPlane ? site.assessEtcd(server) : null);
    if (scope != NodeInspection.Scope.TALOS && site.apiAnswers) {
      found =
          found
              .with()
              .kubernetesAnswers(true)
              .node(server.node())
              .cordoned(server.cordoned)
              .controlPlanePods(
                  RecoveryCheck.programs().stream().collect(toMap(name -> name, name -> "image")))
              .data(scope == NodeInspection.Scope.STORAGE ? List.copyOf(server.volumes) : List.of())
              .build();
    }
    return new Inspected(server.answers() ? given.sawTalos(server.talos()) : given, found);
  }

  @Override
  public ActionReply act(MachineState given, NodeAction action) {
    progress = given.progress();
    crashPerhaps();
    check(action);
    ActionReply reply = server.take(action);
    crashPerhaps();
    boolean toTalos = action instanceof NodeAction.Configure || takesDown(action);
    if (toTalos && site.faultStrikes()) {
      return new ActionReply.Failed(TalosFailure.TIMED_OUT, "the reply is lost");
    }
    if (action instanceof NodeAction.Configure configure
        && reply instanceof ActionReply.Ok
        && configure.mode() != ApplyMode.TRY) {
      recorded = configure.config();
    }
    return reply;
  }

  @Override
  public void keep(MachineState next) {
    state = next;
  }

  private void check(NodeAction action) {
    String what = server.name + " gets " + action;
    if (existing) {
      require(status.infrastructureReady(), what + " before it is taken over");
      require(deleting ? resetApproved : state.status().nodeName() != null, what + " too early");
      require(
          deleting
              || !(action instanceof NodeAction.Reset || action instanceof NodeAction.LeaveEtcd),
          what + " though it is to stay");
    }
    if (action instanceof NodeAction.Upgrade upgrade) {
      require(upgrade.installer().equals(server.pulled), what + " with no pull");
    }
    if (action instanceof NodeAction.Reset) {
      checkLoss("reset");
      require(!server.inEtcd, what + " as a member of etcd");
    }
    // A call that is repeated to a node on its way down takes nothing more away.
    boolean serves = server.answers() && server.takenDownAt == null && server.hasNode;
    if (serves && (takesDown(action) || action instanceof NodeAction.Drain)) {
      require(site.hasTurn(server.name) || progress.resetAt() != null, what + " out of turn");
    }
    if (serves && takesDown(action)) {
      require(server.cordoned && server.pods == 0, what + " with no drain");
      site.checkRoomFor(this, action);
    }
  }

  private void checkLoss(String how) {
    List<String> allowed = approved == null ? List.of() : approved.items();
    require(
        server.volumes.stream().allMatch(volume -> allowed.contains("Erase " + volume)),
        server.name + " is " + how + " with " + server.volumes);
  }

  private void askMetal3() {
    PoolMemberProgress asked = state.member();
    if (asked.reimages() > reimages) {
      checkLoss("imaged");
      server.start(true);
      server.config = recorded = site.config;
    } else if (asked.powerCycles() > powerCycles) {
      server.start(false);
    }
    reimages = asked.reimages();
    powerCycles = asked.powerCycles();
  }

  private static boolean takesDown(NodeAction action) {
    return action instanceof NodeAction.Reboot
        || action instanceof NodeAction.Upgrade
        || action instanceof NodeAction.Reset;
  }

  private void crashPerhaps() {
    if (site.faultStrikes()) {
      throw new Crash();
    }
  }

  Snapshot<MachineSpec, MachineStatus> snapshot() {
    PoolMembership membership =
        !member
            ? null
            : new PoolMembership(
                "v1",
                new PoolMembership.Pins("", "", ModelCluster.CLUSTER.talosImage(), null, List.of()),
                orders,
                true,
                Map.of(),
                Map.of(),
                List.of(),
                0,
                HostPolicy.NONE,
                askedToLeave,
                withdrawn);
    MachineSpec spec =
        new MachineSpec(
            "edge",
            server.controlPlane ? MachineSpec.Role.CONTROLPLANE : MachineSpec.Role.WORKER,
            null,
            null,
            null,
            null,
            List.of(),
            false,
            membership,
            null,
            existing ? new MachineSpec.Existing("10.0.0.1") : null);
    return ModelCluster.snapshot(server.name, 1, deleting, spec, status, report.held());
  }
}
