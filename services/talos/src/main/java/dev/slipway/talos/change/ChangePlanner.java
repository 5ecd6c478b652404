package dev.slipway.talos.change;

import static dev.slipway.talos.change.Schematics.PLAIN_INSTALLER;
import static java.util.Objects.requireNonNullElse;

import dev.slipway.model.Obstacle;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.config.ConfigPaths;
import dev.slipway.talos.status.MachineReason;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import org.jspecify.annotations.Nullable;

/** Decides the next change that brings a running node nearer to its spec. */
public final class ChangePlanner {
  /**
   * A node as it is.
   *
   * @param config the last that it took; null if the record of that is lost
   * @param installer what Slipway last upgraded it with
   * @param joined it has a Node in the cluster
   * @param extended its Talos has system extensions or is otherwise built to order
   * @param schematic what its Node reports; null until that has been Ready
   * @param platform where its Talos looks for a config, a hostname and network data
   */
  @RecordBuilder
  public record Node(
      @Nullable NodeConfig config,
      @Nullable String talosVersion,
      @Nullable String kubeletVersion,
      @Nullable String installer,
      boolean joined,
      boolean extended,
      @Nullable String schematic,
      String platform)
      implements ChangePlannerNodeBuilder.With {
    boolean rebootsFor(List<String> paths) {
      return ConfigPaths.needReboot(paths, talosVersion);
    }

    /** As it will be after a step that works. */
    public Node after(Change change) {
      return change instanceof Upgrade upgrade
          ? withTalosVersion(upgrade.version()).withInstaller(upgrade.installer())
          : withConfig(((Configure) change).config());
    }
  }

  /** What is asked of it, and the oldest Kubernetes versions in its cluster. */
  public record Goal(
      ClusterSpec cluster,
      FixedSettings fixedSettings,
      NodeConfig config,
      @Nullable String oldestControlPlane,
      @Nullable String oldestKubelet) {
    private Optional<Obstacle> controlPlaneSkew(ReleaseVersion wanted) {
      return VersionSkew.ofControlPlane(wanted, oldestControlPlane)
          .or(() -> VersionSkew.ofOldestKubelet(wanted, oldestKubelet));
    }
  }

  public sealed interface Decision {}

  public record UpToDate() implements Decision {}

  public record Refuse(Obstacle obstacle) implements Decision {}

  /** A step that can be taken. */
  public sealed interface Change extends Decision {
    Step step();

    boolean reboots();

    /** Identifies the change, so that a failed one is not retried without a sync. */
    String id();

    String summary();
  }

  public record Upgrade(String installer, String version) implements Change {
    @Override
    public Step step() {
      return Step.TALOS;
    }

    @Override
    public boolean reboots() {
      return true;
    }

    @Override
    public String id() {
      return installer;
    }

    @Override
    public String summary() {
      return "upgrade to Talos " + version + " with " + installer;
    }
  }

  public record Configure(Step step, NodeConfig config, List<String> paths, boolean reboots)
      implements Change {
    @Override
    public String id() {
      return config.digest();
    }

    @Override
    public String summary() {
      return switch (step) {
        case CONTROL_PLANE ->
            "upgrade the control plane to Kubernetes "
                + config.versionAt(NodeConfig.API_SERVER).orElseThrow()
                + " ("
                + ConfigPaths.describe(paths)
                + ")";
        case KUBELET ->
            "upgrade the kubelet to " + config.versionAt(NodeConfig.KUBELET).orElseThrow();
        default ->
            paths.isEmpty()
                ? "send its whole config again"
                : "change " + ConfigPaths.describe(paths);
      };
    }
  }

  private ChangePlanner() {}

  public static Decision decide(Node node, Goal goal) {
    Optional<Obstacle> objection = goal.fixedSettings().objection(goal.cluster());
    if (objection.isPresent()) {
      return new Refuse(objection.get());
    }
    NodeConfig running = node.config();
    if (running == null) {
      return afterLostRecord(node, goal);
    }
    List<String> paths = running.pathsChangedIn(goal.config());
    if (running.controlPlane() != goal.config().controlPlane()) {
      return new Refuse(
          MachineReason.ROLE_MISMATCH.because("The Machine has adopted a node of the other role"));
    }
    if (!node.joined()) {
      // The change may be what it needs to join, and Talos cannot upgrade before it has.
      return paths.isEmpty()
          ? new UpToDate()
          : new Configure(Step.CONFIG, goal.config(), paths, node.rebootsFor(paths));
    }
    Optional<Upgrade> upgrade = upgrade(node, running, goal);
    objection =
        fixedPaths(paths)
            .or(() -> installerSwap(node, running, goal, upgrade.isPresent()))
            .or(() -> upgrade.flatMap(talos -> platformSwap(node, talos)))
            .or(
                () ->
                    upgrade.flatMap(
                        talos -> VersionSkew.ofTalos(node.talosVersion(), talos.version())))
            .or(
                () ->
                    changed(running, goal, NodeConfig.API_SERVER).flatMap(goal::controlPlaneSkew));
    if (objection.isPresent()) {
      return new Refuse(objection.get());
    }
    // Talos goes first, unless its new release would not run the Kubernetes that is there.
    if (upgrade.isPresent() && (paths.isEmpty() || runs(upgrade.get().version(), running))) {
      return upgrade.get();
    }
    return paths.isEmpty() ? new UpToDate() : configure(node, running, goal, paths);
  }

  /**
   * Release 0.1.0 wrote the plain installer into a config whatever the image's schematic. Such a
   * node is left as it is until the Cluster's schematic or Talos version changes.
   *
   * @param firstInstaller the Cluster's when it was first noted for this node
   */
  public static NodeConfig keepingPlainInstaller(
      NodeConfig wanted,
      @Nullable NodeConfig running,
      ClusterSpec cluster,
      @Nullable String firstInstaller) {
    String installer = cluster.installer();
    String plain = PLAIN_INSTALLER + ":" + ImageName.of(installer).tag();
    return running != null
            && cluster.installerImage() == null
            && cluster.talosImage().schematic().isPresent()
            && (firstInstaller == null
                || ImageName.of(firstInstaller)
                    .repository()
                    .equals(ImageName.of(installer).repository()))
            && running.text(NodeConfig.INSTALLER).equals(plain)
            && wanted.text(NodeConfig.INSTALLER).equals(installer)
        ? wanted.withText(NodeConfig.INSTALLER, plain)
        : wanted;
  }

  /** Every decision on the way, if each step works. A refusal ends the list. */
  public static List<Decision> all(Node node, Goal goal) {
    List<Decision> decisions = new ArrayList<>();
    Decision next = decide(node, goal);
    for (Node state = node; next instanceof Change change; next = decide(state, goal)) {
      decisions.add(change);
      state = state.after(change);
    }
    if (next instanceof Refuse) {
      decisions.add(next);
    }
    return decisions;
  }

  /** A new kubelet is a step of its own, since every control plane must be ahead of it. */
  private static Configure configure(Node node, NodeConfig running, Goal goal, List<String> paths) {
    boolean newKubelet =
        changed(running, goal, NodeConfig.KUBELET).isPresent()
            && !running.text(NodeConfig.KUBELET).isEmpty();
    if (newKubelet && paths.size() == 1) {
      return new Configure(Step.KUBELET, goal.config(), paths, false);
    }
    NodeConfig next =
        newKubelet
            ? goal.config().withText(NodeConfig.KUBELET, running.text(NodeConfig.KUBELET))
            : goal.config();
    List<String> now = running.pathsChangedIn(next);
    // Talos cannot try a config that needs a reboot, so new network settings are tried without that
    // part.
    if (ConfigPaths.touchNetwork(now) && node.rebootsFor(now)) {
      next =
          next.withValuesOf(
              running, now.stream().filter(path -> node.rebootsFor(List.of(path))).toList());
      now = running.pathsChangedIn(next);
    }
    return new Configure(
        changed(running, goal, NodeConfig.API_SERVER).isPresent()
            ? Step.CONTROL_PLANE
            : Step.CONFIG,
        next,
        now,
        node.rebootsFor(now));
  }

  private static Optional<Upgrade> upgrade(Node node, NodeConfig running, Goal goal) {
    String version = node.talosVersion();
    if (version == null) {
      return Optional.empty();
    }
    String wanted = goal.cluster().talosVersion();
    boolean rightVersion = ReleaseVersion.satisfies(version, wanted);
    String installer =
        forNode(
            node,
            goal,
            installer(
                goal.config(),
                goal.cluster(),
                rightVersion ? version : ReleaseVersion.of(wanted).orElseThrow().toString()));
    String last =
        forNode(
            node,
            goal,
            requireNonNullElse(node.installer(), installer(running, goal.cluster(), version)));
    // A node that booted a disk image never ran the config's installer. It keeps the image's
    // extensions, unless the installer names another schematic.
    boolean otherBuild =
        node.installer() == null
            && node.schematic() != null
            && Schematics.installedBy(installer)
                .filter(asked -> !asked.equals(Schematics.PLAIN) && !asked.equals(node.schematic()))
                .isPresent();
    return rightVersion
            && !otherBuild
            && ImageName.of(installer).repository().equals(ImageName.of(last).repository())
        ? Optional.empty()
        : Optional.of(new Upgrade(installer, rightVersion ? version : wanted));
  }

  /**
   * A default installer gives way to the one for the node's own platform. It has the schematic of
   * the Cluster's image, or else the node's. The config goes on naming the default, which only an
   * ISO runs.
   */
  private static String forNode(Node node, Goal goal, String installer) {
    ImageName name = ImageName.of(installer);
    if (goal.cluster().installerImage() != null || name.pinned()) {
      return installer;
    }
    if (isPlain(name)) {
      return Schematics.installerFor(node.platform(), schematicOf(node, goal), name.tag())
          + ":"
          + name.tag();
    }
    return name.repository().equals(ImageName.of(goal.cluster().installer()).repository())
        ? installer.replaceFirst(
            "/[a-z]+-installer", Matcher.quoteReplacement("/" + node.platform() + "-installer"))
        : installer;
  }

  /** Whether it is the default installer of an image that names no schematic. */
  private static boolean isPlain(ImageName installer) {
    return installer
            .repository()
            .equals(Schematics.installerFor(Schematics.METAL, Schematics.PLAIN, installer.tag()))
        || installer.repository().equals(PLAIN_INSTALLER);
  }

  /** Until its Node has told, a node is taken to run the Cluster's image. */
  private static String schematicOf(Node node, Goal goal) {
    return requireNonNullElse(
        node.schematic(), goal.cluster().talosImage().schematic().orElse(Schematics.PLAIN));
  }

  private static Optional<Obstacle> platformSwap(Node node, Upgrade upgrade) {
    return Schematics.platformOf(upgrade.installer())
        .filter(platform -> !platform.equals(node.platform()))
        .map(
            platform ->
                MachineReason.INSTALLER_NOT_SUITABLE.because(
                    "%s is built for the platform %s, and the node runs on %s, from which it may have its name and network"
                        .formatted(upgrade.installer(), platform, node.platform()),
                    Schematics.installerFor(
                        node.platform(),
                        Schematics.installedBy(upgrade.installer()).orElse(Schematics.PLAIN),
                        upgrade.version())));
  }

  /** The config's own installer. A tag that only names another release is replaced. */
  private static String installer(NodeConfig config, ClusterSpec cluster, String version) {
    String given =
        config.text(NodeConfig.INSTALLER).isEmpty()
            ? cluster.installer()
            : config.text(NodeConfig.INSTALLER);
    ImageName name = ImageName.of(given);
    Optional<ReleaseVersion> tagged =
        ReleaseVersion.of(name.tag()).filter(found -> found.toString().equals(name.tag()));
    boolean newerPatch =
        tagged
            .filter(
                found ->
                    ReleaseVersion.satisfies(name.tag(), cluster.talosVersion())
                        && found.compareTo(ReleaseVersion.of(version).orElse(found)) > 0)
            .isPresent();
    return (name.pinned() || newerPatch || (tagged.isEmpty() && !name.tag().isEmpty()))
        ? given
        : name.repository() + ":" + version;
  }

  private static Optional<Obstacle> installerSwap(
      Node node, NodeConfig running, Goal goal, boolean upgrading) {
    String version = goal.cluster().talosVersion();
    String own = schematicOf(node, goal);
    String last = installer(running, goal.cluster(), "v1.0.0");
    // The default installer keeps the node's schematic, and nothing else of a custom build.
    boolean kept =
        Schematics.installedBy(last)
            .filter(
                id ->
                    id.equals(Schematics.PLAIN)
                        || (id.equals(own) && last.startsWith(Schematics.FACTORY)))
            .isPresent();
    boolean custom = !kept || (node.extended() && own.equals(Schematics.PLAIN));
    return upgrading
            && custom
            && isPlain(ImageName.of(installer(goal.config(), goal.cluster(), version)))
            && goal.cluster().installerImage() == null
        ? Optional.of(
            MachineReason.INSTALLER_REQUIRED.because(
                "The node runs a custom Talos, and the plain installer would take its extensions away",
                Schematics.installerFor(node.platform(), Schematics.PLAIN, version)))
        : Optional.empty();
  }

  private static Optional<Obstacle> fixedPaths(List<String> paths) {
    return Optional.of(ConfigPaths.fixedAmong(paths))
        .filter(fixed -> !fixed.isEmpty())
        .map(
            fixed ->
                MachineReason.CHANGE_NOT_SUPPORTED.because(
                    "A node that has joined cannot take a change of "
                        + ConfigPaths.describe(fixed)));
  }

  /**
   * The node's last config is unknown, so the whole config is sent, unless that would upgrade its
   * kubelet.
   */
  private static Decision afterLostRecord(Node node, Goal goal) {
    Optional<ReleaseVersion> kubelet = ReleaseVersion.of(node.kubeletVersion());
    return kubelet.isEmpty() || kubelet.equals(goal.config().versionAt(NodeConfig.KUBELET))
        ? new Configure(Step.CONFIG, goal.config(), List.of(), false)
        : new Refuse(
            MachineReason.CONFIG_RECORD_LOST.because(
                "The Secret with the node's present config is gone", kubelet.get()));
  }

  private static Optional<ReleaseVersion> changed(NodeConfig running, Goal goal, String imagePath) {
    return goal.config()
        .versionAt(imagePath)
        .filter(wanted -> !running.versionAt(imagePath).equals(Optional.of(wanted)));
  }

  private static boolean runs(String talos, NodeConfig config) {
    return config
        .versionAt(NodeConfig.KUBELET)
        .flatMap(kubelet -> TalosRelease.of(talos).map(release -> release.runs(kubelet.toString())))
        .orElse(true);
  }
}
