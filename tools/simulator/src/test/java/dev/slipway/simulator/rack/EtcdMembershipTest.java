package dev.slipway.simulator.rack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import dev.slipway.talos.api.wire.UpgradeCall;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class EtcdMembershipTest {
  private static final ParsedConfig CONTROL_PLANE =
      ParsedConfig.parse("machine: {type: controlplane}");

  private final RackState state = new RackState();
  private final EtcdMembership etcd = new EtcdMembership(state);
  private Instant now = Instant.EPOCH;

  @Test
  void losingOneOfThreeKeepsQuorumAndLosingTwoIsRecordedOnce() {
    List<RackServer> servers = clusterOf("a", "b", "c");

    servers.get(0).powerOff();
    settle();
    assertThat(events()).containsExactly("bootstrap host-1");
    servers.get(2).powerOff();
    settle();
    assertThat(events()).containsExactly("bootstrap host-1", "quorum-lost host-3");
  }

  @Test
  void withOneOfThreeDownOnlyThatOneCanBeRemoved() {
    clusterOf("a", "b", "c").get(2).faults.add(HostFault.ETCD);

    assertThat(etcd.remove(cluster(), cluster().members.get(0))).isFalse();
    assertThat(etcd.remove(cluster(), cluster().members.get(2))).isTrue();
  }

  @Test
  void nobodyJoinsWhileAMemberIsDown() {
    clusterOf("a", "b", "c").get(2).powerOff();
    RackServer spare = controlPlane("d");

    settle();
    assertThat(spare.etcdData).isNull();
    etcd.remove(cluster(), cluster().members.get(2));
    settle();
    assertThat(cluster().members)
        .extracting(EtcdCluster.Member::hostname)
        .containsExactly("a", "b", "d");
  }

  @Test
  void aJoiningNodeEvictsTheMemberWithItsHostname() {
    clusterOf("a", "b", "c").get(2).powerOff();
    controlPlane("c");

    settle();

    assertThat(cluster().members)
        .extracting(EtcdCluster.Member::host)
        .containsExactly("host-1", "host-2", "host-4");
  }

  @Test
  void aNodeThatLeftStaysOutAndTheLastCannotLeave() {
    List<RackServer> servers = clusterOf("a", "b");

    assertThat(etcd.leave(servers.get(1))).isTrue();
    settle();

    assertThat(cluster().members).hasSize(1);
    assertThat(etcd.leave(servers.get(0))).isFalse();
  }

  @Test
  void wipingTheLastMemberEndsTheClusterWithNoLossOfQuorum() {
    RackServer last = clusterOf("a").get(0);

    last.powerOff();
    last.wipe(PendingShutdown.SYSTEM_DISK);
    settle();

    assertThat(state.clusters).isEmpty();
    assertThat(events()).containsExactly("bootstrap host-1");
  }

  @Test
  void aControlPlaneRefusesAnUpgradeWithTwoMembersUnlessForced() {
    RackServer server = clusterOf("a", "b").get(0);

    assertThatThrownBy(() -> upgrade(server, false)).hasMessageContaining("two members");
    assertThat(upgrade(server, true).upgradeTo()).isEqualTo("example.com/installer:v1.12.7");
  }

  @Test
  void aControlPlaneRefusesAnUpgradeWhileAMemberIsDown() {
    List<RackServer> servers = clusterOf("a", "b", "c");
    assertThat(upgrade(servers.get(0), false).restart()).isTrue();

    servers.get(2).faults.add(HostFault.ETCD);

    assertThatThrownBy(() -> upgrade(servers.get(0), false)).hasMessageContaining("healthy");
  }

  @Test
  void theInstallerLeavesTheOldVersionAfterTooLongAStepOrAFault() {
    RackServer server = controlPlane("a");
    assertThat(UpgradeRules.install(server, "v1.15.0")).isFalse();
    assertThat(UpgradeRules.install(server, "v1.10.0")).isFalse();
    assertThat(UpgradeRules.install(server, "v1.12.7")).isTrue();

    server.faults.add(HostFault.FALLBACK);

    assertThat(UpgradeRules.install(server, "v1.12.8")).isFalse();
    assertThat(server.installation.image().version()).isEqualTo("v1.12.7");
  }

  @Test
  void aNodeWithInvalidUserDataServesNoApi() {
    RackServer server = controlPlane("a");
    server.stop();
    server.savedConfig = null;
    server.installation =
        new RackServer.Installation(
            server.installation.image(),
            new ConfigDrive("machine: {misspelt: true}", "a"),
            "/dev/sda");
    server.bootsAt = now;

    new BootLifecycle(state, etcd, new ConfigValidator(Toolchain.standard().find(Tool.TALOSCTL)))
        .advance(server, now);

    assertThat(server.bootedBefore).isTrue();
    assertThat(server.live()).isEmpty();
  }

  private PendingShutdown upgrade(RackServer server, boolean force) {
    return UpgradeRules.accept(
        new Rack.Locked(state, etcd, now),
        server,
        UpgradeCall.newBuilder()
            .setInstallerImage("example.com/installer:v1.12.7")
            .setForce(force)
            .build());
  }

  private List<RackServer> clusterOf(String... hostnames) {
    List<RackServer> servers = Stream.of(hostnames).map(this::controlPlane).toList();
    etcd.bootstrap(servers.get(0), now);
    settle();
    return servers;
  }

  private RackServer controlPlane(String hostname) {
    RackServer server = new RackServer(HostHardware.of(state.servers.size() + 1, state.range));
    server.installation =
        new RackServer.Installation(
            new TalosImage("v1.12.6", "openstack", null),
            new ConfigDrive("", hostname),
            "/dev/sda");
    server.savedConfig = CONTROL_PLANE;
    server.session = new BootSession();
    server.session.config = CONTROL_PLANE;
    state.servers.put(server.name(), server);
    return server;
  }

  /** Looks twice, a minute apart, which is time enough for a join. */
  private void settle() {
    etcd.settle(now);
    now = now.plus(Duration.ofMinutes(1));
    etcd.settle(now);
  }

  private EtcdCluster cluster() {
    return state.clusters.get(0);
  }

  private List<String> events() {
    return state.events.stream().map(event -> event.event() + " " + event.host()).toList();
  }
}
