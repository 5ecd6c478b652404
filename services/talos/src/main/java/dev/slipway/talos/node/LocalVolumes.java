package dev.slipway.talos.node;

import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.NodeBuilder;
import io.fabric8.kubernetes.api.model.NodeSelectorRequirement;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.PersistentVolume;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.VolumeNodeAffinity;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The PersistentVolumes whose data would go with a Node. */
public final class LocalVolumes {
  private LocalVolumes() {}

  /**
   * Reads them anew, and names each with its claim. {@link StorageReplicas} are among them. A
   * volume that lives only as long as its Pod is left out.
   */
  public static List<String> read(KubernetesClient client, String node, List<Node> nodes) {
    Stream<String> volumes =
        on(node, nodes, client.persistentVolumes().list().getItems()).stream()
            .filter(volume -> !isEphemeral(client, volume.getSpec().getClaimRef()))
            .map(LocalVolumes::describe);
    return Stream.concat(volumes, StorageReplicas.read(client, node).stream()).sorted().toList();
  }

  /**
   * Volumes stay pinned to the name of a Node that has been deleted, and its disks still hold them.
   */
  static List<PersistentVolume> on(String name, List<Node> nodes, List<PersistentVolume> volumes) {
    Node node =
        nodes.stream()
            .filter(each -> each.getMetadata().getName().equals(name))
            .findFirst()
            .orElseGet(
                () ->
                    new NodeBuilder()
                        .withNewMetadata()
                        .withName(name)
                        .addToLabels("kubernetes.io/hostname", name)
                        .endMetadata()
                        .build());
    return volumes.stream()
        .filter(volume -> holdsData(volume) && reaches(volume, node))
        .filter(volume -> isPath(volume) || !hasAnotherNode(volume, name, nodes))
        .toList();
  }

  /** Whether the volume has a node affinity, and this Node meets it. */
  static boolean reaches(PersistentVolume volume, Node node) {
    VolumeNodeAffinity affinity = volume.getSpec().getNodeAffinity();
    Map<String, String> fields = Map.of("metadata.name", node.getMetadata().getName());
    return affinity != null
        && affinity.getRequired() != null
        && affinity.getRequired().getNodeSelectorTerms().stream()
            .anyMatch(
                term ->
                    meets(node.getMetadata().getLabels(), term.getMatchExpressions())
                        && meets(fields, term.getMatchFields()));
  }

  private static boolean holdsData(PersistentVolume volume) {
    String phase = volume.getStatus() == null ? "" : volume.getStatus().getPhase();
    return "Bound".equals(phase)
        || ("Released".equals(phase)
            && "Retain".equals(volume.getSpec().getPersistentVolumeReclaimPolicy()));
  }

  private static boolean isPath(PersistentVolume volume) {
    return volume.getSpec().getLocal() != null || volume.getSpec().getHostPath() != null;
  }

  /** A cordoned Node does not count, since it may be on its way out too. */
  private static boolean hasAnotherNode(PersistentVolume volume, String name, List<Node> nodes) {
    return nodes.stream()
        .anyMatch(
            other ->
                !other.getMetadata().getName().equals(name)
                    && !Cordon.isOn(other)
                    && reaches(volume, other));
  }

  private static boolean meets(
      Map<String, String> values, List<NodeSelectorRequirement> requirements) {
    return requirements.stream()
        .allMatch(
            requirement -> {
              String value = values.get(requirement.getKey());
              boolean listed = value != null && requirement.getValues().contains(value);
              return switch (requirement.getOperator()) {
                case "In" -> listed;
                case "NotIn" -> !listed;
                case "DoesNotExist" -> value == null;
                default -> value != null;
              };
            });
  }

  private static boolean isEphemeral(KubernetesClient client, @Nullable ObjectReference ref) {
    PersistentVolumeClaim claim =
        ref == null
            ? null
            : client
                .persistentVolumeClaims()
                .inNamespace(ref.getNamespace())
                .withName(ref.getName())
                .get();
    return claim != null
        && claim.getMetadata().getOwnerReferences().stream()
            .anyMatch(owner -> owner.getKind().equals("Pod"));
  }

  private static String describe(PersistentVolume volume) {
    ObjectReference claim = volume.getSpec().getClaimRef();
    String name = "PersistentVolume " + volume.getMetadata().getName();
    return claim == null ? name : claim.getNamespace() + "/" + claim.getName() + " (" + name + ")";
  }
}
