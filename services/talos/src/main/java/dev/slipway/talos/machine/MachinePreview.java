package dev.slipway.talos.machine;

import dev.slipway.common.controller.Proposal;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.kube.WorkloadClusters;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.host.HostPolicy;
import dev.slipway.model.kinds.host.HostStatus;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.model.preview.Preview;
import dev.slipway.model.preview.Preview.Impact;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NetworkSteps;
import dev.slipway.talos.decide.PoolMemberProgress;
import dev.slipway.talos.decide.WipeCheck;
import dev.slipway.talos.etcd.ControlPlaneNode;
import dev.slipway.talos.node.LocalVolumes;
import dev.slipway.talos.node.NodeDrain;
import dev.slipway.talos.secrets.BundleStore;
import dev.slipway.talos.secrets.SecretOwner;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClientException;
import jakarta.inject.Singleton;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a request would do to one Machine. It names the paths of a config, and never a value. */
@Singleton
class MachinePreview {
  private final ManagementCluster management;
  private final BundleStore bundles;
  private final WorkloadClusters workloads;

  MachinePreview(ManagementCluster management, BundleStore bundles, WorkloadClusters workloads) {
    this.workloads = workloads;
    this.management = management;
    this.bundles = bundles;
  }

  List<Preview.Change> of(Proposal<MachineSpec, MachineStatus, MachineProgress> proposal) {
    MachineStatus status = proposal.resource().details().orElse(MachineStatus.NONE);
    if (proposal.metadata().deleting()) {
      return proposal.spec().existing() != null
          ? removalOfExisting(proposal, status)
          : withHold(proposal, status, removal(proposal, status));
    }
    ApplyRef node = MachineState.itemOf(proposal.key());
    Snapshot<ClusterSpec, ClusterStatus> cluster =
        proposal.find(Kinds.CLUSTER, proposal.spec().clusterRef()).orElse(null);
    if (proposal.spec().existing() != null && !status.infrastructureReady()) {
      return List.of(takeover(proposal, cluster));
    }
    if (cluster == null && proposal.spec().existing() != null) {
      return List.of(
          change(node, Impact.HELD, "there is no Cluster named " + proposal.spec().clusterRef()));
    }
    if (cluster == null) {
      return List.of(
          change(node, Impact.HELD, "there is no Cluster named " + proposal.spec().clusterRef()),
          imaging(proposal, status));
    }
    NetworkPreview network = new NetworkPreview(proposal, cluster.spec());
    if (network.answer() instanceof NetworkSteps.Denied && status.infrastructureReady()) {
      return network.changes();
    }
    return Stream.concat(
            network.changes().stream(),
            ofNode(proposal, status, cluster, network.answer()).stream())
        .toList();
  }

  private List<Preview.Change> ofNode(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal,
      MachineStatus status,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      NetworkSteps.Answer network) {
    ApplyRef node = MachineState.itemOf(proposal.key());
    if (!(bundles.read(SecretOwner.of(cluster.metadata()))
        instanceof BundleStore.Present present)) {
      return List.of(
          status.infrastructureReady()
              ? change(node, Impact.HELD, "the Cluster's secrets bundle cannot be read")
              : imaging(proposal, status));
    }
    NodePlanner planner =
        new NodePlanner(management, proposal.resource(), cluster, present.stored());
    planner.useNetwork(network);
    try {
      if (!status.infrastructureReady()) {
        Optional<Obstacle> objection = planner.objectionToNewHost();
        if (objection.isEmpty() && status.bootstrapDataSecretRef() == null) {
          objection = planner.objectionToHostname(proposal);
        }
        Preview.Change imaging = imaging(proposal, status);
        return objection
            .map(why -> List.of(change(node, Impact.HELD, why.message()), imaging))
            .orElse(List.of(imaging));
      }
      Optional<Preview.Change> ordered = ordered(proposal, status);
      if (ordered.isPresent()) {
        return withHold(proposal, status, List.of(ordered.get()));
      }
      planner.load(status.bootstrapDataSecretRef());
      return planner.all(status, proposal.progress().orElse(MachineProgress.NONE)).stream()
          .map(decision -> describe(proposal, decision))
          .toList();
    } catch (InvalidConfig e) {
      return List.of(change(node, Impact.FAIL, ErrorMessages.describe(e)));
    }
  }

  /** A request's own Secrets are not stored for a diff, so the node cannot always be asked. */
  private Preview.Change takeover(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal,
      @Nullable Snapshot<ClusterSpec, ClusterStatus> cluster) {
    ApplyRef node = MachineState.itemOf(proposal.key());
    if (cluster == null) {
      return change(node, Impact.HELD, "there is no Cluster named " + proposal.spec().clusterRef());
    }
    Preview.Change unread =
        change(
            node,
            Impact.NOTE,
            "nothing changes on the node. It is compared with its specs once their Secrets are stored, and a difference waits for approval");
    SecretOwner owner = SecretOwner.of(cluster.metadata());
    ClusterSpec.SecretsRef given = cluster.spec().secretsRef();
    boolean initialized = cluster.details().filter(ClusterStatus::initialized).isPresent();
    if (!((given == null || initialized ? bundles.read(owner) : bundles.read(owner, given.name()))
        instanceof BundleStore.Present present)) {
      return unread;
    }
    NodePlanner planner =
        new NodePlanner(management, proposal.resource(), cluster, present.stored());
    if (!(new ExistingNode(proposal.resource(), present.stored().bundle(), planner).examine(null)
        instanceof ExistingNode.Waits waits)) {
      return change(node, Impact.NOTE, "nothing changes on the node, which is as its specs ask");
    }
    Obstacle why = TalosStatus.obstacleOf(waits.report());
    if (why.is(MachineReason.CONFIG_INVALID) && planner.lacksSecret()) {
      return unread;
    }
    boolean passes = waits.report().held() != null || why.is(MachineReason.NODE_UNREACHABLE);
    return change(
        node,
        passes ? Impact.HELD : Impact.FAIL,
        why.message() + ". Until that is settled, nothing changes on the node");
  }

  private List<Preview.Change> removalOfExisting(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, MachineStatus status) {
    ApplyRef node = MachineState.itemOf(proposal.key());
    if (!status.infrastructureReady()) {
      return List.of(change(node, Impact.NOTE, "it was never taken over, and is left as it is"));
    }
    List<Preview.Change> changes = new ArrayList<>();
    changes.add(
        change(node, Impact.HELD, "an existing node is removed only after slipway approve"));
    changes.addAll(removal(proposal, status));
    changes.add(change(node, Impact.WIPE, "Talos wipes the system disk and powers off"));
    return withHold(proposal, status, changes);
  }

  /** Puts the reason ahead of a wipe that would wait for approval. */
  private List<Preview.Change> withHold(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal,
      MachineStatus status,
      List<Preview.Change> wipe) {
    String node = status.nodeName();
    String cluster = proposal.spec().clusterRef();
    if (node == null
        || proposal
            .find(Kinds.CLUSTER, cluster)
            .filter(found -> !found.metadata().deleting())
            .isEmpty()
        || !(workloads.access(proposal, cluster) instanceof ClusterAccess.Granted granted)) {
      return wipe;
    }
    Optional<String> held;
    try {
      List<Node> nodes = granted.client().nodes().list().getItems();
      held =
          WipeCheck.decide(node, false, LocalVolumes.read(granted.client(), node, nodes))
              .map(obstacle -> obstacle.plan().summary() + ", and waits for approval");
    } catch (KubernetesClientException e) {
      held =
          Optional.of("The wipe waits until the Kubernetes API says what Node " + node + " holds");
    }
    return Stream.concat(
            held.map(why -> change(MachineState.itemOf(proposal.key()), Impact.HELD, why)).stream(),
            wipe.stream())
        .toList();
  }

  /** A new image that a member still has coming. */
  private static Optional<Preview.Change> ordered(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, MachineStatus status) {
    PoolMembership membership = proposal.spec().membership();
    PoolMemberProgress progress = proposal.progress().map(MachineProgress::member).orElse(null);
    return membership != null && progress != null && membership.wantsReimage(progress.reimages())
        ? Optional.of(imaging(proposal, status))
        : Optional.empty();
  }

  private static Preview.Change describe(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal,
      ChangePlanner.Decision decision) {
    ApplyRef node = MachineState.itemOf(proposal.key());
    if (decision instanceof ChangePlanner.Refuse refuse) {
      return change(
          node, Impact.FAIL, refuse.obstacle().message() + ". " + refuse.obstacle().advice());
    }
    ChangePlanner.Change step = (ChangePlanner.Change) decision;
    Impact impact =
        step.step() != Step.CONFIG
            ? Impact.UPGRADE
            : step.reboots() ? Impact.REBOOT : Impact.UPDATE;
    return change(
        node,
        impact,
        step.summary()
            + (step.reboots() ? "; it drains and reboots" + quorumNote(proposal) : "; no reboot"));
  }

  private static String quorumNote(Proposal<MachineSpec, MachineStatus, MachineProgress> proposal) {
    int controlPlanes =
        proposal.spec().role() == MachineSpec.Role.CONTROLPLANE
            ? ControlPlaneNode.allOf(proposal, proposal.spec().clusterRef()).size()
            : 0;
    return switch (controlPlanes) {
      case 1 -> ", and as it is the only control plane, the Kubernetes API is down meanwhile";
      case 2 -> ", but only once there is a third control plane";
      default -> "";
    };
  }

  private static List<Preview.Change> removal(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, MachineStatus status) {
    List<Preview.Change> changes = new ArrayList<>();
    if (status.nodeName() != null) {
      changes.add(
          change(
              NodeDrain.item(status.nodeName()),
              Impact.DELETE,
              "its Pods go, with their emptyDir data"));
    }
    if (status.bootstrapReady() && proposal.spec().role() == MachineSpec.Role.CONTROLPLANE) {
      changes.add(
          change(
              MachineState.itemOf(proposal.key()),
              Impact.DELETE,
              "it leaves etcd first, if etcd can spare it"));
    }
    if (status.hostRef() != null) {
      changes.add(
          wipe(proposal, status.hostRef(), "Talos wipes the system disk if the node answers; "));
    }
    return changes;
  }

  private static Preview.Change imaging(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, MachineStatus status) {
    ObjectRef host =
        status.hostRef() != null ? status.hostRef() : proposal.spec().bareMetalHostRef();
    return host != null
        ? wipe(proposal, host, "the host is imaged; ")
        : change(
            MachineState.claimItemOf(proposal.key()),
            Impact.WIPE,
            "a host that fits the selector is imaged; "
                + keptDisks(proposal).orElse(usualErasure()));
  }

  private static Preview.Change wipe(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal, ObjectRef host, String lead) {
    String erasure =
        proposal
            .find(Kinds.HOST, host.name())
            .filter(found -> found.key().namespace().equals(host.namespace()))
            .flatMap(Snapshot::details)
            .map(HostStatus::erasure)
            .orElse(usualErasure());
    return change(
        ApplyRef.of("BareMetalHost", "metal3.io", host.namespace(), host.name()),
        Impact.WIPE,
        lead + keptDisks(proposal).orElse(erasure));
  }

  private static Optional<String> keptDisks(
      Proposal<MachineSpec, MachineStatus, MachineProgress> proposal) {
    return Optional.ofNullable(proposal.spec().membership())
        .map(PoolMembership::care)
        .filter(HostPolicy::keepsDisks)
        .map(
            care -> proposal.metadata().deleting() ? care.erasure() : "Metal3 erases no data disk");
  }

  private static String usualErasure() {
    return "unless its cleaning is disabled, Metal3 erases the partition table of every disk, data disks too";
  }

  private static Preview.Change change(ApplyRef item, Impact impact, String detail) {
    return new Preview.Change(item, impact, detail, null);
  }
}
