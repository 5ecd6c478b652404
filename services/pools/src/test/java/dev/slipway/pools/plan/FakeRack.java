package dev.slipway.pools.plan;

import static java.util.stream.Collectors.joining;

import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Servers and Machines for the planner to act on. Requests, Machines and statuses may each lag, and
 * every plan is held to the pool's promises.
 */
final class FakeRack {
  MaintenanceSchedule.Closure closure;
  String withdrawn;
  private static final Duration TICK = Duration.ofSeconds(10);

  final EditablePoolSpec poolSpec = new EditablePoolSpec();
  final List<FakeHost> servers = new ArrayList<>();
  final Map<String, FakeMachine> nodes = new LinkedHashMap<>();

  /** What has been done to nodes. */
  final List<String> log = new ArrayList<>();

  MemberList memberList = MemberList.EMPTY;
  PoolPlan plan;
  boolean reachable = true;
  boolean probed;
  Instant now = Instant.parse("2030-01-01T00:00:00Z");

  private final Map<String, MemberObservation> seen = new HashMap<>();
  private final Deque<Runnable> mail = new ArrayDeque<>();
  private List<PoolHost> hosts = List.of();

  static void require(boolean kept, String breach) {
    if (!kept) {
      throw new AssertionError(breach);
    }
  }

  /** One server for each letter, which is its zone. A capital makes it a big one. */
  FakeRack with(String zones) {
    for (int at = 0; at < zones.length(); at++) {
      char zone = zones.charAt(at);
      servers.add(
          new FakeHost(
              "host-" + (servers.size() + 1),
              String.valueOf(Character.toLowerCase(zone)),
              Character.isUpperCase(zone) ? 32 : 8));
    }
    return this;
  }

  /** Runs for ten minutes with nothing lagging, and returns what was done to nodes. */
  List<String> run() {
    log.clear();
    for (int tick = 0; tick < 60; tick++) {
      tick(() -> true);
    }
    return List.copyOf(log);
  }

  /** Each thing that could happen does so if {@code happens} says so. Then the pool plans. */
  void tick(BooleanSupplier happens) {
    now = now.plus(TICK);
    while (!mail.isEmpty() && happens.getAsBoolean()) {
      mail.remove().run();
    }
    nodes.values().removeIf(node -> happens.getAsBoolean() && !node.step(servers, log));
    seen.keySet().removeIf(name -> !nodes.containsKey(name) && happens.getAsBoolean());
    for (FakeMachine node : nodes.values()) {
      if (happens.getAsBoolean()) {
        seen.put(
            node.name,
            node.observed(
                !probed
                    ? null
                    : node.works()
                        ? MemberObservation.ProbeState.HEALTHY
                        : MemberObservation.ProbeState.UNHEALTHY));
        if (node.works() && node.ask.care().keepsDisks()) {
          node.server.data = node.name;
        }
      }
    }
    if (happens.getAsBoolean()) {
      hosts = servers.stream().map(FakeHost::view).toList();
    }
    plan();
  }

  /** The service starts again, with no verdict of a probe. */
  void loseVerdicts() {
    if (probed) {
      seen.replaceAll(
          (name, was) ->
              new MemberObservation(
                  was.deleting(),
                  was.standing(),
                  was.works(),
                  MemberObservation.ProbeState.UNKNOWN,
                  was.host(),
                  was.blocker(),
                  was.message()));
    }
    plan();
  }

  PlanInputs inputs() {
    return new PlanInputs(
        seen, hosts, name -> false, FakeTemplate::updateAction, reachable, now, closure, withdrawn);
  }

  List<String> names() {
    return List.copyOf(nodes.keySet());
  }

  String zones() {
    return nodes.values().stream().map(node -> node.server.zone).sorted().collect(joining());
  }

  List<FakeTemplate> templates() {
    return nodes.values().stream().map(node -> node.runs).toList();
  }

  List<String> holds() {
    return plan.holds().stream().map(hold -> hold.obstacle().reason()).distinct().toList();
  }

  void fail(String member, FakeHost.Fault fault) {
    nodes.get(member).server.fault = fault;
  }

  private void plan() {
    DesiredPool desired = poolSpec.desired();
    MemberList before = memberList;
    plan = PoolPlanner.plan(desired, before, inputs());
    memberList = plan.memberList();
    audit(desired, before);
    for (PoolMember member : memberList.members()) {
      String name = member.name;
      MemberObservation observed = seen.get(name);
      if (plan.deletable().contains(name)) {
        FakeMachine doomed = nodes.get(name);
        if (doomed != null) {
          mail.add(() -> doomed.deleting = true);
        }
      } else if (!member.leaving() || observed != null) {
        FakeMachine.Ask ask =
            new FakeMachine.Ask(
                member.zone,
                member.namedHost,
                FakeTemplate.of(member.revision),
                member.orders,
                member.ordered.takesDown(),
                MemberMachines.hostPolicy(desired.spec(), member),
                member.askedToLeave,
                member.reimagesWithdrawn);
        if (!nodes.containsKey(name) || !ask.equals(nodes.get(name).ask)) {
          mail.add(() -> nodes.computeIfAbsent(name, FakeMachine::new).ask = ask);
        }
      }
    }
  }

  private void audit(DesiredPool desired, MemberList before) {
    Map<String, PoolMember> earlier = byName(before);
    Map<String, PoolMember> later = byName(memberList);
    require(later.keySet().containsAll(nodes.keySet()), "a Machine is forgotten");
    if (!earlier.keySet().containsAll(later.keySet())) {
      long machines = later.values().stream().filter(member -> !isWreck(member)).count();
      require(machines <= desired.size() + plan.budget().surge(), "the surge is exceeded");
    }
    require(
        servingPlaces(later)
            >= Math.min(servingPlaces(earlier), desired.size() - plan.budget().unavailable()),
        "too many members are unavailable");
    if (desired.spec().stateful()) {
      long lost =
          later.values().stream()
              .filter(
                  member ->
                      member.leaving()
                          && earlier.containsKey(member.name)
                          && !earlier.get(member.name).leaving()
                          && hasData(member))
              .count();
      require(
          lost == 0 || lost <= before.size() - desired.size(), "a stateful member loses its place");
    }
  }

  private boolean hasData(PoolMember member) {
    FakeMachine node = nodes.get(member.name);
    return node != null
        && node.server != null
        && member.name.equals(node.server.data)
        && member.startedAt != null;
  }

  /** It is on its way out, from a host that may never let it finish. */
  private boolean isWreck(PoolMember member) {
    MemberObservation observed = seen.get(member.name);
    return member.stage == PoolMember.Stage.ABANDONED
        || (member.leaving()
            && observed != null
            && observed.host() != null
            && observed.host().faulty());
  }

  private long servingPlaces(Map<String, PoolMember> members) {
    return members.values().stream()
        .filter(
            member ->
                member.stage == PoolMember.Stage.STAYING
                    && (serves(member) || serves(members.get(member.replaces))))
        .count();
  }

  /** It was last seen to work, and no order that takes it down is on its way. */
  private boolean serves(PoolMember member) {
    if (member == null || member.leaving()) {
      return false;
    }
    MemberObservation observed = seen.get(member.name);
    return observed != null
        && observed.works()
        && (!member.ordered.takesDown() || observed.standing().done().equals(member.orders));
  }

  private static Map<String, PoolMember> byName(MemberList memberList) {
    Map<String, PoolMember> members = new HashMap<>();
    memberList.members().forEach(member -> members.put(member.name, member));
    return members;
  }
}
