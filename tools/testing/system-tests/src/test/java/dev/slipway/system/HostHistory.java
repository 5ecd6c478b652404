package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.SecretBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Records the states of each BareMetalHost. The operator asks Ironic only every 10 to 60 s, so this
 * also wakes it for a busy host, by changing a Secret that the host owns. {@code
 * -Dslipway.metal3.unhurried=true} leaves it to its own pace.
 */
final class HostHistory implements ResourceEventHandler<GenericKubernetesResource>, AutoCloseable {
  private static final Set<String> AT_REST = Set.of("available", "provisioned");

  private final Map<String, List<String>> states = new ConcurrentHashMap<>();
  private final Map<String, String> lastPrinted = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final KubernetesClient client;
  private final SharedIndexInformer<GenericKubernetesResource> informer;

  HostHistory(KubernetesClient client) {
    this.client = client;
    informer =
        client
            .genericKubernetesResources("metal3.io/v1alpha1", "BareMetalHost")
            .inNamespace("default")
            .inform(this);
    if (!Boolean.getBoolean("slipway.metal3.unhurried")) {
      var unused =
          timer.scheduleWithFixedDelay(
              () -> informer.getStore().list().forEach(this::hurry),
              0,
              1500,
              TimeUnit.MILLISECONDS);
    }
  }

  /** Each state that the host has entered, with its error if it had one. */
  List<String> of(String host) {
    return states.get(host);
  }

  @Override
  public void onAdd(GenericKubernetesResource host) {
    String name = host.getMetadata().getName();
    JsonNode json = Json.tree(host);
    JsonNode status = json.path("status");
    String state =
        status.at("/provisioning/state").asText()
            + (status.has("errorType") ? ", " + status.path("errorType").asText() : "");
    List<String> seen = states.computeIfAbsent(name, unused -> new CopyOnWriteArrayList<>());
    if (!state.isEmpty() && (seen.isEmpty() || !seen.get(seen.size() - 1).equals(state))) {
      seen.add(state);
    }
    String line =
        "%s: %s; errorCount %s, poweredOn %s, online %s, reboot %s, consumer %s %s"
            .formatted(
                name,
                state,
                status.path("errorCount"),
                status.path("poweredOn"),
                json.at("/spec/online"),
                rebooting(json),
                json.at("/spec/consumerRef/name").asText("none"),
                status.path("errorMessage").asText());
    if (!line.equals(lastPrinted.put(name, line))) {
      System.out.println(Instant.now() + " " + line);
    }
  }

  @Override
  public void onUpdate(GenericKubernetesResource before, GenericKubernetesResource host) {
    onAdd(host);
  }

  @Override
  public void onDelete(GenericKubernetesResource host, boolean unknown) {}

  @Override
  public void close() {
    timer.shutdownNow();
    informer.close();
  }

  private void hurry(GenericKubernetesResource host) {
    JsonNode json = Json.tree(host);
    if (AT_REST.contains(json.at("/status/provisioning/state").asText())
        && json.at("/spec/online").equals(json.at("/status/poweredOn"))
        && !rebooting(json)) {
      return;
    }
    Secret owned =
        new SecretBuilder()
            .withNewMetadata()
            .withName(host.getMetadata().getName() + "-wake")
            .withNamespace("default")
            .addToLabels("environment.metal3.io", "baremetal")
            .addToAnnotations("example.com/woken", Instant.now().toString())
            .endMetadata()
            .build();
    owned.addOwnerReference(host);
    try {
      client.resource(owned).serverSideApply();
    } catch (KubernetesClientException e) {
      System.err.println("Could not wake the operator: " + e.getMessage());
    }
  }

  private static boolean rebooting(JsonNode host) {
    return host.at("/metadata/annotations").has("reboot.metal3.io");
  }
}
