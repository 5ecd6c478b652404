package dev.slipway.pools.plan;

import static java.util.stream.Collectors.joining;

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
final class Rack {
  private static final Duration TICK = Duration.ofSeconds(10);

  final Wish wish = new Wish();
  final List<Server> servers = new ArrayList<>();
  final Map<String, Node> nodes = new LinkedHashMap<>();

  /** What has been done to nodes. */
  final List<String> log = new ArrayList<>();

  Roster roster = Roster.EMPTY;
  Plan plan;
  boolean reachable = true;
  boolean probed;
  Instant now = Instant.parse("2030-01-01T00:00:00Z");

  private final Map<String, Sight> seen = new HashMap<>();
  private final Deque<Runnable> mail = new ArrayDeque<>();
  private List<Host> hosts = List.of();

  static void require(boolean kept, String breach) {
    if (!kept) {
      throw new AssertionError(breach);
    }
  }

  /** One server for each letter, which is its zone. A capital makes it a big one. */
  Rack with(String zones) {
    for (int at = 0; at < zones.length(); at++) {
      char zone = zones.charAt(at);
      servers.add(
          new Server(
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
    for (Node node : nodes.values()) {
      if (happens.getAsBoolean()) {
        seen.put(
            node.name,
            node.sight(
                !probed ? null : node.works() ? Sight.Verdict.HEALTHY : Sight.Verdict.UNHEALTHY));
        if (node.works() && node.ask.care().keepsDisks()) {
          node.server.data = node.name;
        }
      }
    }
    if (happens.getAsBoolean()) {
      hosts = servers.stream().map(Server::view).toList();
    }
    plan();
  }

  /** The service starts again, with no verdict of a probe. */
  void loseVerdicts() {
    if (probed) {
      seen.replaceAll(
          (name, was) ->
              new Sight(
                  was.deleting(),
                  was.standing(),
                  was.works(),
                  Sight.Verdict.UNKNOWN,
                  was.host(),
                  was.obstacle(),
                  was.message()));
    }
    plan();
  }

  World world() {
    return new World(seen, hosts, name -> false, Template::gap, reachable, now);
  }

  List<String> names() {
    return List.copyOf(nodes.keySet());
  }

  String zones() {
    return nodes.values().stream().map(node -> node.server.zone).sorted().collect(joining());
  }

  List<Template> templates() {
    return nodes.values().stream().map(node -> node.runs).toList();
  }

  List<String> holds() {
    return plan.holds().stream().map(Hold::reason).distinct().toList();
  }

  void fail(String member, Server.Fault fault) {
    nodes.get(member).server.fault = fault;
  }

  private void plan() {
    Goal goal = wish.goal();
    Roster before = roster;
    plan = Planner.plan(goal, before, world());
    roster = plan.roster();
    audit(goal, before);
    for (Member member : roster.members()) {
      String name = member.name;
      Sight sight = seen.get(name);
      if (plan.deletable().contains(name)) {
        Node doomed = nodes.get(name);
        if (doomed != null) {
          mail.add(() -> doomed.deleting = true);
        }
      } else if (!member.leaving() || sight != null) {
        Node.Ask ask =
            new Node.Ask(
                member.zone,
                member.namedHost,
                Template.of(member.revision),
                member.orders,
                member.ordered.takesDown(),
                Machines.care(goal.spec(), member),
                member.askedToLeave,
                member.reimagesWithdrawn);
        if (!nodes.containsKey(name) || !ask.equals(nodes.get(name).ask)) {
          mail.add(() -> nodes.computeIfAbsent(name, Node::new).ask = ask);
        }
      }
    }
  }

  private void audit(Goal goal, Roster before) {
    Map<String, Member> earlier = byName(before);
    Map<String, Member> later = byName(roster);
    require(later.keySet().containsAll(nodes.keySet()), "a Machine is forgotten");
    if (!earlier.keySet().containsAll(later.keySet())) {
      long machines = later.values().stream().filter(member -> !isWreck(member)).count();
      require(machines <= goal.size() + plan.allowance().surge(), "the surge is exceeded");
    }
    require(
        servingPlaces(later)
            >= Math.min(servingPlaces(earlier), goal.size() - plan.allowance().unavailable()),
        "too many members are unavailable");
    if (goal.spec().stateful()) {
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
          lost == 0 || lost <= before.size() - goal.size(), "a stateful member loses its place");
    }
  }

  private boolean hasData(Member member) {
    Node node = nodes.get(member.name);
    return node != null
        && node.server != null
        && member.name.equals(node.server.data)
        && member.startedAt != null;
  }

  /** It is on its way out, from a host that may never let it finish. */
  private boolean isWreck(Member member) {
    Sight sight = seen.get(member.name);
    return member.stage == Member.Stage.ABANDONED
        || (member.leaving() && sight != null && sight.host() != null && sight.host().faulty());
  }

  private long servingPlaces(Map<String, Member> members) {
    return members.values().stream()
        .filter(
            member ->
                member.stage == Member.Stage.STAYING
                    && (serves(member) || serves(members.get(member.replaces))))
        .count();
  }

  /** It was last seen to work, and no order that takes it down is on its way. */
  private boolean serves(Member member) {
    if (member == null || member.leaving()) {
      return false;
    }
    Sight sight = seen.get(member.name);
    return sight != null
        && sight.works()
        && (!member.ordered.takesDown() || sight.standing().done().equals(member.orders));
  }

  private static Map<String, Member> byName(Roster roster) {
    Map<String, Member> members = new HashMap<>();
    roster.members().forEach(member -> members.put(member.name, member));
    return members;
  }
}
