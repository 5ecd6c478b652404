package dev.slipway.pools;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.table.Index;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.Condition;
import dev.slipway.model.Metadata;
import dev.slipway.model.Resource;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostSpec;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.pools.plan.Host;
import dev.slipway.pools.plan.Machines;
import dev.slipway.pools.plan.Member;
import dev.slipway.pools.plan.Roster;
import dev.slipway.pools.plan.Sight;
import dev.slipway.pools.plan.World;
import dev.slipway.pools.probe.Verdict;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool's Machines and the hosts around them, as one run or preview reads them. */
final class Survey {
  private static final Set<String> WITHOUT_HOST =
      Set.of("NoHostFits", "HostNotFound", "HostNotAvailable");

  private static final Set<String> NOT_BEGUN =
      Set.of("WaitingForTurn", "ClusterSuspended", "DiskAtRisk", "ConfigNotSafe");

  /** Each host under the namespaces that may use it, or have claimed it. */
  private static final Index<HostSpec, HostStatus> HOSTS_BY_USER =
      new Index<>(Kinds.HOST, Survey::usersOf);

  private final ResourceReader lookup;
  private final Metadata pool;
  private final Map<String, Snapshot<MachineSpec, MachineStatus>> machines = new LinkedHashMap<>();
  private final List<MachineStatus> controlPlanes = new ArrayList<>();
  private final Map<ObjectRef, Host> hosts = new LinkedHashMap<>();
  private final Map<String, Host> hostsByClaim = new HashMap<>();

  Survey(
      ResourceReader lookup,
      Snapshot<MachinePoolSpec, MachinePoolStatus> pool,
      List<Snapshot<HostSpec, HostStatus>> allHosts) {
    this.lookup = lookup;
    this.pool = pool.metadata();
    Set<ObjectRef> spokenFor = new HashSet<>();
    for (Snapshot<MachineSpec, MachineStatus> machine :
        lookup.inCluster(Kinds.MACHINE, pool.spec().clusterRef())) {
      Optional.ofNullable(machine.spec().bareMetalHostRef())
          .or(() -> machine.details().map(MachineStatus::hostRef))
          .ifPresent(spokenFor::add);
      if (owns(machine)) {
        machines.put(machine.name(), machine);
      } else if (machine.spec().role() == MachineSpec.Role.CONTROLPLANE
          && !machine.metadata().deleting()) {
        machine.details().ifPresent(controlPlanes::add);
      }
    }
    allHosts.forEach(host -> host.details().ifPresent(status -> enter(host, status, spokenFor)));
  }

  static List<Snapshot<HostSpec, HostStatus>> hostsFor(ResourceReader reader) {
    return Stream.of(reader.key().namespace(), "*")
        .flatMap(namespace -> reader.list(HOSTS_BY_USER, namespace).stream())
        .sorted(
            comparing((Snapshot<?, ?> host) -> host.key().namespace())
                .thenComparing(Snapshot::name))
        .toList();
  }

  private static Set<String> usersOf(Snapshot<HostSpec, HostStatus> host) {
    Set<String> namespaces = new HashSet<>(Set.of(host.key().namespace()));
    host.details().ifPresent(status -> namespaces.addAll(status.openTo()));
    host.details()
        .map(HostStatus::consumer)
        .flatMap(ResourceKey::parse)
        .ifPresent(claim -> namespaces.add(claim.namespace()));
    return namespaces.contains("*") ? Set.of("*") : namespaces;
  }

  /** The pool's own, by name. */
  Map<String, Snapshot<MachineSpec, MachineStatus>> machines() {
    return machines;
  }

  MachineStatus statusOf(Member member) {
    return Optional.ofNullable(machines.get(member.name()))
        .flatMap(Snapshot::details)
        .orElse(MachineStatus.NONE);
  }

  /** An IP address of a member whose host has been written. */
  Optional<String> addressOf(Member member) {
    MachineStatus status = statusOf(member);
    return Optional.ofNullable(status.talosAddress())
        .or(
            () ->
                status.addresses().stream()
                    .filter(address -> address.type().equals(Address.INTERNAL_IP))
                    .map(Address::address)
                    .findFirst())
        .filter(unused -> status.infrastructureReady());
  }

  boolean owns(Snapshot<?, ?> child) {
    return child.metadata().ownerReferences().stream()
        .anyMatch(owner -> owner.uid().equals(pool.uid()));
  }

  /** Whether a control plane has yet to get the versions that the Cluster asks for. */
  boolean controlPlanesLag(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    // One that is Ready for this spec has its versions from a patch, and will get no others.
    return controlPlanes.stream()
        .filter(
            status ->
                !status.ready() || status.clusterGeneration() < cluster.metadata().generation())
        .anyMatch(
            status ->
                lags(status.controlPlaneVersion(), cluster.spec().kubernetesVersion())
                    || lags(status.talosVersion(), cluster.spec().talosVersion()));
  }

  /** The roster, with the Machines that it lacks or lags behind. */
  Roster completing(Roster roster, MachinePoolSpec spec) {
    Map<String, Member> known =
        roster.members().stream().collect(toMap(Member::name, member -> member));
    List<Resource> strangers =
        machines.values().stream()
            .filter(
                machine -> {
                  Member member = known.get(machine.name());
                  return member == null
                      || Machines.isAheadOf(member, requireNonNull(machine.spec().membership()));
                })
            .map(Snapshot::resource)
            .toList();
    return strangers.isEmpty() ? roster : Machines.adopt(roster, pool.name(), spec, strangers);
  }

  /** The running hosts whose Machines were orphaned, by the name that those had. */
  Map<String, Host> orphanedHosts() {
    return hostsByClaim.entrySet().stream()
        .filter(
            held ->
                "provisioned".equals(held.getValue().status().state())
                    && lookup.find(Kinds.MACHINE, held.getKey()).isEmpty())
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /**
   * @param verdicts null if there is no health check
   */
  World world(
      Roster roster,
      @Nullable Map<String, Verdict> verdicts,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      Instant now) {
    Map<String, Sight> sights = new HashMap<>();
    for (Member member : roster.members()) {
      Snapshot<MachineSpec, MachineStatus> machine = machines.get(member.name());
      if (machine != null) {
        sights.put(member.name(), sight(member, machine, verdicts));
      }
    }
    boolean reachable =
        cluster
            .status()
            .condition(ClusterStatus.API_REACHABLE)
            .filter(Condition::holds)
            .isPresent();
    return new World(
        sights,
        List.copyOf(hosts.values()),
        name ->
            !machines.containsKey(name)
                && lookup.find(Kinds.MACHINE, name).filter(machine -> !owns(machine)).isPresent(),
        new Gaps(cluster)::between,
        reachable,
        now);
  }

  private Sight sight(
      Member member,
      Snapshot<MachineSpec, MachineStatus> machine,
      @Nullable Map<String, Verdict> verdicts) {
    MachineStatus status = statusOf(member);
    // Either of the two statuses may be the first to tell of the host.
    Host host =
        status.hostRef() == null ? hostsByClaim.get(member.name()) : hosts.get(status.hostRef());
    Verdict verdict = verdicts == null ? null : verdicts.get(member.name());
    String message = machine.readyCondition().message();
    if (verdict != null && verdict.health() != Verdict.Health.HEALTHY && machine.ready()) {
      message = "Its health check has not passed: " + verdict.message();
    }
    return new Sight(
        machine.metadata().deleting(),
        requireNonNullElse(status.membership(), PoolMembership.Standing.NONE),
        status.available(),
        verdicts == null ? null : finding(member, status, verdict),
        host,
        obstacle(member, machine, status),
        message);
  }

  private static Sight.Verdict finding(
      Member member, MachineStatus status, @Nullable Verdict verdict) {
    if (verdict == null) {
      return status.available() ? Sight.Verdict.UNKNOWN : Sight.Verdict.UNHEALTHY;
    }
    return switch (verdict.health()) {
      // A pass from before its orders were done says nothing of what it runs now.
      case HEALTHY ->
          member.startedAt().isPresent() ? Sight.Verdict.HEALTHY : Sight.Verdict.PASSES_EARLY;
      case UNHEALTHY -> Sight.Verdict.UNHEALTHY;
      case UNKNOWN -> Sight.Verdict.UNKNOWN;
    };
  }

  private static Sight.Obstacle obstacle(
      Member member, Snapshot<MachineSpec, MachineStatus> machine, MachineStatus status) {
    String reason = machine.readyCondition().reason();
    if (reason.equals("WaitingForTalosApi")) {
      return Sight.Obstacle.SILENT;
    }
    if (reason.equals("TryingNetwork")) {
      return Sight.Obstacle.ON_TRIAL;
    }
    if (reason.equals("WaitingForCni")) {
      return Sight.Obstacle.NO_CNI;
    }
    if (machine.status().held() != null) {
      return Sight.Obstacle.NEEDS_APPROVAL;
    }
    if (!machine.observed()
        || !Machines.knowsOrdersOf(member, requireNonNull(machine.spec().membership()))) {
      return Sight.Obstacle.NONE;
    }
    if (NOT_BEGUN.contains(reason)) {
      return Sight.Obstacle.QUEUED;
    }
    if (reason.equals("ConfigInvalid") || (status.pending() != null && status.pending().halted())) {
      return Sight.Obstacle.REFUSED;
    }

    if (reason.equals(PoolMembership.REBOOT_NOT_ALLOWED)) {
      return Sight.Obstacle.NEEDS_REBOOT;
    }
    return WITHOUT_HOST.contains(reason) ? Sight.Obstacle.NO_HOST : Sight.Obstacle.NONE;
  }

  private void enter(
      Snapshot<HostSpec, HostStatus> found, HostStatus status, Set<ObjectRef> spokenFor) {
    ObjectRef ref = new ObjectRef(found.name(), found.key().namespace());
    Optional<ResourceKey> claim =
        Optional.ofNullable(status.consumer())
            .flatMap(ResourceKey::parse)
            .filter(key -> key.equals(Kinds.HOST_CLAIM.key(pool.namespace(), key.name())));
    boolean open =
        ref.namespace().equals(pool.namespace())
            || status.openTo().contains(pool.namespace())
            || status.openTo().contains("*");
    if (!open && claim.isEmpty()) {
      return;
    }
    String reason = found.readyCondition().reason();
    boolean usable = found.readyCondition().holds() || reason.equals("HostSetAside");
    boolean free =
        usable
            && "available".equals(status.state())
            && status.consumer() == null
            && !spokenFor.contains(ref);
    Host host =
        new Host(
            ref,
            requireNonNullElse(status.zone(), ""),
            found.metadata().labels(),
            status,
            free,
            reason.equals("HostError"));
    hosts.put(ref, host);
    claim.ifPresent(key -> hostsByClaim.put(key.name(), host));
  }

  private static boolean lags(@Nullable String running, String wanted) {
    return running != null && !running.split("[-+]", -1)[0].concat(".").startsWith(wanted + ".");
  }
}
