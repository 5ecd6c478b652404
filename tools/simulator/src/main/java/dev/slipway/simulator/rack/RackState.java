package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * All that the rack remembers. It is one file, so that a change and its entry in the record are
 * saved together or not at all.
 */
final class RackState {
  private static final Logger LOG = LoggerFactory.getLogger(RackState.class);

  HostHardware.Range range = HostHardware.Range.pick(new SecureRandom());
  Map<String, RackServer> servers = new LinkedHashMap<>();

  /** Oldest first. */
  List<EtcdCluster> clusters = new ArrayList<>();

  List<HostEvent> events = new ArrayList<>();
  Delays delays = Delays.NONE;

  Delays delaysOf(RackServer server) {
    return server.delays == null ? delays : server.delays;
  }

  /** Turns a server off from outside, whatever it is doing. */
  void cutPower(RackServer server, Instant now) {
    if (server.wiping != null) {
      record("wipe-interrupted", server, now, "the power went before the reset had wiped");
    }
    server.powerOff();
  }

  RackServer server(String name) {
    return requireNonNull(servers.get(name), name);
  }

  void record(String event, RackServer server, Instant now, String cause) {
    String cluster = server.savedConfig == null ? null : server.savedConfig.clusterName();
    events.add(new HostEvent(event, server.name(), now, cluster, cause));
    LOG.info("{}: {} ({})", server.name(), event, cause);
  }
}
