package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.pools.canary.Attempt;
import dev.slipway.pools.canary.Tracks;
import dev.slipway.pools.plan.Fitness;
import dev.slipway.pools.plan.Goal;
import dev.slipway.pools.plan.Hold;
import dev.slipway.pools.plan.Member;
import dev.slipway.pools.plan.Plan;
import dev.slipway.pools.plan.Revision;
import dev.slipway.pools.plan.Sight;
import dev.slipway.pools.plan.World;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where a pool's members stand after a plan. */
record Standings(Goal goal, Plan plan, World world, Survey survey, Orders orders) {
  private static final int MEMBERS_SHOWN = 500;

  List<Member> members() {
    return plan.roster().members();
  }

  List<Member> staying() {
    return members().stream().filter(member -> member.stage() == Member.Stage.STAYING).toList();
  }

  boolean available(Member member) {
    return plan.fitness().get(member.name()) == Fitness.AVAILABLE;
  }

  /**
   * Available, or with orders that it has yet to begin on. The planner cannot count on the latter,
   * but users can.
   */
  boolean serves(Member member) {
    Sight sight = world.sights().get(member.name());
    return available(member)
        || (plan.fitness().get(member.name()) == Fitness.TAKEN
            && !member.fresh()
            && sight != null
            && sight.servesOn());
  }

  /** Available, with a Machine that has taken in all that is asked of it. */
  boolean settled(Member member) {
    Snapshot<MachineSpec, MachineStatus> machine = survey.machines().get(member.name());
    return member.stage() == Member.Stage.STAYING
        && available(member)
        && orders.stored(member)
        && machine != null
        && machine.ready();
  }

  /** What keeps a member from being {@link #settled}. */
  String waitsFor(Member member) {
    Sight sight = world.sights().get(member.name());
    if (sight == null || !(member.leaving() || orders.stored(member))) {
      return "Waiting for the gateway to store its Machine";
    }
    if (member.stage() == Member.Stage.OUTGOING) {
      return "It serves until its substitute is available";
    }
    boolean warming =
        sight.healthy()
            && member.startedAt().isPresent()
            && !available(member)
            && !member.leaving();
    return warming ? "It has not been healthy for minReadySec yet" : sight.message();
  }

  /** Whether the pool has nothing more to do about what it takes from its Cluster. */
  boolean doneWith(Revision.Base base) {
    String digest = base.digest();
    return !goal.proactive()
        || members().stream()
            .allMatch(
                member ->
                    member.leaving()
                        || (member.startedAt().isPresent()
                            && plan.roster().revisionOf(member).base().equals(digest)));
  }

  /** Whether every member that the pool updates unasked runs its version, and is available. */
  boolean defaultVersionHasArrived() {
    return !goal.proactive()
        || (plan.behind().isEmpty()
            && staying().size() >= goal.size()
            && membersOf(goal.defaultVersion()).stream().allMatch(this::available));
  }

  /** For a goal with a Rollout's version, which stands just before the default one. */
  Tracks tracks() {
    Goal.Version canary = goal.versions().get(goal.versions().size() - 2);
    List<Member> canaries = membersOf(canary);
    Optional<Member> refusing =
        canaries.stream()
            .filter(
                member ->
                    Optional.ofNullable(world.sights().get(member.name()))
                        .filter(sight -> sight.obstacle() == Sight.Obstacle.REFUSED)
                        .isPresent())
            .findFirst();
    String obstacle =
        refusing
            .or(() -> canaries.stream().filter(member -> !available(member)).findFirst())
            .map(member -> member.name() + ": " + waitsFor(member))
            .or(() -> plan.holds().stream().findFirst().map(Hold::message))
            .orElse(null);
    return new Tracks(
        nodesOf(canaries),
        nodesOf(membersOf(goal.defaultVersion())),
        (int) canaries.stream().filter(this::available).count(),
        requireNonNull(goal.quotas().get(canary.name())),
        goal.size(),
        obstacle,
        refusing.isPresent());
  }

  MachinePoolStatus status(
      long clusterGeneration,
      MachinePoolStatus.@Nullable Autoscaling autoscaling,
      List<Attempt> attempts) {
    Map<String, Integer> quotas = goal.quotas();
    List<MachinePoolStatus.Version> versions =
        goal.versions().stream()
            .map(
                version ->
                    new MachinePoolStatus.Version(
                        version.name(),
                        version.revision().template(),
                        requireNonNull(quotas.get(version.name())),
                        (int)
                            membersOf(version).stream()
                                .filter(
                                    member ->
                                        member.startedAt().isPresent()
                                            && !plan.behind().contains(member.name()))
                                .count()))
            .toList();
    Map<String, Integer> zones = new TreeMap<>();
    staying().stream()
        .filter(member -> !member.zone().isEmpty())
        .forEach(member -> zones.merge(member.zone(), 1, Integer::sum));
    return new MachinePoolStatus(
        goal.size(),
        members().size(),
        (int) members().stream().filter(this::serves).count(),
        versions.stream().mapToInt(MachinePoolStatus.Version::updated).sum(),
        clusterGeneration,
        zones,
        versions,
        members().stream()
            .sorted(Comparator.comparing(this::available))
            .limit(MEMBERS_SHOWN)
            .map(this::describe)
            .toList(),
        autoscaling,
        attempts.isEmpty() ? null : attempts.get(attempts.size() - 1).name(),
        attempts.stream().flatMap(attempt -> attempt.observation().stream()).toList());
  }

  private MachinePoolStatus.Member describe(Member member) {
    Hold hold = plan.held().get(member.name());
    String message = hold != null ? hold.message() : settled(member) ? null : waitsFor(member);
    ObjectRef host = survey.statusOf(member).hostRef();
    return new MachinePoolStatus.Member(
        member.name(),
        member.zone(),
        host == null ? null : host.name(),
        member.version(),
        plan.roster().revisionOf(member).template(),
        state(member),
        message);
  }

  private String state(Member member) {
    if (member.stage() != Member.Stage.STAYING) {
      return member.leaving() ? "Leaving" : "Outgoing";
    }
    if (available(member)) {
      return "Available";
    }
    if (member.healing()) {
      return "Healing";
    }
    if (member.startedAt().isEmpty()) {
      return member.fresh() ? "Creating" : "Updating";
    }
    return plan.fitness().get(member.name()) == Fitness.DOWN ? "Unhealthy" : "Verifying";
  }

  private List<Member> membersOf(Goal.Version version) {
    return staying().stream()
        .filter(
            member ->
                member.version().equals(version.name())
                    && member.revision().equals(version.revision().id()))
        .toList();
  }

  /** A member whose orders are not done may still run what it had. */
  private List<String> nodesOf(List<Member> members) {
    return members.stream()
        .filter(member -> member.startedAt().isPresent())
        .flatMap(member -> Stream.ofNullable(survey.statusOf(member).nodeName()))
        .sorted()
        .toList();
  }
}
