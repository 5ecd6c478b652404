package dev.slipway.talos.node;

import static java.util.stream.Collectors.toSet;

import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.controller.Run;
import dev.slipway.model.Excerpts;
import dev.slipway.model.LabelSelector;
import dev.slipway.model.Obstacle;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.talos.status.KubernetesCalls;
import dev.slipway.talos.status.MachineReason;
import dev.slipway.talos.status.PollInterval;
import io.fabric8.kubernetes.api.model.DeleteOptionsBuilder;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.PersistentVolumeClaim;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.policy.v1.EvictionBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Empties a Node through the eviction API, so that PodDisruptionBudgets hold. Each call does what
 * can be done now.
 */
public final class NodeDrain {
  private static final int NAMES_SHOWN = 5;

  /** How far the Node is from empty. */
  public sealed interface Progress {}

  public record Drained() implements Progress {}

  public record Stopping(String pods) implements Progress {}

  public record Detaching(String volumes) implements Progress {}

  public record Held(String pods, String budgets) implements Progress {}

  private NodeDrain() {}

  public static ApplyRef item(String node) {
    return ApplyRef.of("Node", node);
  }

  public static Progress step(KubernetesClient client, NodeView node, ResultRecorder recorder) {
    Cordon cordon = new Cordon(client, node.name());
    KubernetesCalls.apply(recorder, item(node.name()), cordon::put);
    List<String> stopping = new ArrayList<>();
    List<String> held = new ArrayList<>();
    List<String> budgets = new ArrayList<>();
    List<Pod> pods = cordon.podsFromBefore();
    for (Pod pod : pods) {
      ApplyRef item =
          ApplyRef.of("Pod", null, pod.getMetadata().getNamespace(), pod.getMetadata().getName());
      if (stays(pod)) {
        continue;
      }
      if (pod.getMetadata().getDeletionTimestamp() != null) {
        stopping.add(item.name());
      } else if (KubernetesCalls.attempt(recorder, item, () -> evict(client, pod))) {
        recorder.pruned(item, true);
        stopping.add(item.name());
      } else {
        List<String> covering = budgetsOf(client, pod);
        recorder.failed(
            item, "the eviction was refused; PodDisruptionBudgets: " + names(covering), true);
        held.add(item.name());
        budgets.addAll(covering);
      }
    }
    if (!held.isEmpty()) {
      return new Held(names(held), names(budgets));
    }
    // A kubelet that is down never confirms that a Pod has stopped.
    if (!node.ready()) {
      return new Drained();
    }
    if (!stopping.isEmpty()) {
      return new Stopping(names(stopping));
    }
    List<String> attached =
        cordon.hasVolumesAttached() ? attachedForOthers(client, node.name()) : List.of();
    return attached.isEmpty() ? new Drained() : new Detaching(names(attached));
  }

  /**
   * A volume that is attached when its node goes down is stuck there for minutes. Those of Pods
   * that stay never detach.
   */
  private static List<String> attachedForOthers(KubernetesClient client, String node) {
    Set<String> inUse =
        new Cordon(client, node)
            .pods().stream()
                .filter(pod -> !hasEnded(pod))
                .flatMap(pod -> claimsOf(client, pod))
                .map(claim -> claim.getSpec().getVolumeName())
                .collect(toSet());
    return client.storage().v1().volumeAttachments().list().getItems().stream()
        .filter(attachment -> attachment.getSpec().getNodeName().equals(node))
        .flatMap(
            attachment ->
                Stream.ofNullable(attachment.getSpec().getSource().getPersistentVolumeName()))
        .filter(volume -> !inUse.contains(volume))
        .toList();
  }

  private static Stream<PersistentVolumeClaim> claimsOf(KubernetesClient client, Pod pod) {
    var claims = client.persistentVolumeClaims().inNamespace(pod.getMetadata().getNamespace());
    return pod.getSpec().getVolumes().stream()
        .filter(
            volume -> volume.getPersistentVolumeClaim() != null || volume.getEphemeral() != null)
        .map(
            volume ->
                volume.getEphemeral() != null
                    ? pod.getMetadata().getName() + "-" + volume.getName()
                    : volume.getPersistentVolumeClaim().getClaimName())
        .flatMap(name -> Stream.ofNullable(claims.withName(name).get()));
  }

  /** Empty once the Node is drained; until then, what is waited for. */
  public static Optional<Report> report(
      Run<?, ?, ?> run, String phase, String node, Progress progress) {
    Obstacle why;
    if (progress instanceof Held held) {
      String message =
          "Pods %s may not be evicted from Node %s; PodDisruptionBudgets: %s"
              .formatted(held.pods(), node, held.budgets());
      why = MachineReason.DISRUPTION_BUDGET.because(message);
      return Optional.of(Report.waiting(phase, why).recheckAfter(PollInterval.SOON));
    } else if (progress instanceof Detaching detaching) {
      why =
          MachineReason.DETACHING_VOLUMES.because(
              "Waiting for volumes to detach from Node " + node + ": " + detaching.volumes());
    } else if (progress instanceof Stopping stopping) {
      why =
          MachineReason.DRAINING.because(
              "Waiting for Pods to stop on Node " + node + ": " + stopping.pods());
    } else {
      return Optional.empty();
    }
    return Optional.of(PollInterval.again(run, Report.waiting(phase, why)));
  }

  public static void delete(KubernetesClient client, String name, ResultRecorder recorder) {
    var deleted =
        KubernetesCalls.attempt(recorder, item(name), client.nodes().withName(name)::delete);
    recorder.pruned(item(name), !deleted.isEmpty());
  }

  public static void uncordon(KubernetesClient client, String name, ResultRecorder recorder) {
    Node present = client.nodes().withName(name).get();
    if (present != null && Cordon.isOn(present)) {
      KubernetesCalls.apply(recorder, item(name), new Cordon(client, name)::lift);
    }
  }

  /** Static Pods cannot be evicted, a DaemonSet's would come back, and finished ones do no work. */
  private static boolean stays(Pod pod) {
    return pod.getMetadata().getAnnotations().containsKey("kubernetes.io/config.mirror")
        || pod.getMetadata().getOwnerReferences().stream()
            .anyMatch(owner -> owner.getKind().equals("DaemonSet"))
        || hasEnded(pod);
  }

  private static boolean hasEnded(Pod pod) {
    return "Succeeded".equals(pod.getStatus().getPhase())
        || "Failed".equals(pod.getStatus().getPhase());
  }

  private static boolean evict(KubernetesClient client, Pod pod) {
    try {
      return client
          .pods()
          .resource(pod)
          .evict(
              new EvictionBuilder()
                  .withNewMetadata()
                  .withNamespace(pod.getMetadata().getNamespace())
                  .withName(pod.getMetadata().getName())
                  .endMetadata()
                  .withDeleteOptions(
                      new DeleteOptionsBuilder()
                          .withNewPreconditions()
                          .withUid(pod.getMetadata().getUid())
                          .endPreconditions()
                          .build())
                  .build());
    } catch (KubernetesClientException e) {
      if (e.getCode() == HttpURLConnection.HTTP_NOT_FOUND) {
        return true;
      }
      // The refusal of a Pod that several budgets cover is a 500, whatever they allow.
      if (e.getCode() == HttpURLConnection.HTTP_INTERNAL_ERROR
          && budgetsOf(client, pod).size() > 1) {
        return false;
      }
      throw e;
    }
  }

  private static List<String> budgetsOf(KubernetesClient client, Pod pod) {
    String namespace = pod.getMetadata().getNamespace();
    return client
        .policy()
        .v1()
        .podDisruptionBudget()
        .inNamespace(namespace)
        .list()
        .getItems()
        .stream()
        .filter(budget -> covers(budget, pod))
        .map(budget -> namespace + "/" + budget.getMetadata().getName())
        .toList();
  }

  private static boolean covers(PodDisruptionBudget budget, Pod pod) {
    var selector = budget.getSpec().getSelector();
    Map<String, String> labels = pod.getMetadata().getLabels();
    return selector != null
        && labels.entrySet().containsAll(selector.getMatchLabels().entrySet())
        && new LabelSelector(
                selector.getMatchExpressions().stream()
                    .map(
                        term ->
                            new LabelSelector.Term(
                                term.getKey(),
                                Set.copyOf(term.getValues()),
                                Set.of("NotIn", "DoesNotExist").contains(term.getOperator())))
                    .toList())
            .matches(labels);
  }

  private static String names(List<String> names) {
    return names.isEmpty() ? "none found" : Excerpts.list(new TreeSet<>(names), NAMES_SHOWN);
  }
}
