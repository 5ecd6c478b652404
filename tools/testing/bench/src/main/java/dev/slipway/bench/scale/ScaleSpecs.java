package dev.slipway.bench.scale;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.light.LightCluster;
import dev.slipway.bench.light.LightSite;
import dev.slipway.model.Json;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.util.Optional;

/** The specs of a fleet. Each generation of a resource differs from the one before. */
final class ScaleSpecs {
  private ScaleSpecs() {}

  static ResourceKey clusterKey(int cluster) {
    return Kinds.CLUSTER.key("default", "c" + cluster);
  }

  static ResourceKey machineKey(int cluster, int machine) {
    return Kinds.MACHINE.key("default", "c" + cluster + "-m" + machine);
  }

  static ResourceKey applicationKey(int cluster, int application) {
    return Kinds.APPLICATION.key("default", "c" + cluster + "-a" + application);
  }

  static String bundleSecret(int cluster) {
    return "c" + cluster + "-given";
  }

  static JsonNode cluster(int cluster, String address) {
    return parse(
        """
        {"controlPlaneEndpoint": {"host": "%s", "port": %s},
         "talosVersion": "%3$s", "kubernetesVersion": "%4$s", "secretsRef": {"name": "%5$s"},
         "talosImage": {"url": "http://images.example.com/talos/%3$s/openstack-amd64.raw",
           "checksum": "http://images.example.com/talos/%3$s/sha256sum.txt"}}
        """
            .formatted(
                address,
                LightCluster.PORT,
                LightSite.TALOS,
                LightSite.KUBERNETES,
                bundleSecret(cluster)));
  }

  /** The first is the control plane. Every generation's selector fits every host. */
  static JsonNode machine(int cluster, int machine, long generation) {
    return parse(
        """
        {"clusterRef": "c%s", "role": "%s", "bootstrap": %s, "hostSelector": {"minCpus": %s}}
        """
            .formatted(
                cluster,
                machine == 0 ? "controlplane" : "worker",
                machine == 0,
                8 + generation % 2));
  }

  /** A ConfigMap that holds the generation, and a Service. */
  static JsonNode application(int cluster, int application, long generation) {
    return parse(
        """
        {"clusterRef": "c%1$s", "targetNamespace": "shop", "source": {"inline": [
          {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "%2$s"},
           "data": {"generation": "%3$s", "upstream": "http://backend.example.svc:8080"}},
          {"apiVersion": "v1", "kind": "Service", "metadata": {"name": "%2$s"},
           "spec": {"selector": {"app": "%2$s"}, "ports": [{"name": "http", "port": 80}]}}]}}
        """
            .formatted(cluster, applicationKey(cluster, application).name(), generation));
  }

  /** The generation of an Application that an object is of; empty for its Service. */
  static Optional<SpecPublisher.Version> versionIn(JsonNode object) {
    JsonNode generation = object.at("/data/generation");
    return generation.isMissingNode()
        ? Optional.empty()
        : Optional.of(
            new SpecPublisher.Version(
                Kinds.APPLICATION.key("default", object.at("/metadata/name").asText()),
                generation.asLong()));
  }

  private static JsonNode parse(String json) {
    return Json.read(json, JsonNode.class);
  }
}
