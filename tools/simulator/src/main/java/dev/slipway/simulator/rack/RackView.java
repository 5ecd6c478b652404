package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** The rack at one instant, for reading without its lock. */
public record RackView(Map<String, Host> hosts, List<Cluster> clusters, List<HostEvent> events) {
  /** One server, with what its disks hold and the Talos that answers on it, if any. */
  public record Host(
      HostHardware hardware,
      boolean poweredOn,
      boolean retired,
      Set<HostFault> faults,
      Delays delays,
      Map<String, String> data,
      Optional<Talos> talos) {}

  /**
   * A running Talos.
   *
   * @param config empty in maintenance mode
   * @param addresses where it answers, its own first; none if it is cut off
   * @param started whether its services are up
   * @param draining whether a graceful reset or an upgrade is under way
   */
  public record Talos(
      TalosImage image,
      UUID bootId,
      UUID identity,
      Optional<ParsedConfig> config,
      Optional<String> hostname,
      List<String> addresses,
      Optional<ApiCertificate> certificate,
      boolean started,
      boolean draining) {}

  /**
   * One etcd cluster.
   *
   * @param config that of its oldest running member; empty without quorum, or if no member can hold
   *     the VIP
   */
  public record Cluster(String id, Optional<ParsedConfig> config) {}

  public Host host(String name) {
    return requireNonNull(hosts.get(name), name);
  }

  static RackView of(RackState state, EtcdMembership etcd) {
    Map<String, Host> hosts = new LinkedHashMap<>();
    state.servers.forEach(
        (name, server) -> hosts.put(name, hostOf(server, state.delaysOf(server))));
    List<Cluster> clusters = new ArrayList<>();
    for (EtcdCluster each : state.clusters) {
      Optional<ParsedConfig> config =
          etcd.hasQuorum(each) && etcd.up(each).stream().anyMatch(RackView::mayHoldEndpoint)
              ? etcd.up(each).get(0).config()
              : Optional.empty();
      clusters.add(new Cluster(each.id, config));
    }
    return new RackView(Collections.unmodifiableMap(hosts), clusters, List.copyOf(state.events));
  }

  /** An endpoint that no config has as a VIP stands for a load balancer. */
  private static boolean mayHoldEndpoint(RackServer member) {
    String host =
        member.config().orElseThrow().endpoint().replaceAll("^\\w+://\\[?|]?(:\\d+)?/?$", "");
    return !member.network().orElseThrow().strandsVip(host);
  }

  private static Host hostOf(RackServer server, Delays delays) {
    return new Host(
        server.hardware,
        server.poweredOn,
        server.retired,
        Set.copyOf(server.faults),
        delays,
        Map.copyOf(server.data),
        server.live().map(session -> talosOf(server, session)));
  }

  private static Talos talosOf(RackServer server, BootSession session) {
    return new Talos(
        requireNonNull(server.installation).image(),
        session.bootId,
        server.identity,
        server.config(),
        server.hostname(),
        server.addresses(),
        Optional.ofNullable(session.certificate),
        server.started().isPresent(),
        session.shutdown != null && session.shutdown.drains());
  }
}
