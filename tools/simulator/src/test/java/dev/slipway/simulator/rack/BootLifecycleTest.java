package dev.slipway.simulator.rack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class BootLifecycleTest {
  private final RackState state = new RackState();
  private final EtcdMembership etcd = new EtcdMembership(state);
  // Every config here is on disk already, so none is validated.
  private final BootLifecycle lifecycle =
      new BootLifecycle(state, etcd, new ConfigValidator(Path.of("none")));
  private final RackServer server = new RackServer(HostHardware.of(1, state.range));
  private Instant now = Instant.EPOCH;

  @Test
  void aSlowServerAnswersAfterFifteenMinutes() {
    state.delays = scaled(1);
    powerOn("machine: {type: worker}");

    pass(Duration.ofSeconds(899));
    assertThat(server.live()).isEmpty();
    pass(Duration.ofSeconds(2));
    assertThat(server.started()).isPresent();
  }

  @Test
  void aServersOwnDelaysReplaceTheRacksAndEndAWaitUnderWay() {
    state.delays = scaled(1);
    powerOn("machine: {type: worker}");
    pass(Duration.ofSeconds(60));

    server.delays = Delays.NONE;
    pass(Duration.ofSeconds(1));

    assertThat(server.started()).isPresent();
  }

  @Test
  void aResetIsSilentBeforeItHasWipedAndEndsALastMemberWithNoLossOfQuorum() {
    resetSlowly();
    assertThat(server.live()).isEmpty();
    assertThat(server.installation).isNotNull();

    pass(Duration.ofSeconds(30));

    assertThat(server.installation).isNull();
    assertThat(server.poweredOn).isFalse();
    assertThat(events()).containsExactly("bootstrap", "wipe");
  }

  @Test
  void aPowerCutDuringAResetLeavesTheDiskWhole() {
    resetSlowly();

    state.cutPower(server, now);
    pass(Duration.ofHours(1));

    assertThat(server.savedConfig).isNotNull();
    assertThat(server.etcdData).isNotNull();
    assertThat(events()).containsExactly("bootstrap", "wipe-interrupted");
  }

  @Test
  void aFileWithNoOpStopsEachBoot() {
    powerOn("machine: {type: worker, files: [{path: /var/a, content: b}]}");

    pass(Duration.ofMinutes(36));

    assertThat(server.live()).isPresent();
    assertThat(server.started()).isEmpty();
    assertThat(events()).containsExactly("boot-failed", "reboot", "boot-failed");
  }

  private void resetSlowly() {
    powerOn("machine: {type: controlplane}");
    pass(Duration.ofSeconds(1));
    etcd.bootstrap(server, now);
    etcd.settle(now);
    state.delays = scaled(1);
    server.session.shutdown =
        new PendingShutdown(
            now, "Reset call", false, List.of(PendingShutdown.SYSTEM_DISK), false, null);
    pass(Duration.ofSeconds(1));
  }

  private void powerOn(String config) {
    state.servers.put(server.name(), server);
    server.installation =
        new RackServer.Installation(
            new TalosImage("v1.12.6", "openstack", null), new ConfigDrive("", "a"), "/dev/sda");
    server.savedConfig = ParsedConfig.parse(config);
    server.poweredOn = true;
    server.bootsAt = now;
  }

  /** Looks only at the deadlines, as the rack's timer does. */
  private void pass(Duration time) {
    Instant end = now.plus(time);
    for (var next = nextBefore(end); next.isPresent(); next = nextBefore(end)) {
      now = next.get().isAfter(now) ? next.get() : now;
      lifecycle.advance(server, now);
      etcd.settle(now);
    }
    now = end;
  }

  private Optional<Instant> nextBefore(Instant end) {
    return lifecycle.deadlines(server).filter(end::isAfter).min(Comparator.naturalOrder());
  }

  private static Delays scaled(double scale) {
    return new Delays(scale, null, null, null, null, null, null);
  }

  private List<String> events() {
    return state.events.stream().map(HostEvent::event).toList();
  }
}
