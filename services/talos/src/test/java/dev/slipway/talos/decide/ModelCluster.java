package dev.slipway.talos.decide;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.Obstacle;
import dev.slipway.model.Resource;
import dev.slipway.model.Spec;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.host.HostClaimSpec;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.change.DisruptionBudget;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.etcd.EtcdAssessment;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.status.MachineReason;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A cluster of three control planes and a pool, with the real {@link DisruptionBudget} and
 * decisions, and a clock of its own.
 */
final class ModelCluster {
  static final ClusterSpec CLUSTER =
      Fixtures.cluster("v1.12.6", "10.0.0.9", Fixtures.config("{}"), Fixtures.config("{}"));
  static final HostClaimSpec CLAIM =
      new HostClaimSpec("edge", null, null, CLUSTER.talosImage(), "config");
  static final int MAX_UNAVAILABLE = 2;
  private static final Duration TICK = Duration.ofSeconds(6);

  final Map<String, ModelMachine> machines = new LinkedHashMap<>();
  Instant now = Instant.EPOCH;
  ClusterSpec spec = CLUSTER;
  long generation = 1;
  String version = "v1.12.5";
  NodeConfig config = ModelServer.FIRST_CONFIG;
  boolean apiAnswers = true;
  int mostDown;

  /** Whether the next thing that could go wrong does: a crash, a lost reply or a late run. */
  BooleanSupplier faults = () -> false;

  private List<ClusterStatus.Turn> turns = List.of();
  private int tickets;

  ModelCluster(int members) {
    IntStream.rangeClosed(1, 3).forEach(number -> add(new ModelServer("cp-" + number, true)));
    IntStream.rangeClosed(1, members)
        .forEach(number -> add(new ModelServer("pool-" + number, false)));
    tick();
  }

  static void require(boolean kept, String breach) {
    if (!kept) {
      throw new AssertionError(breach);
    }
  }

  static <S extends Spec, D> Snapshot<S, D> snapshot(
      String name, long generation, boolean deleting, S spec, D details, HeldPlan held) {
    Metadata metadata =
        new Metadata(
            name,
            "default",
            name,
            generation,
            "1",
            Instant.EPOCH,
            deleting ? Instant.EPOCH : null,
            Map.of(),
            Map.of(),
            List.of());
    Status status =
        new Status(
            generation,
            "",
            List.of(
                new Condition(Condition.READY, Condition.Truth.FALSE, "", "", null, Instant.EPOCH)),
            held,
            List.of(),
            Json.object());
    return new Snapshot<>(
        new Resource("slipway.dev/v1alpha1", "Machine", metadata, Json.object(), status),
        spec,
        Optional.of(details));
  }

  ModelMachine machine(String name) {
    return machines.get(name);
  }

  /**
   * Changes the specs. The pool passes that on to all its members at once, so only the budget sets
   * the pace.
   */
  void change(Runnable edit) {
    edit.run();
    generation++;
    machines
        .values()
        .forEach(
            machine -> machine.orders = machine.orders.withUpdates(machine.orders.updates() + 1));
  }

  void run(Duration time) {
    for (Instant end = now.plus(time); now.isBefore(end); ) {
      tick();
    }
  }

  void tick() {
    now = now.plus(TICK);
    machines.values().forEach(machine -> machine.server.tick(now));
    for (ModelMachine machine : machines.values()) {
      if (!faultStrikes()) {
        machine.run();
      }
    }
    machines.values().removeIf(machine -> machine.gone);
    if (!faultStrikes()) {
      turns =
          DisruptionBudget.decide(
                  turns,
                  machines.values().stream().map(this::forBudget).toList(),
                  new DisruptionBudget.Limits(Map.of("pool", MAX_UNAVAILABLE), 100))
              .turns();
    }
  }

  boolean faultStrikes() {
    return faults.getAsBoolean();
  }

  String newTicket() {
    return "ticket-" + tickets++;
  }

  boolean hasTurn(String machine) {
    return turns.stream().anyMatch(turn -> turn.machine().equals(machine));
  }

  Snapshot<ClusterSpec, ClusterStatus> cluster() {
    ObjectRef secret = new ObjectRef("secret", "default");
    return snapshot(
        "edge",
        generation,
        false,
        spec,
        new ClusterStatus(
            true, true, 3, 3, 0, 0, secret, secret, secret, null, null, null, null, turns, null,
            List.of()),
        null);
  }

  EtcdAssessment assessEtcd(ModelServer server) {
    Obstacle obstacle = canSpare(server) ? null : MachineReason.QUORUM_AT_RISK.because("");
    return new EtcdAssessment(
        obstacle == null
            ? Map.of()
            : Map.of(QuorumCheck.Risk.REBOOT, obstacle, QuorumCheck.Risk.UPGRADE, obstacle),
        obstacle,
        server.inEtcd ? 1L : null);
  }

  void checkRoomFor(ModelMachine going, NodeAction action) {
    // One that is wiped for good is no longer the pool's.
    List<ModelServer> down =
        machines.values().stream()
            .filter(machine -> !machine.deleting)
            .map(machine -> machine.server)
            .filter(server -> server.takenDownAt != null)
            .toList();
    String what =
        going.server.name
            + " gets "
            + action
            + " while "
            + down.stream().map(server -> server.name).toList()
            + " are down";
    if (going.server.controlPlane) {
      require(
          canSpare(going.server) && down.stream().noneMatch(server -> server.controlPlane), what);
    } else if (!going.deleting) {
      require(
          down.size() < MAX_UNAVAILABLE && down.stream().noneMatch(server -> server.controlPlane),
          what);
    }
    mostDown = Math.max(mostDown, down.size() + 1);
  }

  private boolean canSpare(ModelServer server) {
    return !server.inEtcd
        || machines.values().stream()
                .map(machine -> machine.server)
                .filter(other -> other != server && other.inEtcd && other.answers())
                .count()
            >= 2;
  }

  private DisruptionBudget.Node forBudget(ModelMachine machine) {
    return new DisruptionBudget.Node(
        machine.server.name,
        machine.server.controlPlane,
        machine.member ? "pool" : "",
        machine.status.clusterGeneration() == generation,
        !machine.deleting && !machine.status.available(),
        machine.status.pending());
  }

  /** The control planes, and two more workers outside the pool, were built by someone else. */
  void makeExisting(Supplier<NodeConfig> configs) {
    Stream.of("old-1", "old-2")
        .forEach(
            name ->
                machines.put(name, new ModelMachine(this, new ModelServer(name, false), false)));
    machines.values().stream()
        .filter(machine -> !machine.member)
        .forEach(machine -> machine.standForExisting(configs.get()));
  }

  private void add(ModelServer server) {
    machines.put(server.name, new ModelMachine(this, server, !server.controlPlane));
  }
}
