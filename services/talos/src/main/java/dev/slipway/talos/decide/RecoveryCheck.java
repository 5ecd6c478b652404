package dev.slipway.talos.decide;

import dev.slipway.model.kinds.cluster.MachineStatus.Step;
import dev.slipway.model.kinds.cluster.ReleaseVersion;
import dev.slipway.talos.change.ChangePlanner;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.change.Schematics;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import java.util.List;
import java.util.Optional;

/**
 * Whether a node is back from a change: all that worked before works again, at the new versions.
 */
public final class RecoveryCheck {
  /** A static Pod of a control plane, and its section of the config. */
  private record Program(String name, String section) {}

  private static final List<Program> PROGRAMS =
      List.of(
          new Program("kube-apiserver", "apiServer"),
          new Program("kube-controller-manager", "controllerManager"),
          new Program("kube-scheduler", "scheduler"));

  private RecoveryCheck() {}

  /** The static Pods that a control plane must have back. */
  public static List<String> programs() {
    return PROGRAMS.stream().map(Program::name).toList();
  }

  /** What is still missing, as a clause; empty once nothing is. */
  static Optional<String> lacking(
      NodeObservation seen, NodeOperation operation, TalosNodes.Answered answer) {
    if (operation.before().etcdHealthy() && !answer.etcdHealthy()) {
      return Optional.of("its etcd is not healthy");
    }
    boolean newKubernetes =
        operation.step() == Step.CONTROL_PLANE || operation.step() == Step.KUBELET;
    if (!operation.before().ready() && !operation.before().schedulable() && !newKubernetes) {
      return Optional.empty();
    }
    if (operation.before().ready() && !answer.kubeletHealthy()) {
      return Optional.of("its kubelet is not healthy");
    }
    NodeView view = seen.inspected().node();
    if (view == null) {
      return Optional.of("its Node cannot be read");
    }

    // A Node goes on saying Ready for a while after its host went down.
    if (operation.before().ready()
        && (!view.ready() || !answer.bootId().equals(view.system().bootId()))) {
      return Optional.of("its Node is not Ready");
    }
    Optional<NodeConfig> config = Optional.ofNullable(seen.plan().running());
    Optional<ReleaseVersion> kubelet =
        config.flatMap(wanted -> wanted.versionAt(NodeConfig.KUBELET));
    if (operation.step() == Step.KUBELET
        && !kubelet.equals(ReleaseVersion.of(view.system().kubeletVersion()))) {
      return Optional.of("its kubelet still reports " + view.system().kubeletVersion());
    }

    return config
        .filter(wanted -> seen.controlPlane())
        .flatMap(
            wanted ->
                PROGRAMS.stream()
                    .filter(program -> !runs(seen.inspected(), program, wanted))
                    .findFirst())
        .map(program -> program.name() + " is not ready with the image of its config");
  }

  /** How the Node contradicts an upgrade with this installer, as a clause, if it does. */
  static Optional<String> otherBuild(String installer, Optional<NodeView> node) {
    Optional<String> reported = node.map(view -> view.system().schematic());
    if (Schematics.installedBy(installer)
        .filter(wanted -> !reported.equals(Optional.of(wanted)))
        .isEmpty()) {
      return Optional.empty();
    }
    return reported
        .map(found -> found.equals(Schematics.PLAIN) ? "a plain Talos" : "the schematic " + found)
        .map(build -> "its Node reports " + build)
        .or(() -> Optional.of("its Node cannot be read"));
  }

  /**
   * Whether a new spec's next step may cure a node that is not back, and so need not wait for it.
   * An upgrade or a new kubelet can cure only a step of its own kind.
   */
  static boolean mayRepair(ChangePlanner.Decision next, Step stuck) {
    return next instanceof ChangePlanner.Change change
        && (change.step() == stuck
            || (change.step() != Step.TALOS && change.step() != Step.KUBELET));
  }

  private static boolean runs(NodeInspection found, Program program, NodeConfig config) {
    if (config.isSet("/machine/controlPlane/" + program.section() + "/disabled")) {
      return true;
    }
    String image = config.text("/cluster/" + program.section() + "/image");
    String ready = found.controlPlanePods().get(program.name());
    return ready != null && (image.isEmpty() || ready.equals(image));
  }
}
