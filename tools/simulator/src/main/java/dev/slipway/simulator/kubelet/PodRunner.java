package dev.slipway.simulator.kubelet;

import dev.slipway.simulator.support.PlainJson;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodIP;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Moves each Pod of a simulated Node through its phases. No container runs. */
final class PodRunner {
  /** How long a container takes to become ready, to do a job, or to stop. */
  private static final Duration STEP = Duration.ofMillis(200);

  private static final Duration SOURCE_POLL = Duration.ofSeconds(1);

  private final KubernetesClient client;
  private final PodAddresses addresses;
  private final Clock clock;
  private final Map<String, Instant> busyUntil = new HashMap<>();

  PodRunner(KubernetesClient client, PodAddresses addresses, Clock clock) {
    this.client = client;
    this.addresses = addresses;
    this.clock = clock;
  }

  /** Takes one step, and returns when to look again if no event will come. */
  Optional<Duration> run(Pod seen, Node node, Kubelet kubelet) {
    Instant now = clock.instant();
    busyUntil.values().removeIf(time -> !time.isAfter(now));
    Instant busy = busyUntil.get(seen.getMetadata().getUid());
    if (busy != null) {
      return Optional.of(Duration.between(now, busy));
    }
    if (PodFacts.finished(seen)) {
      if (seen.isMarkedForDeletion()) {
        remove(seen);
      }
      return Optional.empty();
    }
    if (kubelet.talos().draining()
        && !PodFacts.ofDaemonSet(seen)
        && !StaticPods.isMirror(seen)
        && !seen.isMarkedForDeletion()) {
      client.pods().resource(seen).evict();
      return Optional.of(STEP);
    }
    PodBehavior.State state =
        seen.isMarkedForDeletion()
            ? PodBehavior.stopped(seen)
            : PodBehavior.decide(seen, facts(seen, node, kubelet, now));
    Pod pod = copy(seen);
    PodStatuses.report(pod, state, kubelet.talos().addresses().get(0), now);
    if (pod.getStatus().getPodIP() == null && state instanceof PodBehavior.Running) {
      String address =
          PodFacts.onHostNetwork(pod)
              ? kubelet.talos().addresses().get(0)
              : addresses.assign(pod, node.getSpec().getPodCIDR());
      pod.getStatus().setPodIP(address);
      pod.getStatus().setPodIPs(List.of(new PodIP(address)));
    }
    write(seen, pod);
    if (state instanceof PodBehavior.Crashing) {
      return Optional.of(PodBehavior.age(pod, now).plusSeconds(1));
    }
    boolean lacksSource =
        state instanceof PodBehavior.Waiting waiting
            && waiting.reason().equals(PodBehavior.MISSING_SOURCE);
    return lacksSource ? Optional.of(SOURCE_POLL) : Optional.empty();
  }

  /** With no kubelet the Pod is not ready, and its deletion is never confirmed. */
  void abandon(Pod seen) {
    Pod pod = copy(seen);
    PodStatuses.reportSilent(pod, clock.instant());
    write(seen, pod);
  }

  private PodBehavior.Facts facts(Pod pod, Node node, Kubelet kubelet, Instant now) {
    boolean networkReady = NodeObjects.ready(node, kubelet) && node.getSpec().getPodCIDR() != null;
    boolean starting =
        "Pending".equals(pod.getStatus().getPhase())
            && (networkReady || PodFacts.onHostNetwork(pod));
    return new PodBehavior.Facts(
        networkReady, starting ? PodConfigSources.missing(pod, client) : Optional.empty(), now);
  }

  private void write(Pod seen, Pod pod) {
    if (!pod.getStatus().equals(seen.getStatus())) {
      client.resource(pod).updateStatus();
      busyUntil.put(pod.getMetadata().getUid(), clock.instant().plus(STEP));
    }
  }

  /** The uid guards a new Pod of the same name, as a StatefulSet makes. */
  private void remove(Pod pod) {
    ObjectMeta meta = pod.getMetadata();
    client.raw(
        "/api/v1/namespaces/" + meta.getNamespace() + "/pods/" + meta.getName(),
        "DELETE",
        PlainJson.write(
            Map.of("gracePeriodSeconds", 0, "preconditions", Map.of("uid", meta.getUid()))));
  }

  private Pod copy(Pod pod) {
    return client.getKubernetesSerialization().clone(pod);
  }
}
