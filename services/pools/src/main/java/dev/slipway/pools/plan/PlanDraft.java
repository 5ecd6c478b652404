package dev.slipway.pools.plan;

import static java.util.Objects.requireNonNull;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.MaintenanceSchedule;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.pool.Disruption;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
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
 * A plan that is being built. Every change of membership goes through it, so that its counts stay
 * right. A new member and the outgoing one that it replaces count as one place in the pool.
 */
final class PlanDraft {
  /** A Machine that was requested just before its member left may still appear within this time. */
  private static final Duration IN_FLIGHT = Duration.ofMinutes(1);

  /** Metal3 may never finish with a dead host, which must not hold up the pool for ever. */
  private static final Duration ABANDONED_AFTER = Duration.ofMinutes(30);

  final DesiredPool desired;
  final MachinePoolSpec spec;
  final PlanInputs inputs;
  final Instant now;
  final FreeHosts freeHosts;
  final ZonePlacement placement;
  final MemberBudget budget;
  final List<String> vacated;
  final Set<String> behind = new HashSet<>();
  final Set<String> waiting = new HashSet<>();

  private final Duration minReady;
  private final Map<String, PoolMember> members = new LinkedHashMap<>();
  private final Map<String, TemplateRevision> revisions;
  private final Set<String> proven;
  private final Map<String, HeldChange> held = new LinkedHashMap<>();
  private final List<HeldChange> holds = new ArrayList<>();
  private final Set<String> availablePlaces = new HashSet<>();
  private int lastNumber;
  private int places;
  private int occupying;
  private @Nullable Instant wakeAt;

  PlanDraft(DesiredPool desired, MemberList memberList, PlanInputs inputs) {
    this.desired = desired;
    this.spec = desired.spec();
    this.inputs = inputs;
    this.now = inputs.now();
    this.minReady = Duration.ofSeconds(spec.updatePolicy().minReadySec());
    this.lastNumber = memberList.lastNumber();
    this.vacated = new ArrayList<>(memberList.vacated());
    this.proven = new HashSet<>(memberList.proven());
    this.revisions = new HashMap<>(memberList.revisions());
    desired
        .versions()
        .forEach(version -> revisions.put(version.revision().id(), version.revision()));
    memberList.members().forEach(member -> enter(member.copy()));
    this.freeHosts = new FreeHosts(desired, inputs.hosts());
    this.placement = new ZonePlacement(desired, freeHosts, members.values(), vacated);
    this.budget = MemberBudget.of(spec, desired.size(), placement.zones().size());
    for (PoolMember member : members.values()) {
      occupying += isAbandoned(member) ? 0 : 1;
      if (member.stage == PoolMember.Stage.STAYING) {
        count(member);
      }
    }
  }

  List<PoolMember> members() {
    return List.copyOf(members.values());
  }

  List<PoolMember> staying() {
    return members.values().stream()
        .filter(member -> member.stage == PoolMember.Stage.STAYING)
        .toList();
  }

  boolean hasName(String name) {
    return members.containsKey(name) || inputs.nameTaken().test(name);
  }

  @Nullable MemberObservation observed(PoolMember member) {
    return inputs.observations().get(member.name);
  }

  @Nullable PoolHost host(PoolMember member) {
    MemberObservation observed = observed(member);
    return observed == null ? null : observed.host();
  }

  boolean holdsData(PoolMember member) {
    MemberObservation observed = observed(member);
    return observed != null && observed.standing().localVolumes() > 0;
  }

  MemberAvailability availability(PoolMember member) {
    return HealthTimers.availability(member, observed(member), minReady, now);
  }

  TemplateRevision revision(PoolMember member) {
    return requireNonNull(revisions.get(member.revision));
  }

  boolean proven(TemplateRevision revision) {
    return proven.contains(revision.id());
  }

  @Nullable PoolMember predecessor(PoolMember member) {
    PoolMember earlier = member.replaces == null ? null : members.get(member.replaces);
    return earlier != null && earlier.stage == PoolMember.Stage.OUTGOING ? earlier : null;
  }

  int places() {
    return places;
  }

  /** How many more places may be unavailable. It is below zero when too many are already. */
  int spareUnavailability() {
    return availablePlaces.size() - (desired.size() - budget.unavailable());
  }

  /** How many more Machines there may be. */
  int room() {
    return desired.size() + budget.surge() - occupying;
  }

  /** A member with the next free name. */
  PoolMember add(DesiredPool.Version version, String zone) {
    String name;
    do {
      lastNumber++;
      name = DesiredPool.prefixOf(desired.name()) + lastNumber;
    } while (hasName(name) || spec.statefulConfig().containsKey(name));
    return add(name, version, zone);
  }

  PoolMember add(String name, DesiredPool.Version version, String zone) {
    PoolMember member = new PoolMember();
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
  void surge(PoolMember member, DesiredPool.Version version, String zone) {
    uncount(member);
    member.stage = PoolMember.Stage.OUTGOING;
    PoolMember substitute = add(version, zone);
    substitute.replaces = member.name;
    recount(substitute);
  }

  /** Takes a substitute away, and gives its place back to the member that it was to replace. */
  void cancelSubstitute(PoolMember substitute) {
    PoolMember earlier = predecessor(substitute);
    leave(substitute);
    if (earlier != null) {
      reinstate(earlier);
    }
  }

  void reinstate(PoolMember outgoing) {
    outgoing.stage = PoolMember.Stage.STAYING;
    count(outgoing);
  }

  void leave(PoolMember member) {
    if (member.stage == PoolMember.Stage.STAYING) {
      uncount(member);
    }
    member.stage = PoolMember.Stage.LEAVING;
    member.orderedAt = now;
    member.servesAfterDrains = null;
  }

  /** Gives a failed member's place to a new one at once. */
  void abandon(PoolMember member, DesiredPool.Version version, String zone) {
    leave(member);
    member.stage = PoolMember.Stage.ABANDONED;
    occupying--;
    PoolMember successor = add(version, zone);
    successor.replaces = member.replaces;
    successor.hostsGivenUp = member.hostsGivenUp + 1;
    recount(successor);
  }

  void order(PoolMember member, PoolMembership.Orders orders, Disruption action) {
    member.order(orders, action, now);
    recount(member);
  }

  void holdForHosts(Obstacle why) {
    holds.add(new HeldChange(HeldChange.Topic.HOSTS, why));
  }

  void hold(PoolMember member, HeldChange hold) {
    held.putIfAbsent(member.name, hold);
    holds.add(hold);
  }

  /** Holds the member if it serves, and may not be taken down or upgraded at this hour. */
  boolean awaitsWindow(PoolMember member) {
    MaintenanceSchedule.Closure closure = inputs.closure();
    if (closure == null
        || availability(member).idle()
        || revision(member).template().equals(inputs.withdrawn())
        || reached(closure.until())) {
      return false;
    }
    HeldChange.ofUpdate(
            member,
            PoolReason.AWAITING_WINDOW.because("the Cluster " + closure.why(), spec.clusterRef()))
        .ifPresent(why -> hold(member, why));
    return true;
  }

  /** Whether a time has come. If not, the pool is planned again then. */
  boolean reached(Instant time) {
    boolean reached = !now.isBefore(time);
    if (!reached && (wakeAt == null || time.isBefore(wakeAt))) {
      wakeAt = time;
    }
    return reached;
  }

  PoolPlan toPlan() {
    Map<String, MemberAvailability> availability = new HashMap<>();
    Set<String> deletable = new HashSet<>();
    Set<String> inUse = new HashSet<>();
    desired.versions().forEach(version -> inUse.add(version.revision().id()));
    for (PoolMember member : members.values()) {
      inUse.add(member.revision);
      MemberObservation observed = observed(member);
      if (!member.leaving()) {
        availability.put(member.name, availability(member));
      } else if (observed != null && MemberMachines.claimHasDiskPolicy(spec, member, observed)) {
        deletable.add(member.name);
      }
    }
    revisions.keySet().retainAll(inUse);
    proven.retainAll(inUse);
    MemberList memberList =
        new MemberList(
            members(),
            new TreeMap<>(revisions),
            new TreeSet<>(proven),
            lastNumber,
            List.copyOf(vacated));
    return new PoolPlan(
        memberList,
        budget,
        availability,
        held,
        holds,
        behind,
        waiting,
        deletable,
        Optional.ofNullable(wakeAt));
  }

  private void enter(PoolMember member) {
    MemberObservation observed = observed(member);
    if (observed != null) {
      HealthTimers.note(member, observed, minReady, now);
      if (observed.deleting() && !member.leaving()) {
        member.stage = PoolMember.Stage.LEAVING;
      }
      if (member.proven) {
        proven.add(member.revision);
      }
      if (member.healthySince != null) {
        var unused = reached(member.healthySince.plus(minReady));
      }
    } else if (inputs.nameTaken().test(member.name)
        || (member.leaving() && (member.stored || reached(member.orderedAt.plus(IN_FLIGHT))))) {
      return;
    } else if (member.stored) {
      // Its Machine is made again, and must answer the same orders anew.
      member.stored = false;
      member.order(member.orders, Disruption.REPLACE, now);
    }
    members.put(member.name, member);
  }

  private boolean isAbandoned(PoolMember member) {
    MemberObservation observed = observed(member);
    return member.stage == PoolMember.Stage.ABANDONED
        || (member.leaving()
            && observed != null
            && !observed.works()
            && observed.host() != null
            && observed.host().faulty()
            && reached(member.orderedAt.plus(ABANDONED_AFTER)));
  }

  private void count(PoolMember member) {
    places++;
    placement.entered(member.zone);
    recount(member);
  }

  private void uncount(PoolMember member) {
    places--;
    placement.left(member.zone);
    availablePlaces.remove(member.name);
  }

  private void recount(PoolMember member) {
    PoolMember earlier = predecessor(member);
    if (availability(member) == MemberAvailability.AVAILABLE
        || (earlier != null && availability(earlier) == MemberAvailability.AVAILABLE)) {
      availablePlaces.add(member.name);
    } else {
      availablePlaces.remove(member.name);
    }
  }
}
