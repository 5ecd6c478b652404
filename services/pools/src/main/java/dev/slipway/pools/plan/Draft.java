package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A plan in the making. Every change to who is a member goes through it, so that its counts stay
 * right. A staying member and the outgoing one that it replaces are one place.
 */
final class Draft {
  /** How long a Machine that was asked for just before its member left may take to show. */
  private static final Duration IN_FLIGHT = Duration.ofMinutes(1);

  /** Metal3 may never finish with a dead host, which must not hold up the pool for ever. */
  private static final Duration REMAINS_AFTER = Duration.ofMinutes(30);

  final Goal goal;
  final World world;
  final Instant now;
  final Stock stock;
  final Placement placement;
  final Allowance allowance;
  final List<String> vacated;
  final Set<String> behind = new HashSet<>();
  final Set<String> waiting = new HashSet<>();

  private final Duration minReady;
  private final Map<String, Member> members = new LinkedHashMap<>();
  private final Map<String, Revision> revisions;
  private final Set<String> proven;
  private final Map<String, Hold> held = new LinkedHashMap<>();
  private final List<Hold> holds = new ArrayList<>();
  private final Set<String> availablePlaces = new HashSet<>();
  private int lastNumber;
  private int places;
  private int occupying;
  private @Nullable Instant wakeAt;

  Draft(Goal goal, Roster roster, World world) {
    this.goal = goal;
    this.world = world;
    this.now = world.now();
    this.minReady = Duration.ofSeconds(goal.spec().updatePolicy().minReadySec());
    this.lastNumber = roster.lastNumber();
    this.vacated = new ArrayList<>(roster.vacated());
    this.proven = new HashSet<>(roster.proven());
    this.revisions = new HashMap<>(roster.revisions());
    goal.versions().forEach(version -> revisions.put(version.revision().id(), version.revision()));
    roster.members().forEach(member -> enter(member.copy()));
    this.stock = new Stock(goal, world.hosts());
    this.placement = new Placement(goal, stock, members.values(), vacated);
    this.allowance = Allowance.of(goal.spec(), goal.size(), placement.zones().size());
    for (Member member : members.values()) {
      occupying += isRemains(member) ? 0 : 1;
      if (member.stage == Member.Stage.STAYING) {
        count(member);
      }
    }
  }

  List<Member> members() {
    return List.copyOf(members.values());
  }

  List<Member> staying() {
    return members.values().stream()
        .filter(member -> member.stage == Member.Stage.STAYING)
        .toList();
  }

  boolean hasName(String name) {
    return members.containsKey(name) || world.nameTaken().test(name);
  }

  @Nullable Sight sight(Member member) {
    return world.sights().get(member.name);
  }

  @Nullable Host host(Member member) {
    Sight sight = sight(member);
    return sight == null ? null : sight.host();
  }

  boolean holdsData(Member member) {
    Sight sight = sight(member);
    return sight != null && sight.standing().localVolumes() > 0;
  }

  Fitness fitness(Member member) {
    return Vitals.fitness(member, sight(member), minReady, now);
  }

  Revision revision(Member member) {
    return requireNonNull(revisions.get(member.revision));
  }

  boolean proven(Revision revision) {
    return proven.contains(revision.id());
  }

  @Nullable Member predecessor(Member member) {
    Member earlier = member.replaces == null ? null : members.get(member.replaces);
    return earlier != null && earlier.stage == Member.Stage.OUTGOING ? earlier : null;
  }

  int places() {
    return places;
  }

  /** How many more places may be unavailable. It is below zero when too many are already. */
  int spareUnavailability() {
    return availablePlaces.size() - (goal.size() - allowance.unavailable());
  }

  /** How many more Machines there may be. */
  int room() {
    return goal.size() + allowance.surge() - occupying;
  }

  /** A member with the next free name. */
  Member add(Goal.Version version, String zone) {
    String name;
    do {
      lastNumber++;
      name = Goal.prefixOf(goal.name()) + lastNumber;
    } while (hasName(name) || goal.spec().statefulConfig().containsKey(name));
    return add(name, version, zone);
  }

  Member add(String name, Goal.Version version, String zone) {
    Member member = new Member();
    member.name = name;
    member.zone = zone;
    member.version = version.name();
    member.revision = version.revision().id();
    member.orderedAt = now;
    members.put(name, member);
    occupying++;
    count(member);
    return member;
  }

  /** Gives a member's place to a new one, and keeps it until that is available. */
  void surge(Member member, Goal.Version version, String zone) {
    uncount(member);
    member.stage = Member.Stage.OUTGOING;
    Member substitute = add(version, zone);
    substitute.replaces = member.name;
    recount(substitute);
  }

  /** Takes a substitute away, and gives its place back to the member that it was to replace. */
  void callOff(Member substitute) {
    Member earlier = predecessor(substitute);
    leave(substitute);
    if (earlier != null) {
      reinstate(earlier);
    }
  }

  void reinstate(Member outgoing) {
    outgoing.stage = Member.Stage.STAYING;
    count(outgoing);
  }

  void leave(Member member) {
    if (member.stage == Member.Stage.STAYING) {
      uncount(member);
    }
    member.stage = Member.Stage.LEAVING;
    member.orderedAt = now;
    member.servesAfterDrains = null;
  }

  /** Gives a failed member's place to a new one at once. */
  void abandon(Member member, Goal.Version version, String zone) {
    leave(member);
    member.stage = Member.Stage.ABANDONED;
    occupying--;
    Member heir = add(version, zone);
    heir.replaces = member.replaces;
    heir.hostsGivenUp = member.hostsGivenUp + 1;
    recount(heir);
  }

  void order(Member member, PoolMembership.Orders orders, Disruption action) {
    member.order(orders, action, now);
    recount(member);
  }

  void hold(Hold hold) {
    holds.add(hold);
  }

  void hold(Member member, Hold hold) {
    held.putIfAbsent(member.name, hold);
    holds.add(hold);
  }

  /** Whether a time has come. If not, the pool is planned again then. */
  boolean reached(Instant time) {
    boolean reached = !now.isBefore(time);
    if (!reached && (wakeAt == null || time.isBefore(wakeAt))) {
      wakeAt = time;
    }
    return reached;
  }

  Plan toPlan() {
    Map<String, Fitness> fitness = new HashMap<>();
    Set<String> deletable = new HashSet<>();
    Set<String> inUse = new HashSet<>();
    goal.versions().forEach(version -> inUse.add(version.revision().id()));
    for (Member member : members.values()) {
      inUse.add(member.revision);
      Sight sight = sight(member);
      if (!member.leaving()) {
        fitness.put(member.name, fitness(member));
      } else if (sight != null && Machines.hostIsLookedAfter(goal.spec(), member, sight)) {
        deletable.add(member.name);
      }
    }
    revisions.keySet().retainAll(inUse);
    proven.retainAll(inUse);
    Roster roster =
        new Roster(
            members(),
            new TreeMap<>(revisions),
            new TreeSet<>(proven),
            lastNumber,
            List.copyOf(vacated));
    return new Plan(
        roster,
        allowance,
        fitness,
        held,
        holds,
        behind,
        waiting,
        deletable,
        Optional.ofNullable(wakeAt));
  }

  private void enter(Member member) {
    Sight sight = sight(member);
    if (sight != null) {
      Vitals.note(member, sight, minReady, now);
      if (sight.deleting() && !member.leaving()) {
        member.stage = Member.Stage.LEAVING;
      }
      if (member.proven) {
        proven.add(member.revision);
      }
      if (member.healthySince != null) {
        var unused = reached(member.healthySince.plus(minReady));
      }
    } else if (world.nameTaken().test(member.name)
        || (member.leaving() && (member.stored || reached(member.orderedAt.plus(IN_FLIGHT))))) {
      return;
    } else if (member.stored) {
      // Its Machine is made again, and must answer the same orders anew.
      member.stored = false;
      member.order(member.orders, Disruption.REPLACE, now);
    }
    members.put(member.name, member);
  }

  private boolean isRemains(Member member) {
    Sight sight = sight(member);
    return member.stage == Member.Stage.ABANDONED
        || (member.leaving()
            && sight != null
            && !sight.works()
            && sight.host() != null
            && sight.host().faulty()
            && reached(member.orderedAt.plus(REMAINS_AFTER)));
  }

  private void count(Member member) {
    places++;
    placement.entered(member.zone);
    recount(member);
  }

  private void uncount(Member member) {
    places--;
    placement.left(member.zone);
    availablePlaces.remove(member.name);
  }

  private void recount(Member member) {
    Member earlier = predecessor(member);
    if (fitness(member) == Fitness.AVAILABLE
        || (earlier != null && fitness(earlier) == Fitness.AVAILABLE)) {
      availablePlaces.add(member.name);
    } else {
      availablePlaces.remove(member.name);
    }
  }
}
