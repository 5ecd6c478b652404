package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Digests;
import dev.slipway.model.Json;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.simulator.rack.Bmc;
import dev.slipway.simulator.rack.ConfigDrive;
import dev.slipway.simulator.rack.HostFault;
import dev.slipway.simulator.rack.HostHardware;
import dev.slipway.simulator.rack.Rack;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Plays ironic-python-agent on one simulated server: it inspects, cleans, and writes an image. */
final class RamdiskAgent {
  private static final String STEPS =
      """
      hardware_manager_version: {generic: "1"}
      clean_steps:
        generic:
          - {interface: deploy, step: erase_devices, priority: 10}
          - {interface: deploy, step: erase_devices_metadata, priority: 99}
      deploy_steps:
        generic: [{interface: deploy, step: write_image, priority: 0}]
      """;

  /** An image as it lies on a disk. */
  record Written(String url, String disk, ConfigDriveImage drive) {}

  /** The clean and deploy steps that Ironic has had it run. */
  final List<String> steps = new CopyOnWriteArrayList<>();

  private final Rack rack;
  private final Bmc bmc;
  private final HostHardware hardware;
  private final URI address;
  private final URI ironic;
  private final Path folder;

  private final ArrayNode commands = Json.mapper().createArrayNode();
  private volatile boolean running;
  private volatile String token = "";
  private volatile Written written;

  RamdiskAgent(Rack rack, String name, URI address, URI ironic, Path folder) {
    this.rack = rack;
    this.bmc = new Bmc(rack);
    this.hardware = rack.view().host(name).hardware();
    this.address = address;
    this.ironic = ironic;
    this.folder = folder;
  }

  URI address() {
    return address;
  }

  boolean isRunning() {
    return running;
  }

  /** Null while the disks are blank. */
  Written written() {
    return written;
  }

  synchronized void start() {
    commands.removeAll();
    token = "";
    running = true;
  }

  void stop() {
    running = false;
  }

  void bootFromDisk() {
    Written image = written;
    if (image != null) {
      ConfigDriveImage drive = image.drive();
      bmc.deploy(
          hardware.name(),
          TalosImage.at(image.url(), false),
          new ConfigDrive(drive.userData(), drive.hostname()),
          image.disk());
    }
    bmc.power(hardware.name(), true);
  }

  /** The real agent learns from its kernel arguments whether to inspect. This one asks Ironic. */
  void callIronic() {
    if (!running) {
      return;
    }
    JsonNode node =
        call("/v1/nodes/default~" + hardware.name() + "?fields=uuid,provision_state", null);
    String state = node.path("provision_state").asText();
    if (state.equals("inspect wait")) {
      call("/v1/continue_inspection", Map.of("inventory", inventory()));
    } else if (state.equals("clean wait") || state.equals("wait call-back")) {
      if (token.isEmpty()) {
        token =
            call("/v1/lookup?addresses=" + hardware.mac(), null).at("/config/agent_token").asText();
      } else {
        call(
            "/v1/heartbeat/" + node.path("uuid").asText(),
            Map.of(
                "callback_url",
                address.toString(),
                "agent_token",
                token,
                "agent_version",
                "11.0.0"));
      }
    }
  }

  synchronized JsonNode answer(String method, String path, JsonNode body) {
    if (!running || !path.endsWith("/v1/commands/")) {
      return null;
    }
    if (method.equals("GET")) {
      return Json.object().set("commands", commands.deepCopy());
    }
    String name = body.path("name").asText().replaceFirst(".*\\.", "");
    ObjectNode command =
        commands.addObject().put("command_name", name).put("command_status", "SUCCEEDED");
    ObjectNode result = command.putObject("command_result");
    JsonNode step = body.at("/params/step");
    switch (name) {
      case "get_clean_steps", "get_deploy_steps" ->
          result.setAll((ObjectNode) JsonRoute.yaml(STEPS));
      case "execute_clean_step" -> {
        steps.add(step.path("step").asText());
        written = null;
        bmc.tearDown(hardware.name(), true);
        result.set("clean_step", step);
      }
      case "execute_deploy_step" -> {
        steps.add(step.path("step").asText());
        result.set("deploy_step", step);
        writeImage(step.path("args"), body.at("/params/node/instance_info/root_device"))
            .ifPresent(
                error ->
                    command
                        .put("command_status", "FAILED")
                        .putObject("command_error")
                        .put("details", error));
      }
      case "power_off" -> stop();
      case "get_partition_uuids", "install_bootloader", "sync" -> {}
      default -> throw new IllegalArgumentException("The agent has no command " + name);
    }
    return command.deepCopy();
  }

  /** Returns the error, if any. */
  private Optional<String> writeImage(JsonNode arguments, JsonNode hints) {
    JsonNode image = arguments.path("image_info");
    if (rack.view().host(hardware.name()).faults().contains(HostFault.PROVISIONING)) {
      return Optional.of("Input/output error");
    }
    if (!image.path("os_hash_value").asText().equals(Digests.sha256(RedfishRack.FILE))) {
      return Optional.of("The image does not have the checksum " + image.path("os_hash_value"));
    }
    Optional<JsonNode> disk =
        inventory()
            .path("disks")
            .valueStream()
            .filter(
                each ->
                    hints
                        .propertyStream()
                        .allMatch(
                            hint ->
                                hint.getValue()
                                    .asText()
                                    .equals("s== " + each.path(hint.getKey()).asText())))
            .findFirst();
    if (disk.isEmpty()) {
      return Optional.of("No suitable device was found for the hints " + hints);
    }
    bmc.tearDown(hardware.name(), false);
    written =
        new Written(
            image.at("/urls/0").asText(),
            disk.get().path("name").asText(),
            ConfigDriveImage.write(
                folder.resolve(hardware.name() + ".iso"), arguments.path("configdrive").asText()));
    return Optional.empty();
  }

  private JsonNode inventory() {
    ObjectNode inventory = Json.object().put("hostname", hardware.name());
    inventory.putObject("cpu").put("architecture", "x86_64").put("count", hardware.cpus());
    inventory.putObject("memory").put("physical_mb", hardware.memoryGib() * 1024);
    inventory
        .putObject("boot")
        .put("current_boot_mode", "uefi")
        .put("pxe_interface", hardware.mac());
    ArrayNode nics = inventory.putArray("interfaces");
    nics.addObject().put("name", "eth1").put("mac_address", hardware.nics().get("eth1"));
    nics.addObject()
        .put("name", "eth0")
        .put("mac_address", hardware.mac())
        .put("ipv4_address", hardware.address())
        .put("ipv6_address", "fe80::1%eth0");
    ArrayNode disks = inventory.putArray("disks");
    for (HostHardware.Disk disk : hardware.disks()) {
      disks
          .addObject()
          .put("name", disk.name())
          .put("by_path", disk.busPath())
          .put("size", disk.sizeBytes())
          .put("rotational", disk.rotational())
          .put("serial", disk.serialNumber())
          .put("wwn", disk.wwn());
    }
    return inventory;
  }

  /** A GET, or with a body a POST. A refusal, as from a locked node, is tried again next time. */
  private JsonNode call(String path, Object body) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(ironic.resolve(path))
            .header("X-OpenStack-Ironic-API-Version", "1.89")
            .header("Content-Type", "application/json");
    if (body != null) {
      request.POST(HttpRequest.BodyPublishers.ofString(Json.text(body)));
    }
    return Rest.HTTP
        .sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(response -> Json.read(response.body(), JsonNode.class))
        .exceptionally(failure -> Json.object())
        .join();
  }
}
