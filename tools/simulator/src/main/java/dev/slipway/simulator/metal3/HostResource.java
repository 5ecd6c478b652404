package dev.slipway.simulator.metal3;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.simulator.metal3.HostStateMachine.Request;
import dev.slipway.simulator.rack.HostHardware;
import dev.slipway.simulator.support.KubeHelpers;
import dev.slipway.simulator.support.PlainJson;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import java.time.Instant;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** One BareMetalHost as it was read, with a status that can be changed and written back. */
final class HostResource {
  static final String NAMESPACE = "default";
  static final String CREDENTIALS = "simulated-bmc";
  static final String FINALIZER = "baremetalhost.metal3.io";
  static final String REBOOT = "reboot.metal3.io";
  static final String PROVISIONING_ERROR = "provisioning error";
  static final String POWER_ERROR = "power management error";

  private final GenericKubernetesResource object;
  private final JsonNode spec;
  private final JsonNode statusAsRead;
  private final ObjectNode status;

  HostResource(GenericKubernetesResource object) {
    this.object = object;
    JsonNode tree = PlainJson.MAPPER.valueToTree(object.getAdditionalProperties());
    this.spec = tree.path("spec");
    this.statusAsRead = tree.path("status");
    this.status = statusAsRead instanceof ObjectNode read ? read.deepCopy() : firstStatus(object);
  }

  static GenericKubernetesResource describing(HostHardware hardware) {
    GenericKubernetesResource host = new GenericKubernetesResource();
    host.setApiVersion("metal3.io/v1alpha1");
    host.setKind("BareMetalHost");
    host.setMetadata(
        new ObjectMetaBuilder()
            .withName(hardware.name())
            .withNamespace(NAMESPACE)
            .addToLabels("topology.kubernetes.io/zone", hardware.zone())
            .withFinalizers(FINALIZER)
            .build());
    host.setAdditionalProperty(
        "spec",
        Map.of(
            "online",
            false,
            "description",
            "A simulated server",
            "bootMACAddress",
            hardware.mac(),
            "rootDeviceHints",
            Map.of("serialNumber", hardware.disks().get(0).serialNumber()),
            "bmc",
            Map.of("address", "ipmi://" + hardware.address(), "credentialsName", CREDENTIALS)));
    return host;
  }

  GenericKubernetesResource object() {
    return object;
  }

  JsonNode spec() {
    return spec;
  }

  /** Returns whether this is the simulated server, and not another host of the same name. */
  boolean describes(HostHardware hardware) {
    return spec.path("bootMACAddress").asText().equalsIgnoreCase(hardware.mac());
  }

  HostStateMachine.Host observe(boolean poweredOn) {
    Set<String> annotations = object.getMetadata().getAnnotations().keySet();
    Set<Request> requests = EnumSet.noneOf(Request.class);
    Map.of(
            Request.PAUSE, annotations.contains("baremetalhost.metal3.io/paused"),
            Request.DETACH, annotations.contains("baremetalhost.metal3.io/detached"),
            Request.REBOOT, annotations.contains(REBOOT),
            Request.HOLD_OFF, annotations.stream().anyMatch(key -> key.startsWith(REBOOT + "/")),
            Request.DELETE, object.isMarkedForDeletion())
        .forEach(
            (request, made) -> {
              if (made) {
                requests.add(request);
              }
            });
    return new HostStateMachine.Host(
        status.at("/provisioning/state").asText(),
        !errorType().isEmpty(),
        spec.path("online").asBoolean(),
        poweredOn,
        spec.at("/image/url").asText(),
        status.at("/provisioning/image/url").asText(),
        requests);
  }

  boolean isCleaned() {
    return !spec.path("automatedCleaningMode").asText().equals("disabled");
  }

  String errorType() {
    return status.path("errorType").asText();
  }

  int errorCount() {
    return status.path("errorCount").asInt();
  }

  void enter(String state) {
    provisioning().put("state", state);
  }

  boolean reportedOn() {
    return status.path("poweredOn").asBoolean();
  }

  void setPoweredOn(boolean on) {
    status.put("poweredOn", on);
  }

  void setProvisioned() {
    enter(HostStateMachine.PROVISIONED);
    provisioning().set("image", spec.path("image"));
    status.put("errorCount", 0);
  }

  void forgetImage() {
    provisioning().putObject("image").put("url", "");
    status.put("errorCount", 0);
  }

  void setDetached(boolean detached) {
    status.put("operationalStatus", detached ? "detached" : errorType().isEmpty() ? "OK" : "error");
  }

  void fail(String type, String message) {
    status
        .put("operationalStatus", "error")
        .put("errorType", type)
        .put("errorMessage", message)
        .put("errorCount", errorCount() + 1);
  }

  void clearError() {
    status.put("operationalStatus", "OK").put("errorMessage", "").remove("errorType");
  }

  void setHardware(HostHardware hardware) {
    ObjectNode found =
        status
            .putObject("hardware")
            .put("hostname", hardware.name())
            .put("ramMebibytes", hardware.memoryGib() * 1024);
    found
        .putObject("systemVendor")
        .put("manufacturer", "Slipway")
        .put("productName", "Simulated server");
    found
        .putObject("cpu")
        .put("arch", "x86_64")
        .put("count", hardware.cpus())
        .put("model", "Simulated CPU");
    found
        .putArray("nics")
        .addObject()
        .put("name", "eth0")
        .put("mac", hardware.mac())
        .put("ip", hardware.address())
        .put("pxe", true)
        .put("speedGbps", 25);
    found
        .withArrayProperty("nics")
        .addObject()
        .put("name", "eth1")
        .put("mac", hardware.nics().get("eth1"))
        .put("speedGbps", 25);
    ArrayNode storage = found.putArray("storage");
    for (HostHardware.Disk disk : hardware.disks()) {
      ObjectNode listed = storage.addObject().put("name", disk.busPath());
      listed.putArray("alternateNames").add(disk.name()).add(disk.busPath());
      listed
          .put("sizeBytes", disk.sizeBytes())
          .put("rotational", disk.rotational())
          .put("type", disk.rotational() ? "HDD" : "SSD")
          .put("serialNumber", disk.serialNumber())
          .put("wwn", disk.wwn());
    }
  }

  /** Returns the object with its new status, unless the status is as it was read. */
  Optional<GenericKubernetesResource> changed(Instant now) {
    if (status.equals(statusAsRead)) {
      return Optional.empty();
    }
    object.setAdditionalProperty("status", status.put("lastUpdated", KubeHelpers.timestamp(now)));
    return Optional.of(object);
  }

  private ObjectNode provisioning() {
    return status.withObjectProperty("provisioning");
  }

  private static ObjectNode firstStatus(GenericKubernetesResource object) {
    ObjectNode status =
        PlainJson.MAPPER
            .createObjectNode()
            .put("operationalStatus", "OK")
            .put("errorMessage", "")
            .put("errorCount", 0)
            .put("poweredOn", false);
    status
        .putObject("provisioning")
        .put("ID", object.getMetadata().getUid())
        .put("state", "")
        .putObject("image")
        .put("url", "");
    return status;
  }
}
