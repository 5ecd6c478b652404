package dev.slipway.talos.cluster;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.model.Json;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.apply.Outcome;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.change.ImageName;
import dev.slipway.talos.change.NodeConfig;
import dev.slipway.talos.status.KubernetesCalls;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.DaemonSet;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the images of kube-proxy and CoreDNS in step, since Talos creates both and never updates
 * them.
 */
record CoreImageUpdater(KubernetesClient client, ResultRecorder recorder) {
  static final ApplyRef PROXY = ApplyRef.of("DaemonSet", "apps", "kube-system", "kube-proxy");
  static final ApplyRef DNS = ApplyRef.of("Deployment", "apps", "kube-system", "coredns");

  private static final String NAMESPACE = "kube-system";

  /**
   * The CoreDNS to run. With no image in the config, Talos' default is only upgraded, and a custom
   * image is left alone. So is any image if no Talos version is given.
   */
  static String dnsImage(String configured, String running, @Nullable String talosVersion) {
    if (!configured.isEmpty()) {
      return configured;
    }
    if (talosVersion == null) {
      return running;
    }
    String stock = TalosRelease.of(talosVersion).orElseThrow().coreDnsImage();
    boolean behind =
        ImageName.of(running).repository().equals(ImageName.of(stock).repository())
            && ImageName.versionOf(running)
                .filter(version -> version.compareTo(ImageName.versionOf(stock).orElseThrow()) < 0)
                .isPresent();
    return behind ? stock : running;
  }

  /**
   * The name of the one that has not rolled out yet, if any. {@code config} is a control plane's.
   */
  Optional<String> advance(NodeConfig config, @Nullable String talosVersion) {
    String proxyImage = config.text("/cluster/proxy/image");
    DaemonSet proxy =
        config.isSet("/cluster/proxy/disabled") || proxyImage.isEmpty()
            ? null
            : client.apps().daemonSets().inNamespace(NAMESPACE).withName("kube-proxy").get();
    if (proxy != null
        && (setImage(PROXY, proxy, proxy.getSpec().getTemplate(), running -> proxyImage)
            || !rolledOut(proxy))) {
      return Optional.of("kube-proxy");
    }
    Deployment dns =
        config.isSet("/cluster/coreDNS/disabled")
            ? null
            : client.apps().deployments().inNamespace(NAMESPACE).withName("coredns").get();
    if (dns != null
        && (setImage(
                DNS,
                dns,
                dns.getSpec().getTemplate(),
                running -> dnsImage(config.text("/cluster/coreDNS/image"), running, talosVersion))
            || !rolledOut(dns))) {
      return Optional.of("coredns");
    }
    return Optional.empty();
  }

  private boolean setImage(
      ApplyRef item, HasMetadata workload, PodTemplateSpec template, UnaryOperator<String> wanted) {
    String name = workload.getMetadata().getName();
    Optional<String> running =
        template.getSpec().getContainers().stream()
            .filter(container -> container.getName().equals(name))
            .map(Container::getImage)
            .findFirst();
    boolean differs = !running.map(wanted).equals(running);
    KubernetesCalls.apply(
        recorder,
        item,
        () -> {
          if (!differs) {
            return Outcome.Change.UNCHANGED;
          }
          ObjectNode patch = Json.object();
          patch
              .withObject("/spec/template/spec")
              .putArray("containers")
              .addObject()
              .put("name", name)
              .put("image", wanted.apply(running.orElseThrow()));
          client
              .resource(workload)
              .patch(PatchContext.of(PatchType.STRATEGIC_MERGE), Json.text(patch));
          return Outcome.Change.UPDATED;
        });
    return differs;
  }

  /** A workload that was never updated has no rollout to wait for. */
  private static boolean rolledOut(DaemonSet set) {
    var status = set.getStatus();
    return set.getMetadata().getGeneration() == 1
        || (set.getMetadata().getGeneration().equals(status.getObservedGeneration())
            && requireNonNullElse(status.getUpdatedNumberScheduled(), 0)
                >= status.getDesiredNumberScheduled()
            && requireNonNullElse(status.getNumberUnavailable(), 0) == 0);
  }

  /** Old Pods go only as new ones become ready. */
  private static boolean rolledOut(Deployment deployment) {
    var status = deployment.getStatus();
    return deployment.getMetadata().getGeneration() == 1
        || (deployment.getMetadata().getGeneration().equals(status.getObservedGeneration())
            && Objects.equals(status.getUpdatedReplicas(), status.getReplicas()));
  }
}
