package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import dev.slipway.simulator.config.HostnameRules;
import dev.slipway.simulator.config.NetworkRules;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One server's present state. Read and changed only under the {@link Rack}'s lock, and saved field
 * by field.
 */
final class RackServer {
  /** The Talos that was written to the system disk. */
  record Installation(TalosImage image, ConfigDrive drive, String disk) {}

  /** Which member of which etcd the data on the disk belongs to. */
  record EtcdData(String cluster, long member) {}

  /** A reset that has stopped Talos and not yet wiped anything. */
  record Wiping(PendingShutdown reset, Instant since) {}

  /** Ironic's agent has the server, to clean it or else to write an image. */
  record Agent(boolean cleans, Instant since) {}

  final HostHardware hardware;
  Set<HostFault> faults = new TreeSet<>();
  boolean poweredOn;

  /** In place of the rack's. */
  @Nullable Delays delays;

  /** Metal3 has written an image and not yet torn it down. It makes both steps safe to repeat. */
  boolean deployed;

  /** Its BareMetalHost was deleted, and is not to be made again. */
  boolean retired;

  @Nullable Installation installation;
  boolean bootedBefore;

  /** Ironic has had it ready for an image, and cleans it again only when it takes one off. */
  boolean provided;

  /** What a user has put on each disk, by its device path. */
  Map<String, String> data = new TreeMap<>();

  // The STATE partition.
  UUID identity = UUID.randomUUID();
  @Nullable ParsedConfig savedConfig;

  // The EPHEMERAL partition.
  @Nullable EtcdData etcdData;

  /** What ImagePull has stored, as {@code NAMESPACE/REFERENCE}. */
  Set<String> images = new TreeSet<>();

  /** When it is up, if boots are not delayed. */
  @Nullable Instant bootsAt;

  @Nullable Wiping wiping;
  @Nullable Agent agent;
  @Nullable BootSession session;

  @JsonCreator
  RackServer(@JsonProperty("hardware") HostHardware hardware) {
    this.hardware = hardware;
  }

  String name() {
    return hardware.name();
  }

  /** Returns the session, unless the server is down or hangs. */
  Optional<BootSession> live() {
    return faults.contains(HostFault.HANG) ? Optional.empty() : Optional.ofNullable(session);
  }

  Optional<ParsedConfig> config() {
    return live().map(running -> running.config);
  }

  /** Returns the config once the node's services have started with it. */
  Optional<ParsedConfig> started() {
    return live()
        .filter(running -> running.startingUntil == null && running.bootFailedAt == null)
        .filter(running -> hostname().isPresent())
        .map(running -> running.config);
  }

  Optional<String> hostname() {
    Installation installed = installation;
    if (installed == null) {
      return Optional.empty();
    }
    String fromPlatform = installed.image().readsConfigDrive() ? installed.drive().hostname() : "";
    String offered = faults.contains(HostFault.DHCP) ? "dhcp-" + name() : fromPlatform;
    return config()
        .flatMap(config -> HostnameRules.of(config, offered, identity, hardware.address()));
  }

  /** Returns where the server answers, its own address first; none if its config cuts it off. */
  List<String> addresses() {
    return network()
        .map(network -> network.addresses(hardware.address()))
        .orElse(List.of(hardware.address()));
  }

  Optional<NetworkRules> network() {
    return config().map(config -> new NetworkRules(config, hardware.nics()));
  }

  /** Returns whether etcd would run here, given data or peers. */
  boolean canRunEtcd() {
    return started().filter(ParsedConfig::controlPlane).isPresent()
        && !addresses().isEmpty()
        && !faults.contains(HostFault.ETCD)
        && !live().orElseThrow().leftEtcd;
  }

  /** Returns whether it is down for a reset or a cleaning. */
  boolean beingErased() {
    return wiping != null || (agent != null && agent.cleans());
  }

  /** Makes this the Talos that boots next. */
  void install(TalosImage image) {
    Installation old = requireNonNull(installation);
    installation = new Installation(image, old.drive(), old.disk());
  }

  void stop() {
    if (session != null && session.installed != null) {
      install(session.installed);
    }
    wiping = null;
    agent = null;
    session = null;
    bootsAt = null;
    faults.remove(HostFault.HANG);
  }

  void powerOff() {
    stop();
    poweredOn = false;
  }

  void wipe(String target) {
    boolean all = target.equals(PendingShutdown.SYSTEM_DISK);
    if (all
        || target.equals(
            savedConfig != null && savedConfig.hasEtcdPartition() ? "ETCD" : "EPHEMERAL")) {
      etcdData = null;
    }
    if (all || target.equals("EPHEMERAL")) {
      images.clear();
    }
    if (all || target.equals("STATE")) {
      savedConfig = null;
      identity = UUID.randomUUID();
    }
    data.remove(all && installation != null ? installation.disk() : target);
    if (all) {
      installation = null;
      bootedBefore = false;
    }
  }
}
