package dev.slipway.talos.decide;

import dev.slipway.model.Obstacle;
import dev.slipway.talos.etcd.EtcdAssessment;
import dev.slipway.talos.etcd.QuorumCheck;
import dev.slipway.talos.node.NodeView;
import dev.slipway.talos.node.TalosNodes;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the node and its cluster say when they are asked. A watch's cache may date from before the
 * last action, so nothing is done to a node on that alone.
 *
 * @param talos null if it does not answer
 * @param etcd null unless it is a control plane that may be a member
 * @param kubernetesAnswers whether the rest is known
 * @param node null if it has none
 * @param controlPlanePods by program, the image of each of its static Pods that is ready
 * @param data the volumes and replicas that are on its disks
 */
@RecordBuilder
public record NodeInspection(
    Scope scope,
    TalosNodes.@Nullable Answered talos,
    @Nullable EtcdAssessment etcd,
    boolean kubernetesAnswers,
    @Nullable NodeView node,
    boolean cordoned,
    Map<String, String> controlPlanePods,
    List<String> data)
    implements NodeInspectionBuilder.With {

  /** How much is asked. Each includes those before it. */
  public enum Scope {
    TALOS,
    NODE,
    STORAGE
  }

  /** One that has found nothing yet. */
  public static NodeInspection of(Scope scope) {
    return new NodeInspection(scope, null, null, false, null, false, Map.of(), List.of());
  }

  Optional<Obstacle> etcdObjection(QuorumCheck.Risk risk) {
    return Optional.ofNullable(etcd).map(standing -> standing.objections().get(risk));
  }
}
