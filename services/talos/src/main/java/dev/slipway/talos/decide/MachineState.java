package dev.slipway.talos.decide;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.table.Snapshot;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Pending;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.PoolMembership.Standing;
import dev.slipway.model.kinds.host.Address;
import dev.slipway.model.kinds.host.HostClaimStatus;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.node.NodeAddresses;
import dev.slipway.talos.node.NodeIdentity;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import dev.slipway.talos.status.MachineReason;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that a run may change of a Machine. What the run does not reach stays as the last one left
 * it.
 *
 * @param othersAddresses those of the cluster's other Machines, none of which counts as this one's
 * @param bootId what its Talos has reported in this run
 * @param turnEnded the last status' ticket is used up, so the next step must ask for a new turn
 * @param outcomes for this run's apply result
 */
@RecordBuilder
public record MachineState(
    ResourceKey key,
    MachineProgress progress,
    MachineStatus status,
    Set<String> othersAddresses,
    @Nullable String bootId,
    boolean turnEnded,
    List<Outcome> outcomes)
    implements MachineStateBuilder.With {

  /** What a run starts from. */
  public static MachineState of(
      Snapshot<MachineSpec, MachineStatus> machine, MachineProgress progress) {
    MachineStatus status = machine.details().orElse(MachineStatus.NONE);
    PoolMembership membership = machine.spec().membership();
    if (membership != null && status.membership() == null) {
      // A new member's first boot counts for all restarts that were ordered before it.
      status =
          status.withMembership(
              Standing.NONE.withDone(
                  PoolMembership.Orders.NONE.withRestarts(membership.orders().restarts())));
    }
    MachineState state =
        new MachineState(machine.key(), progress, status, Set.of(), null, false, List.of());
    boolean busy =
        progress.operation() != null || progress.failure() != null || state.outage() != null;
    // Release the turn unless a change is under way. If a run that stops early kept it, no other
    // Machine could reboot.
    return busy && !machine.metadata().deleting() ? state : state.withPending(null);
  }

  /** Talos cuts a hostname at its first dot. */
  public static String hostnameOf(String machine) {
    return machine.split("\\.", -1)[0];
  }

  /** The name of its Node, or the one that its Node will have. */
  public String hostname() {
    return requireNonNullElse(status.nodeName(), hostnameOf(key.name()));
  }

  public List<String> ips() {
    return NodeAddresses.own(status, othersAddresses);
  }

  /** An obstacle if what answers at its addresses may be another Machine's node. */
  public Optional<Obstacle> addressConflict() {
    List<String> all = NodeAddresses.of(status);
    return all.isEmpty() || !ips().isEmpty()
        ? Optional.empty()
        : Optional.of(
            MachineReason.ADDRESS_SHARED.because(
                "Another Machine's host has the same address, "
                    + String.join(", ", all)
                    + ", so it is unknown which node answers there"));
  }

  public NodeIdentity identity() {
    // At a shared address, the boot may be that of the other Machine's node.
    List<String> own = ips();
    String address = status.talosAddress();
    boolean ownBoot = address != null && own.contains(NetworkAddresses.canonical(address));
    return new NodeIdentity(
        hostname(),
        status.nodeName() != null,
        ownBoot ? bootId : null,
        NodeAddresses.of(status),
        own);
  }

  /** The node, as an item of an apply result. */
  public static ApplyRef itemOf(ResourceKey machine) {
    return ApplyRef.of("TalosNode", "talos.dev", machine.namespace(), machine.name());
  }

  public static ApplyRef claimItemOf(ResourceKey machine) {
    return ApplyRef.of(Kinds.HOST_CLAIM.name(), "slipway.dev", machine.namespace(), machine.name());
  }

  public ApplyRef item() {
    return itemOf(key);
  }

  public ApplyRef claimItem() {
    return claimItemOf(key);
  }

  public PoolMemberProgress member() {
    return requireNonNullElse(progress.member(), PoolMemberProgress.NONE);
  }

  public @Nullable NodeOperation operation() {
    return progress.operation();
  }

  public @Nullable PlannedOutage outage() {
    return member().outage();
  }

  /** Whether the node has worked, and Slipway has not taken it down. */
  public boolean shouldWork() {
    PlannedOutage outage = outage();
    return progress.worked()
        && operation() == null
        && (outage == null || !outage.before().working());
  }

  public Standing standing() {
    return requireNonNullElse(status.membership(), Standing.NONE);
  }

  public MachineState sawClaim(HostClaimStatus claim) {
    return withStatus(
        status
            .withInfrastructureReady(claim.provisioned())
            .withHostRef(claim.hostRef())
            .withAddresses(claim.addresses()));
  }

  /** The node may be at the addresses of this config, beside those from inspection. */
  public MachineState sawConfig(NodeConfig config) {
    Stream<Address> more =
        config.addresses().stream().map(ip -> new Address(Address.INTERNAL_IP, ip));
    return withStatus(
        status.withAddresses(Stream.concat(status.addresses().stream(), more).distinct().toList()));
  }

  public MachineState sawTalos(TalosNodes.Answered answer) {
    return withStatus(status.withTalosAddress(answer.address()).withTalosVersion(answer.version()))
        .withBootId(answer.bootId())
        .withProgress(progress.withPlatform(answer.platform()));
  }

  public MachineState sawNode(NodeView node) {
    NodeView.Software system = node.system();
    MachineState seen =
        withStatus(
            status
                .withNodeName(node.name())
                .withKubeletVersion(system.kubeletVersion())
                .withExtensions(system.extensions()));
    // Talos annotates a Node only after the kubelet has registered it.
    return node.ready() && system.schematic() != null
        ? seen.withProgress(progress.withSchematic(system.schematic()))
        : seen;
  }

  public MachineState sawTargetPools(List<String> labelled, boolean toBeDrained) {
    Standing last = standing();
    return withStanding(
        toBeDrained && !last.targetPools().isEmpty()
            ? last.drained()
            : last.withTargetPools(labelled));
  }

  /** Records the finished orders. The restart count never goes down. */
  public MachineState withOrdersDone(PoolMembership.Orders orders) {
    return withStanding(
        standing()
            .withDone(
                orders.withRestarts(Math.max(orders.restarts(), standing().done().restarts()))));
  }

  /** Only a pool's member has one. */
  public MachineState withStanding(Standing standing) {
    return status.membership() == null ? this : withStatus(status.withMembership(standing));
  }

  public MachineState withMember(PoolMemberProgress member) {
    return withProgress(progress.withMember(member));
  }

  public MachineState withOutcome(Outcome outcome) {
    return withOutcomes(Stream.concat(outcomes.stream(), Stream.of(outcome)).toList());
  }

  MachineState applied(Outcome.Change change) {
    return withOutcome(Outcome.Applied.of(item(), change, null));
  }

  MachineState withPending(@Nullable Pending pending) {
    return withStatus(status.withPending(pending));
  }

  MachineState withOperation(@Nullable NodeOperation operation) {
    return withProgress(progress.withOperation(operation));
  }

  MachineState withOutage(@Nullable PlannedOutage outage) {
    return withMember(member().withOutage(outage));
  }

  MachineState unavailable() {
    return withStatus(status.withAvailable(false));
  }
}
