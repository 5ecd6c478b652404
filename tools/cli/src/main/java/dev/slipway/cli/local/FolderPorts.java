package dev.slipway.cli.local;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.ProcessFolder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Gives a folder its ports. Each stays the same for as long as no other program takes it. */
final class FolderPorts {
  private static final List<String> OF_SERVERS =
      List.of("kafka", "kafka-controller", "postgres", "kube-apiserver", "prometheus", "simulator");

  /** Those that {@code env} prints, which every folder has had from its start. */
  static final List<String> PUBLISHED = List.of("gateway", "kafka", "prometheus");

  private FolderPorts() {}

  static List<String> names(int instances) {
    return Stream.concat(
            OF_SERVERS.stream(),
            ServiceInstance.of(FolderSettings.SERVICES, instances).stream()
                .map(ServiceInstance::name))
        .toList();
  }

  /** Adds the ports that the settings lack. */
  static FolderSettings completed(FolderSettings settings) {
    Map<String, Integer> ports = new HashMap<>(settings.ports());
    for (String name : names(settings.instances())) {
      if (!ports.containsKey(name)) {
        ports.put(name, notAmong(ports));
      }
    }
    return settings.withPorts(ports);
  }

  /** Replaces each port that another program holds. Call it only while no supervisor runs. */
  static FolderSettings movedIfTaken(
      FolderSettings settings, ProcessFolder processes, Consumer<String> progress) {
    Map<String, Integer> ports = new HashMap<>(settings.ports());
    for (String name : names(settings.instances())) {
      int port = settings.port(name);
      boolean ours =
          listeners(name).stream().anyMatch(component -> processes.find(component).isPresent());
      if (!ours && !FreePorts.isFree(port)) {
        int next = notAmong(ports);
        ports.put(name, next);
        progress.accept("Port %d is taken, so %s moves to %d".formatted(port, name, next));
      }
    }
    return settings.withPorts(ports);
  }

  private static List<String> listeners(String port) {
    return port.equals("kafka-controller")
        ? List.of("kafka")
        : List.of(port, port.replace("gateway", FolderSettings.ALL_IN_ONE));
  }

  private static int notAmong(Map<String, Integer> ports) {
    return Stream.generate(FreePorts::next)
        .filter(port -> !ports.containsValue(port))
        .findFirst()
        .orElseThrow();
  }
}
