package dev.slipway.pools;

import static java.util.Objects.requireNonNull;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Status;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.pools.canary.CanaryMembers;
import dev.slipway.pools.canary.TemplateRollout;
import dev.slipway.pools.plan.DesiredPool;
import dev.slipway.pools.plan.HeldChange;
import dev.slipway.pools.plan.MemberAvailability;
import dev.slipway.pools.plan.MemberObservation;
import dev.slipway.pools.plan.PlanInputs;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.PoolPlan;
import dev.slipway.pools.plan.TemplateRevision;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state of each member after a plan, for the pool's status and its Rollout. */
record MemberStates(
    DesiredPool desired,
    PoolPlan plan,
    PlanInputs inputs,
    PoolResources resources,
    MachineRequests requests) {
  private static final int MEMBERS_SHOWN = 500;

  List<PoolMember> members() {
    return plan.memberList().members();
  }

  List<PoolMember> staying() {
    return members().stream().filter(member -> member.stage() == PoolMember.Stage.STAYING).toList();
  }

  boolean available(PoolMember member) {
    return plan.availability().get(member.name()) == MemberAvailability.AVAILABLE;
  }

  /**
   * Available, or still serving with an update that has not begun. The planner cannot count on the
   * latter, but the status shows it as available.
   */
  boolean serves(PoolMember member) {
    MemberObservation observed = inputs.observations().get(member.name());
    return available(member)
        || (plan.availability().get(member.name()) == MemberAvailability.DISRUPTED
            && !member.fresh()
            && observed != null
            && observed.stillServes());
  }

  /** Available, with a Machine that is stored as planned and Ready. */
  boolean settled(PoolMember member) {
    Snapshot<MachineSpec, MachineStatus> machine = resources.machines().get(member.name());
    return member.stage() == PoolMember.Stage.STAYING
        && available(member)
        && requests.stored(member)
        && machine != null
        && machine.ready();
  }

  /** Its Machine has worked, and has stopped. */
  boolean failed(PoolMember member) {
    Snapshot<MachineSpec, MachineStatus> machine = resources.machines().get(member.name());
    return machine != null && machine.status().phase().equals(Status.FAILED);
  }

  /** What keeps a member from being {@link #settled}. */
  String waitsFor(PoolMember member) {
    MemberObservation observed = inputs.observations().get(member.name());
    if (observed == null || !(member.leaving() || requests.stored(member))) {
      return "Waiting for the gateway to store its Machine";
    }
    if (member.stage() == PoolMember.Stage.OUTGOING) {
      return "It serves until its substitute is available";
    }
    boolean warming =
        observed.healthy()
            && member.startedAt().isPresent()
            && !available(member)
            && !member.leaving();
    return warming ? "It has not been healthy for minReadySec yet" : observed.message();
  }

  /** Whether the Cluster's versions and config have reached every member that the pool updates. */
  boolean doneWith(TemplateRevision.Base base) {
    String digest = base.digest();
    return !desired.proactive()
        || members().stream()
            .allMatch(
                member ->
                    member.leaving()
                        || (member.startedAt().isPresent()
                            && plan.memberList().revisionOf(member).base().equals(digest)));
  }

  /** Whether every member that the pool updates unasked runs its version, and is available. */
  boolean defaultVersionHasArrived() {
    return !desired.proactive()
        || (plan.behind().isEmpty()
            && staying().size() >= desired.size()
            && membersOf(desired.defaultVersion()).stream().allMatch(this::available));
  }

  /** For a desired pool with a Rollout's version, which stands just before the default one. */
  CanaryMembers canaryMembers() {
    DesiredPool.Version canary = desired.versions().get(desired.versions().size() - 2);
    List<PoolMember> canaries = membersOf(canary);
    Optional<PoolMember> refusing = canaries.stream().filter(this::refusesItsConfig).findFirst();
    String obstacle =
        refusing
            .or(() -> canaries.stream().filter(member -> !available(member)).findFirst())
            .map(member -> member.name() + ": " + waitsFor(member))
            .or(() -> plan.holds().stream().findFirst().map(HeldChange::message))
            .orElse(null);
    return new CanaryMembers(
        nodesOf(canaries),
        nodesOf(membersOf(desired.defaultVersion())),
        (int) canaries.stream().filter(this::available).count(),
        requireNonNull(desired.quotas().get(canary.name())),
        desired.size(),
        obstacle,
        refusing.isPresent());
  }

  MachinePoolStatus status(
      long clusterGeneration,
      MachinePoolStatus.@Nullable Autoscaling autoscaling,
      List<TemplateRollout> rollouts) {

    List<MachinePoolStatus.Version> versions =
        desired.versions().stream().map(this::describe).toList();
    Map<String, Integer> zones = new TreeMap<>();
    staying().stream()
        .filter(member -> !member.zone().isEmpty())
        .forEach(member -> zones.merge(member.zone(), 1, Integer::sum));
    return new MachinePoolStatus(
        desired.size(),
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
        rollouts.isEmpty() ? null : rollouts.get(rollouts.size() - 1).name(),
        rollouts.stream().flatMap(rollout -> rollout.observation().stream()).toList());
  }

  private boolean refusesItsConfig(PoolMember member) {
    MemberObservation observed = inputs.observations().get(member.name());
    return observed != null && observed.blocker() == MemberObservation.Blocker.REFUSED;
  }

  private MachinePoolStatus.Version describe(DesiredPool.Version version) {
    long updated =
        membersOf(version).stream()
            .filter(
                member -> member.startedAt().isPresent() && !plan.behind().contains(member.name()))
            .count();
    int quota = requireNonNull(desired.quotas().get(version.name()));
    return new MachinePoolStatus.Version(
        version.name(), version.revision().template(), quota, (int) updated);
  }

  private MachinePoolStatus.Member describe(PoolMember member) {
    HeldChange hold = plan.held().get(member.name());
    String message = hold != null ? hold.message() : settled(member) ? null : waitsFor(member);
    ObjectRef host = resources.statusOf(member).hostRef();
    return new MachinePoolStatus.Member(
        member.name(),
        member.zone(),
        host == null ? null : host.name(),
        member.version(),
        plan.memberList().revisionOf(member).template(),
        state(member),
        message);
  }

  private String state(PoolMember member) {
    if (member.stage() != PoolMember.Stage.STAYING) {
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
    return plan.availability().get(member.name()) == MemberAvailability.DOWN
        ? "Unhealthy"
        : "Verifying";
  }

  private List<PoolMember> membersOf(DesiredPool.Version version) {
    return staying().stream()
        .filter(
            member ->
                member.version().equals(version.name())
                    && member.revision().equals(version.revision().id()))
        .toList();
  }

  /** A member whose orders are not done may still run what it had. */
  private List<String> nodesOf(List<PoolMember> members) {
    return members.stream()
        .filter(member -> member.startedAt().isPresent())
        .flatMap(member -> Stream.ofNullable(resources.statusOf(member).nodeName()))
        .sorted()
        .toList();
  }
}
