package dev.slipway.simulator.metal3;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.simulator.rack.Bmc;
import dev.slipway.simulator.rack.ConfigDrive;
import dev.slipway.simulator.rack.HostFault;
import dev.slipway.simulator.rack.RackView;
import dev.slipway.simulator.support.PlainJson;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;

/** Writes a host's image and config drive. */
record ImageWriter(KubernetesClient client, Bmc bmc) {
  private static final String WATCHED_LABEL = "environment.metal3.io";

  /**
   * Provisions the host, or returns the provisioning error. A Secret that cannot be read is thrown
   * instead: Metal3 then stays in {@code provisioning} with no error in the status, and tries
   * again.
   */
  Optional<String> provision(HostResource host, RackView.Host server) {
    JsonNode image = host.spec().path("image");
    String url = image.path("url").asText();
    boolean liveIso = image.path("format").asText().equals("live-iso");
    bmc.provide(server.hardware().name(), host.isCleaned());
    if (server.faults().contains(HostFault.PROVISIONING)
        || server.faults().contains(HostFault.POWER)) {
      return Optional.of("The image could not be written to the disk");
    }
    Optional<String> disk =
        RootDeviceHints.choose(server.hardware().disks(), host.spec().path("rootDeviceHints"));
    if (disk.isEmpty()) {
      return Optional.of("No disk matches the root device hints");
    }
    ConfigDrive drive = liveIso ? ConfigDrive.NONE : configDrive(host);
    bmc.deploy(server.hardware().name(), TalosImage.at(url, liveIso), drive, disk.get());
    return Optional.empty();
  }

  private ConfigDrive configDrive(HostResource host) {
    String userData = read(host, "userData");
    try {
      return new ConfigDrive(
          userData, new YAMLMapper().readTree(read(host, "metaData")).path("hostname").asText(""));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("The metaData Secret holds neither YAML nor JSON");
    }
  }

  private String read(HostResource host, String field) {
    JsonNode reference = host.spec().path(field);
    if (!reference.isObject()) {
      return "";
    }
    String name = reference.path("name").asText();
    Resource<Secret> resource = client.secrets().inNamespace(HostResource.NAMESPACE).withName(name);
    Secret secret = resource.get();
    if (secret == null) {
      throw new IllegalStateException("The " + field + " Secret " + name + " does not exist");
    }
    if (!secret.getMetadata().getLabels().containsKey(WATCHED_LABEL)) {
      resource.patch(
          PatchContext.of(PatchType.JSON_MERGE),
          PlainJson.write(
              Map.of("metadata", Map.of("labels", Map.of(WATCHED_LABEL, "baremetal")))));
    }
    String value = secret.getData().getOrDefault(field, secret.getData().get("value"));
    if (value == null) {
      throw new IllegalStateException(
          "The Secret " + name + " has neither the key " + field + " nor value");
    }
    return new String(Base64.getDecoder().decode(value), UTF_8);
  }
}
