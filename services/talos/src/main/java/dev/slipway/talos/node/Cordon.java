package dev.slipway.talos.node;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.apply.Outcome;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.Toleration;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps new Pods off a Node. Some tolerate that, such as a CNI's operator, and may come straight
 * back after each eviction. So the Node notes which of those it had, and only they are evicted.
 */
public final class Cordon {
  private static final String EVICTING = "slipway.dev/evicting";
  private static final String TAINT = "node.kubernetes.io/unschedulable";

  private final KubernetesClient client;
  private final String name;
  private String evicting = "";
  private boolean volumesAttached;

  Cordon(KubernetesClient client, String name) {
    this.client = client;
    this.name = name;
  }

  Outcome.Change put() {
    Node node = client.nodes().withName(name).require();
    volumesAttached = !node.getStatus().getVolumesAttached().isEmpty();
    String noted = node.getMetadata().getAnnotations().get(EVICTING);
    if (noted != null && isOn(node)) {
      evicting = noted;
      return Outcome.Change.UNCHANGED;
    }
    evicting =
        pods().stream()
            .filter(Cordon::tolerates)
            .map(pod -> pod.getMetadata().getUid())
            .collect(joining(","));
    patch(true, evicting);
    return Outcome.Change.UPDATED;
  }

  /** As {@link #put} found it. */
  boolean hasVolumesAttached() {
    return volumesAttached;
  }

  Outcome.Change lift() {
    patch(null, null);
    return Outcome.Change.UPDATED;
  }

  public static boolean isOn(Node node) {
    return Boolean.TRUE.equals(node.getSpec().getUnschedulable());
  }

  /** The Node's Pods, without those that have come in spite of {@link #put}. */
  List<Pod> podsFromBefore() {
    return pods().stream()
        .filter(pod -> !tolerates(pod) || evicting.contains(pod.getMetadata().getUid()))
        .toList();
  }

  List<Pod> pods() {
    return client.pods().inAnyNamespace().withField("spec.nodeName", name).list().getItems();
  }

  private void patch(@Nullable Boolean unschedulable, @Nullable String uids) {
    ObjectNode patch = Json.object();
    patch.putObject("spec").put("unschedulable", unschedulable);
    patch.putObject("metadata").putObject("annotations").put(EVICTING, uids);
    client.nodes().withName(name).patch(PatchContext.of(PatchType.JSON_MERGE), patch.toString());
  }

  private static boolean tolerates(Pod pod) {
    return pod.getSpec().getTolerations().stream().anyMatch(Cordon::coversTheTaint);
  }

  private static boolean coversTheTaint(Toleration toleration) {
    return Set.of("", TAINT).contains(requireNonNullElse(toleration.getKey(), ""))
        && Set.of("", "NoSchedule").contains(requireNonNullElse(toleration.getEffect(), ""));
  }
}
