package dev.slipway.talos.machine;

import static java.util.Objects.requireNonNullElse;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResourceReader;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.Snapshot;
import dev.slipway.model.ErrorMessages;
import dev.slipway.model.NetworkAddresses;
import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.ClusterStatus;
import dev.slipway.model.kinds.cluster.InstallerImages;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.MachineStatus;
import dev.slipway.model.kinds.cluster.PoolMembership;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.kinds.network.NetworkRequest;
import dev.slipway.model.kinds.network.NodeNetwork;
import dev.slipway.model.kinds.refs.ObjectRef;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.FixedSettings;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Schematics;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.config.InvalidConfig;
import dev.slipway.talos.config.MachineConfig;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.decide.MachineProgress;
import dev.slipway.talos.decide.MachineState;
import dev.slipway.talos.decide.NetworkSteps;
import dev.slipway.talos.decide.NodeOperation;
import dev.slipway.talos.decide.NodePlan;
import dev.slipway.talos.secrets.ManagedSecrets;
import dev.slipway.talos.secrets.StoredBundle;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.TalosStatus;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers what {@link ChangePlanner} decides on, for a run or a preview. It writes nothing. */
final class NodePlanner {
  /** The last decision, kept because a run decides many times and comparing configs is slow. */
  private record Step(ChangePlanner.Node node, boolean named, ChangePlanner.Decision next) {}

  private final ManagementCluster management;
  private final Snapshot<MachineSpec, MachineStatus> machine;
  private final Snapshot<ClusterSpec, ClusterStatus> cluster;
  private final FixedSettings fixedSettings;
  private final MachineConfigs configs;
  private @Nullable NodeConfig running;
  private @Nullable MachineConfig rendered;
  private @Nullable Step lastStep;
  private NetworkSteps.Answer network = NetworkSteps.NO_NETWORK;
  private boolean lacksSecret;

  NodePlanner(
      ManagementCluster management,
      Snapshot<MachineSpec, MachineStatus> machine,
      Snapshot<ClusterSpec, ClusterStatus> cluster,
      StoredBundle stored) {
    this.management = management;
    this.machine = machine;
    this.cluster = cluster;
    this.fixedSettings = stored.fixedSettings(cluster);
    this.configs =
        new MachineConfigs(
            cluster.name(),
            machine.spec().follows(cluster.spec()),
            stored.bundle(),
            fixedSettings.shape());
  }

  MachineConfigs configs() {
    return configs;
  }

  NetworkRequest networkQuestion() {
    return machine.spec().networkRequestIn(cluster.spec());
  }

  /** Call it before anything is rendered. */
  void useNetwork(NetworkSteps.Answer answer) {
    network = answer;
  }

  NetworkSteps.Answer network() {
    return network;
  }

  Optional<NodeNetwork> assignedNetwork() {
    return Optional.ofNullable(
        network instanceof NetworkSteps.Assigned assigned ? assigned.network() : null);
  }

  private Optional<Obstacle> objectionToNetwork() {
    if (network instanceof NetworkSteps.Awaited) {
      return Optional.of(
          MachineReason.WAITING_FOR_CLAIM.because(
              "Waiting for the inventory service to assign its network"));
    }
    return network instanceof NetworkSteps.Denied denied
        ? Optional.of(denied.obstacle())
        : Optional.empty();
  }

  /** What the Machine reports while its network is awaited. */
  Optional<Report> awaitingNetwork() {
    return objectionToNetwork()
        .filter(unused -> network instanceof NetworkSteps.Awaited)
        .map(why -> TalosStatus.outOfDate(Report.waiting(TalosStatus.UPDATING, why)));
  }

  /** The config that the specs ask for. It throws {@link InvalidConfig}. */
  MachineConfig wanted() {
    if (rendered == null) {
      rendered = render(machine.spec(), assignedNetwork().orElse(null));
    }
    return rendered;
  }

  /**
   * What a new node is given. DHCP outranks the hostname on Metal3's config drive, and only the
   * config outranks DHCP. A config that is given whole stays as it was written.
   */
  NodeConfig firstConfig() {
    NodeConfig config = new NodeConfig(wanted().yaml());
    return config.hostname().isPresent() || configs.isGivenWhole(machine.spec())
        ? config
        : config.withHostname(machine.name());
  }

  private MachineConfig render(MachineSpec spec, @Nullable NodeNetwork assigned) {
    return configs.render(
        spec,
        assigned,
        from -> {
          Optional<String> value = management.secretValue(machine.key().namespace(), from);
          lacksSecret |= value.isEmpty();
          return value;
        });
  }

  /** Whether a config could not be made because a Secret that it names is not there. */
  boolean lacksSecret() {
    return lacksSecret;
  }

  /** Why the hostname of the {@link #wanted} config cannot be this Machine's, if so. */
  Optional<Obstacle> objectionToHostname(ResourceReader resources) {
    return new HostnameCheck(
            spec -> render(spec, null),
            List.of(cluster.spec().controlPlaneConfig(), cluster.spec().workerConfig()),
            cluster.spec().strategicPatches())
        .objection(
            machine,
            new NodeConfig(wanted().yaml()),
            resources.inCluster(Kinds.MACHINE, cluster.name()));
  }

  Optional<Obstacle> objectionToNewHost() {
    return fixedSettings.objectionToNewHost(
        configs.cluster(),
        wanted(),
        cluster.details().map(ClusterStatus::kubernetesVersion).orElse(null));
  }

  /**
   * Why the node must not take these settings, if another Machine's node has one of their
   * addresses.
   */
  static Optional<Obstacle> objectionToAddresses(NodeConfig config, Set<String> taken) {
    return config.addresses().stream()
        .map(NetworkAddresses::canonical)
        .filter(taken::contains)
        .findFirst()
        .map(
            address ->
                MachineReason.ADDRESS_TAKEN.because(
                    "Its config has the address " + address + ", which is another Machine's"));
  }

  /** Reads the config that the node last took. */
  void load(@Nullable ObjectRef secret) {
    running =
        Optional.ofNullable(secret)
            .flatMap(found -> ManagedSecrets.machineConfig(management, found))
            .map(NodeConfig::new)
            .orElse(null);
  }

  Optional<NodeConfig> running() {
    return Optional.ofNullable(running);
  }

  void recordApplied(NodeConfig config) {
    running = config;
  }

  NodePlan plan(MachineState state, ResourceReader resources) {
    MachineStatus status = state.status();
    NodeOperation operation = state.operation();
    PoolMembership membership = machine.spec().membership();
    ChangePlanner.Decision next = next(status, state.progress());

    return new NodePlan(
        next,
        running,
        operation != null
            && operation.step() == MachineStatus.Step.TALOS
            && next(status, state.progress().withInstaller(operation.change()))
                instanceof ChangePlanner.Upgrade,
        mayNeedUpgradeOnceJoined(status),
        next instanceof ChangePlanner.Configure change
            ? identityConflict(change, state, resources).orElse(null)
            : null,
        membership != null && membership.wantsReimage(state.member().reimages())
            ? objectionToNewImage().orElse(null)
            : null);
  }

  private Optional<Obstacle> identityConflict(
      ChangePlanner.Configure change, MachineState state, ResourceReader resources) {
    // A node can be renamed until it has joined.
    boolean renames = running == null || !running.hostname().equals(change.config().hostname());
    Optional<Obstacle> taken = renames ? objectionToHostname(resources) : Optional.empty();
    return taken.isEmpty() && ConfigPaths.touchNetwork(change.paths())
        ? objectionToAddresses(change.config(), state.othersAddresses())
            .or(() -> objectionToMove(change, state.status()))
        : taken;
  }

  private Optional<Obstacle> objectionToMove(ChangePlanner.Configure change, MachineStatus status) {
    return running()
        .filter(unused -> status.bootstrapReady())
        .flatMap(now -> NetworkSteps.objectionToMove(now, change.config()));
  }

  private ChangePlanner.Decision next(MachineStatus status, MachineProgress progress) {
    // A config without the network would take the node off it.
    Optional<Obstacle> objection = objectionToNetwork();
    if (objection.isPresent()) {
      return new ChangePlanner.Refuse(objection.get());
    }
    ChangePlanner.Node node = node(status, progress);
    boolean named = isNamedInConfig(status);
    try {
      if (lastStep == null || !lastStep.node().equals(node) || lastStep.named() != named) {
        lastStep = new Step(node, named, ChangePlanner.decide(node, goal(named, progress)));
      }
      return lastStep.next();
    } catch (InvalidConfig e) {
      return new ChangePlanner.Refuse(invalid(e));
    }
  }

  private Optional<Obstacle> objectionToNewImage() {
    try {
      return objectionToNetwork().or(this::objectionToNewHost);
    } catch (InvalidConfig e) {
      return Optional.of(invalid(e));
    }
  }

  /** Talos cannot upgrade before it has joined, so until then a node only seems up to date. */
  private boolean mayNeedUpgradeOnceJoined(MachineStatus status) {
    ClusterSpec spec = configs.cluster();
    return status.nodeName() == null
        && (spec.installerImage() != null
            || Optional.ofNullable(status.talosVersion())
                .or(() -> FixedSettings.imagedVersion(spec))
                .filter(version -> ReleaseVersion.satisfies(version, spec.talosVersion()))
                .isEmpty());
  }

  private static Obstacle invalid(InvalidConfig fault) {
    return MachineReason.CONFIG_INVALID
        .because(ErrorMessages.describe(fault))
        .withAdvice("Mend it. No node is touched until then.");
  }

  /** It throws {@link InvalidConfig}. */
  List<ChangePlanner.Decision> all(MachineStatus status, MachineProgress progress) {
    List<ChangePlanner.Decision> all =
        ChangePlanner.all(node(status, progress), goal(isNamedInConfig(status), progress));
    return all.stream()
        .flatMap(
            step ->
                step instanceof ChangePlanner.Configure change
                    ? objectionToMove(change, status).stream()
                    : Stream.empty())
        .findFirst()
        .map(why -> List.<ChangePlanner.Decision>of(new ChangePlanner.Refuse(why)))
        .orElse(all);
  }

  private ChangePlanner.Node node(MachineStatus status, MachineProgress progress) {
    return new ChangePlanner.Node(
        running,
        status.talosVersion(),
        status.kubeletVersion(),
        lastInstaller(progress),
        status.bootstrapReady() && status.nodeName() != null,
        status.extensions(),
        progress.schematic(),
        requireNonNullElse(progress.platform(), imagedPlatform()));
  }

  /**
   * An existing node's config may name another schematic than it runs, which is no cause to act.
   */
  private @Nullable String lastInstaller(MachineProgress progress) {
    if (progress.installer() != null || machine.spec().existing() == null || running == null) {
      return progress.installer();
    }
    String named = running.text(NodeConfig.INSTALLER);
    return named.isEmpty() ? configs.cluster().installer() : named;
  }

  /** The fallback for a node that has not reported its platform. */
  private String imagedPlatform() {
    return configs.cluster().talosImage().format() == Image.Format.LIVE_ISO
        ? Schematics.METAL
        : "openstack";
  }

  /** A node that runs without its name in its config may have another, and must not be renamed. */
  private boolean isNamedInConfig(MachineStatus status) {
    return running != null
        ? running.hostname().equals(Optional.of(machine.name()))
        : MachineState.hostnameOf(machine.name()).equals(status.nodeName());
  }

  private ChangePlanner.Goal goal(boolean named, MachineProgress progress) {
    return new ChangePlanner.Goal(
        configs.cluster(),
        fixedSettings,
        ChangePlanner.keepingPlainInstaller(
            withOwnInstallerTag(named ? firstConfig() : new NodeConfig(wanted().yaml())),
            running,
            configs.cluster(),
            progress.firstInstaller()),
        cluster.details().map(ClusterStatus::kubernetesVersion).orElse(null),
        cluster.details().map(ClusterStatus::kubeletVersion).orElse(null));
  }

  /** talosctl's upgrades leave the tag in a config behind, and an existing node never runs it. */
  private NodeConfig withOwnInstallerTag(NodeConfig wanted) {
    return machine.spec().existing() != null
            && running != null
            && InstallerImages.differOnlyInRelease(
                running.text(NodeConfig.INSTALLER), wanted.text(NodeConfig.INSTALLER))
        ? wanted.withText(NodeConfig.INSTALLER, running.text(NodeConfig.INSTALLER))
        : wanted;
  }
}
