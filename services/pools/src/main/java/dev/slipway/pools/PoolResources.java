package dev.slipway.pools;

import static java.util.Comparator.comparing;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.controller.Run;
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
import dev.slipway.model.kinds.network.NetworkReason;
import dev.slipway.model.kinds.pool.MachinePoolSpec;
import dev.slipway.model.kinds.pool.MachinePoolStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.pools.plan.MemberList;
import dev.slipway.pools.plan.MemberMachines;
import dev.slipway.pools.plan.MemberObservation;
import dev.slipway.pools.plan.MemberObservation.Blocker;
import dev.slipway.pools.plan.MemberObservation.ProbeState;
import dev.slipway.pools.plan.PlanInputs;
import dev.slipway.pools.plan.PoolHost;
import dev.slipway.pools.plan.PoolMember;
import dev.slipway.pools.plan.TemplateRevision;
import dev.slipway.pools.probe.ProbeVerdict;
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
final class PoolResources {
  private static final Set<String> WITHOUT_HOST =
      Set.of("NoHostFits", "HostNotFound", "HostNotAvailable");

  private static final Set<String> WITHOUT_NETWORK =
      Stream.of(NetworkReason.values()).map(NetworkReason::wireName).collect(toSet());
  private static final Set<String> NOT_BEGUN =
      Set.of("WaitingForTurn", "ClusterSuspended", "DiskAtRisk", "ConfigNotSafe");

  /** Each host under the namespaces that may use it, or have claimed it. */
  private static final Index<HostSpec, HostStatus> HOSTS_BY_USER =
      new Index<>(Kinds.HOST, PoolResources::usersOf);

  private final ResourceReader reader;
  private final Metadata pool;
  private final Map<String, Snapshot<MachineSpec, MachineStatus>> machines = new LinkedHashMap<>();
  private final List<MachineStatus> controlPlanes = new ArrayList<>();
  private final Map<ObjectRef, PoolHost> hosts = new LinkedHashMap<>();
  private final Map<String, PoolHost> hostsByClaim = new HashMap<>();
  private final List<Snapshot<HostSpec, HostStatus>> listed = new ArrayList<>();

  PoolResources(ResourceReader reader, Snapshot<MachinePoolSpec, MachinePoolStatus> pool) {
    this.reader = reader;
    this.pool = pool.metadata();
    Set<ObjectRef> reserved = new HashSet<>();
    for (Snapshot<MachineSpec, MachineStatus> machine :
        reader.inCluster(Kinds.MACHINE, pool.spec().clusterRef())) {
      Optional.ofNullable(machine.spec().bareMetalHostRef())
          .or(() -> machine.details().map(MachineStatus::hostRef))
          .ifPresent(reserved::add);
      if (owns(machine)) {
        machines.put(machine.name(), machine);
      } else if (machine.spec().role() == MachineSpec.Role.CONTROLPLANE
          && !machine.metadata().deleting()) {
        machine.details().ifPresent(controlPlanes::add);
      }
    }
    // A pool that is being deleted places nothing, and need not be woken by hosts.
    if (!pool.metadata().deleting()) {
      Stream.of(pool.key().namespace(), "*")
          .flatMap(namespace -> reader.list(HOSTS_BY_USER, namespace).stream())
          .sorted(
              comparing((Snapshot<?, ?> host) -> host.key().namespace())
                  .thenComparing(Snapshot::name))
          .forEach(listed::add);
      listed.forEach(host -> host.details().ifPresent(status -> enter(host, status, reserved)));
    }
  }

  /**
   * For a pool that lacks no host: only its members' hosts, and those that it could take, can
   * change its plan.
   */
  void wakeOnlyForHostsOf(Run<?, ?, ?> run, List<TemplateRevision> revisions) {
    String namespace = pool.namespace();
    Set<String> claims =
        machines.keySet().stream()
            .map(name -> Kinds.HOST_CLAIM.key(namespace, name).toString())
            .collect(toSet());
    run.wakeOnlyFor(
        HOSTS_BY_USER,
        listed,
        host ->
            host.details()
                .filter(
                    status ->
                        status.consumer() != null
                            ? claims.contains(status.consumer())
                            : revisions.stream()
                                .anyMatch(
                                    revision ->
                                        PoolHost.suits(
                                            host.key().namespace(),
                                            host.metadata().labels(),
                                            status,
                                            revision,
                                            namespace)))
                .isPresent());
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

  MachineStatus statusOf(PoolMember member) {
    return Optional.ofNullable(machines.get(member.name()))
        .flatMap(Snapshot::details)
        .orElse(MachineStatus.NONE);
  }

  /** An IP address of a member whose host has been written. */
  Optional<String> addressOf(PoolMember member) {
    MachineStatus status = statusOf(member);
    Stream<String> internal =
        status.addresses().stream()
            .filter(address -> address.type().equals(Address.INTERNAL_IP))
            .map(Address::address);
    return Optional.ofNullable(status.talosAddress())
        .or(internal::findFirst)
        .filter(unused -> status.infrastructureReady());
  }

  boolean owns(Snapshot<?, ?> child) {
    return child.metadata().ownerReferences().stream()
        .anyMatch(owner -> owner.uid().equals(pool.uid()));
  }

  /** Whether a control plane has yet to get the versions that the Cluster asks for. */
  boolean controlPlanesLag(Snapshot<ClusterSpec, ClusterStatus> cluster) {
    // One that is Ready on other versions has them pinned by a patch, and never changes.
    return controlPlanes.stream()
        .filter(
            status ->
                !status.ready() || status.clusterGeneration() < cluster.metadata().generation())
        .anyMatch(
            status ->
                lags(status.controlPlaneVersion(), cluster.spec().kubernetesVersion())
                    || lags(status.talosVersion(), cluster.spec().talosVersion()));
  }

  /** Adds the pool's Machines that the member list lacks, or has older orders for. */
  MemberList completing(MemberList memberList, MachinePoolSpec spec) {
    Map<String, PoolMember> known =
        memberList.members().stream().collect(toMap(PoolMember::name, member -> member));
    List<Resource> unknown =
        machines.values().stream()
            .filter(machine -> MemberMachines.isAheadOf(known.get(machine.name()), machine.spec()))
            .map(Snapshot::resource)
            .toList();
    return unknown.isEmpty()
        ? memberList
        : MemberMachines.adopt(memberList, pool.name(), spec, unknown);
  }

  /** The running hosts whose Machines were orphaned, by the name that those had. */
  Map<String, PoolHost> orphanedHosts() {
    return hostsByClaim.entrySet().stream()
        .filter(
            held ->
                "provisioned".equals(held.getValue().status().state())
                    && reader.find(Kinds.MACHINE, held.getKey()).isEmpty())
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** The verdicts are null if the pool has no health check. */
  PlanInputs inputs(
      MemberList memberList,
      @Nullable Map<String, ProbeVerdict> verdicts,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      Instant now) {
    Map<String, MemberObservation> observations = new HashMap<>();
    for (PoolMember member : memberList.members()) {
      Snapshot<MachineSpec, MachineStatus> machine = machines.get(member.name());
      if (machine != null) {
        observations.put(member.name(), observed(member, machine, verdicts));
      }
    }
    Optional<Condition> reachable = cluster.status().condition(ClusterStatus.API_REACHABLE);
    return new PlanInputs(
        observations,
        List.copyOf(hosts.values()),
        name ->
            !machines.containsKey(name)
                && reader.find(Kinds.MACHINE, name).filter(machine -> !owns(machine)).isPresent(),
        new UpdateActions(cluster)::between,
        reachable.filter(Condition::holds).isPresent(),
        now,
        null,
        null);
  }

  private MemberObservation observed(
      PoolMember member,
      Snapshot<MachineSpec, MachineStatus> machine,
      @Nullable Map<String, ProbeVerdict> verdicts) {
    MachineStatus status = statusOf(member);
    // Either of the two statuses may be the first to tell of the host.
    PoolHost host =
        status.hostRef() == null ? hostsByClaim.get(member.name()) : hosts.get(status.hostRef());
    ProbeVerdict verdict = verdicts == null ? null : verdicts.get(member.name());
    String message = machine.readyCondition().message();
    if (verdict != null && verdict.health() != ProbeVerdict.Health.HEALTHY && machine.ready()) {
      message = "Its health check has not passed: " + verdict.message();
    }
    return new MemberObservation(
        machine.metadata().deleting(),
        requireNonNullElse(status.membership(), PoolMembership.Standing.NONE),
        status.available(),
        verdicts == null ? null : probeState(member, status, verdict),
        host,
        blockerOf(member, machine, status),
        message);
  }

  private static ProbeState probeState(
      PoolMember member, MachineStatus status, @Nullable ProbeVerdict verdict) {
    if (verdict == null) {
      return status.available() ? ProbeState.UNKNOWN : ProbeState.UNHEALTHY;
    }
    return switch (verdict.health()) {
      // A pass from before its orders were done says nothing of what it runs now.
      case HEALTHY -> member.startedAt().isPresent() ? ProbeState.HEALTHY : ProbeState.PASSES_EARLY;
      case UNHEALTHY -> ProbeState.UNHEALTHY;
      case UNKNOWN -> ProbeState.UNKNOWN;
    };
  }

  private static Blocker blockerOf(
      PoolMember member, Snapshot<MachineSpec, MachineStatus> machine, MachineStatus status) {
    String reason = machine.readyCondition().reason();
    if (reason.equals("WaitingForTalosApi") || reason.equals("NodeDown")) {
      return Blocker.SILENT;
    }
    if (reason.equals("TryingNetwork")) {
      return Blocker.ON_TRIAL;
    }
    if (reason.equals("WaitingForCni")) {
      return Blocker.NO_CNI;
    }
    if (!status.infrastructureReady() && WITHOUT_NETWORK.contains(reason)) {
      return Blocker.NO_NETWORK;
    }
    if (machine.status().held() != null) {
      return Blocker.NEEDS_APPROVAL;
    }
    if (!machine.observed()
        || !MemberMachines.knowsOrdersOf(member, requireNonNull(machine.spec().membership()))) {
      return Blocker.NONE;
    }
    if (NOT_BEGUN.contains(reason)) {
      return Blocker.QUEUED;
    }
    if (reason.equals("ConfigInvalid") || (status.pending() != null && status.pending().halted())) {
      return Blocker.REFUSED;
    }

    if (reason.equals(PoolMembership.REBOOT_NOT_ALLOWED)) {
      return Blocker.NEEDS_REBOOT;
    }
    return WITHOUT_HOST.contains(reason) ? Blocker.NO_HOST : Blocker.NONE;
  }

  private void enter(
      Snapshot<HostSpec, HostStatus> found, HostStatus status, Set<ObjectRef> reserved) {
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
            && !reserved.contains(ref);
    PoolHost host =
        new PoolHost(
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
