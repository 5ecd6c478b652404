package dev.slipway.simulator.rack;

import dev.slipway.simulator.config.HostnameRules;
import dev.slipway.simulator.rack.EtcdCluster.Member;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** Bootstraps, joins and leaves etcd clusters, and notices when one loses quorum. */
final class EtcdMembership {
  /** How long a control plane takes to join. A Bootstrap in that time founds a second cluster. */
  private static final Duration JOIN_TIME = Duration.ofMillis(1500);

  private final RackState state;

  EtcdMembership(RackState state) {
    this.state = state;
  }

  void bootstrap(RackServer server, Instant now) {
    bootstrap(server, now, new EtcdCluster());
  }

  void bootstrap(RackServer server, Instant now, EtcdCluster cluster) {
    boolean second =
        state.clusters.stream()
            .anyMatch(old -> holders(old).anyMatch(other -> samePeers(other, server)));
    state.clusters.add(cluster);
    add(cluster, server);
    server.live().orElseThrow().leftEtcd = false;
    state.record(
        "bootstrap",
        server,
        now,
        second ? "a second cluster, beside one with the same secrets" : "a new cluster");
  }

  /** Returns the cluster in which this server's member is up. */
  Optional<EtcdCluster> runningOn(RackServer server) {
    return state.clusters.stream().filter(cluster -> up(cluster).contains(server)).findFirst();
  }

  /**
   * Returns a cluster with quorum that this control plane can reach, whether or not it is a member.
   */
  Optional<EtcdCluster> reachableFrom(RackServer server) {
    return runningOn(server)
        .or(
            () ->
                state.clusters.stream()
                    .filter(this::hasQuorum)
                    .filter(cluster -> samePeers(up(cluster).get(0), server))
                    .findFirst())
        .filter(this::hasQuorum);
  }

  List<RackServer> up(EtcdCluster cluster) {
    return holders(cluster).filter(RackServer::canRunEtcd).toList();
  }

  boolean hasQuorum(EtcdCluster cluster) {
    return QuorumRules.holds(cluster.members.size(), up(cluster).size());
  }

  /** Removes a member, unless etcd would refuse. */
  boolean remove(EtcdCluster cluster, Member member) {
    RackServer server = state.server(member.host());
    List<RackServer> up = up(cluster);
    boolean memberIsUp = up.contains(server) && holdsDataOf(cluster, member);
    return QuorumRules.mayRemove(cluster.members.size(), up.size(), memberIsUp)
        && cluster.members.remove(member);
  }

  /** Removes the server's own member and data, unless etcd would refuse. */
  boolean leave(RackServer server) {
    Optional<EtcdCluster> cluster = reachableFrom(server);
    if (cluster.isEmpty() || server.etcdData == null) {
      return false;
    }
    Optional<Member> own =
        cluster.get().members.stream()
            .filter(
                member -> member.host().equals(server.name()) && holdsDataOf(cluster.get(), member))
            .findFirst();
    if (own.isPresent() && !remove(cluster.get(), own.get())) {
      return false;
    }
    server.etcdData = null;
    server.live().orElseThrow().leftEtcd = true;
    return true;
  }

  void settle(Instant now) {
    // A cluster whose last data is wiped has ended, which is not a loss of quorum.
    state.clusters.removeIf(cluster -> holders(cluster).findAny().isEmpty());
    state.servers.values().forEach(server -> join(server, now));
    for (EtcdCluster cluster : state.clusters) {
      cluster.members.replaceAll(member -> atPresentAddress(cluster, member));
      List<String> up = up(cluster).stream().map(RackServer::name).toList();
      boolean holds = hasQuorum(cluster);
      if (!holds
          && !cluster.quorum.isEmpty()
          && !holders(cluster).allMatch(RackServer::beingErased)) {
        String last =
            cluster.quorum.stream()
                .filter(host -> !up.contains(host))
                .findFirst()
                .orElse(cluster.quorum.get(0));
        state.record(
            "quorum-lost",
            state.server(last),
            now,
            up.size() + " of " + cluster.members.size() + " members are up");
      }
      cluster.quorum = holds ? up : List.of();
    }
  }

  /** Talos updates its member's peer URL when its address changes. */
  private Member atPresentAddress(EtcdCluster cluster, Member member) {
    RackServer server = state.server(member.host());
    return holdsDataOf(cluster, member) && server.canRunEtcd()
        ? new Member(member.id(), member.hostname(), member.host(), server.addresses().get(0))
        : member;
  }

  private void join(RackServer server, Instant now) {
    BootSession session = server.session;
    if (session == null) {
      return;
    }
    Optional<EtcdCluster> cluster =
        server.etcdData == null && server.canRunEtcd() ? reachableFrom(server) : Optional.empty();
    if (cluster.isEmpty()) {
      session.joinsEtcdAt = null;
    } else if (session.joinsEtcdAt == null) {
      session.joinsEtcdAt = now.plus(JOIN_TIME);
    } else if (!now.isBefore(session.joinsEtcdAt)) {
      EtcdCluster found = cluster.get();
      // Talos takes a member with its own hostname for its former self, even if that one is alive.
      found.members.stream()
          .filter(member -> member.hostname().equals(memberName(server)))
          .findFirst()
          .ifPresent(member -> remove(found, member));
      session.joinsEtcdAt = now.plus(JOIN_TIME);
      if (QuorumRules.mayAdd(found.members.size(), up(found).size())) {
        add(found, server);
        session.joinsEtcdAt = null;
      }
    }
  }

  private void add(EtcdCluster cluster, RackServer server) {
    long id = ThreadLocalRandom.current().nextLong();
    cluster.members.add(
        new Member(
            id,
            memberName(server),
            server.name(),
            server.addresses().stream().findFirst().orElse(server.hardware.address())));
    server.etcdData = new RackServer.EtcdData(cluster.id, id);
  }

  private Stream<RackServer> holders(EtcdCluster cluster) {
    return cluster.members.stream()
        .filter(member -> holdsDataOf(cluster, member))
        .map(member -> state.server(member.host()));
  }

  private boolean holdsDataOf(EtcdCluster cluster, Member member) {
    return new RackServer.EtcdData(cluster.id, member.id())
        .equals(state.server(member.host()).etcdData);
  }

  private static String memberName(RackServer server) {
    return HostnameRules.withoutDomain(server.hostname().orElseThrow());
  }

  private static boolean samePeers(RackServer one, RackServer other) {
    return one.savedConfig != null
        && other.savedConfig != null
        && one.savedConfig.shares(other.savedConfig, "/cluster/etcd/ca/crt", "/cluster/id");
  }
}
