package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.simulator.rack.Bmc;
import dev.slipway.simulator.rack.Rack;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** One server's BMC, with as much of Redfish as Ironic needs for the power and the boot device. */
final class RedfishServer {
  private static final String SYSTEM =
      """
      "@odata.id": %1$s
      Id: %2$s
      Name: %2$s
      PowerState: "%3$s"
      Actions:
        "#ComputerSystem.Reset":
          target: %1$s/Actions/ComputerSystem.Reset
          ResetType@Redfish.AllowableValues: ["On", ForceOff, GracefulShutdown]
      """;

  final RamdiskAgent agent;

  /** Each reset that Ironic has asked for. */
  final List<String> resets = new CopyOnWriteArrayList<>();

  private final Rack rack;
  private final String name;
  private final URI address;
  private final ObjectNode boot =
      (ObjectNode)
          JsonRoute.yaml(
              """
              BootSourceOverrideEnabled: Disabled
              BootSourceOverrideTarget: Hdd
              BootSourceOverrideTarget@Redfish.AllowableValues: [Pxe, Hdd]
              BootSourceOverrideMode: UEFI
              """);

  RedfishServer(Rack rack, String name, URI base, URI ironic, Path folder) {
    this.rack = rack;
    this.name = name;
    this.address = base.resolve("/redfish/v1/Systems/" + name);
    this.agent = new RamdiskAgent(rack, name, base.resolve("/agents/" + name), ironic, folder);
  }

  static JsonNode serviceRoot() {
    return JsonRoute.yaml("{Id: root, Name: root, RedfishVersion: 1.6.0}");
  }

  URI address() {
    return address;
  }

  boolean isOn() {
    return agent.isRunning() || rack.view().host(name).poweredOn();
  }

  synchronized JsonNode answer(String method, String path, JsonNode body) {
    if (method.equals("POST") && path.endsWith("/ComputerSystem.Reset")) {
      reset(body.path("ResetType").asText());
      return Json.object();
    }
    if (!path.equals(address.getPath())) {
      return null;
    }
    if (method.equals("PATCH")) {
      boot.setAll((ObjectNode) body.path("Boot"));
    }
    ObjectNode system =
        (ObjectNode) JsonRoute.yaml(SYSTEM.formatted(path, name, isOn() ? "On" : "Off"));
    return system.set("Boot", boot.deepCopy());
  }

  private void reset(String type) {
    resets.add(type);
    if (!type.equals("On")) {
      agent.stop();
      new Bmc(rack).power(name, false);
      return;
    }
    if (isOn()) {
      return;
    }
    String override = boot.path("BootSourceOverrideEnabled").asText();
    if (override.equals("Once")) {
      boot.put("BootSourceOverrideEnabled", "Disabled");
    }
    if (!override.equals("Disabled")
        && boot.path("BootSourceOverrideTarget").asText().equals("Pxe")) {
      agent.start();
    } else {
      agent.bootFromDisk();
    }
  }
}
