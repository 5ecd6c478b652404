package dev.slipway.simulator.rack;

import dev.slipway.simulator.config.BadConfigException;
import dev.slipway.simulator.config.ConfigCheck;
import dev.slipway.simulator.config.MachineConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a server through what time alone brings about: booting, starting services and shutting
 * down.
 */
final class Lifecycle {
  static final Duration STEP = Duration.ofMillis(300);
  private static final Logger LOG = LoggerFactory.getLogger(Lifecycle.class);

  private final RackState state;
  private final Etcd etcd;
  private final ConfigCheck check;

  Lifecycle(RackState state, Etcd etcd, ConfigCheck check) {
    this.state = state;
    this.etcd = etcd;
    this.check = check;
  }

  void advance(Server server, Instant now) {
    if (due(server.bootsAt, now)) {
      boot(server, now);
    }
    Session session = server.live().orElse(null);
    if (session == null) {
      return;
    }
    if (due(session.startingUntil, now)) {
      session.startingUntil = null;
    }
    if (due(session.tryEndsAt, now)) {
      session.config = session.beforeTry;
      session.tryEndsAt = null;
      session.beforeTry = null;
    }
    Shutdown shutdown = session.shutdown;
    if (shutdown != null && due(shutdown.at(), now)) {
      session.shutdown = null;
      shutDown(server, shutdown, now);
    }
  }

  /** Returns the times at which something is to happen to the server. */
  static Stream<Instant> deadlines(Server server) {
    Stream<Instant> ofSession =
        server.live().stream()
            .flatMap(
                session ->
                    Stream.of(
                            Optional.ofNullable(session.startingUntil),
                            Optional.ofNullable(session.tryEndsAt),
                            Optional.ofNullable(session.joinsEtcdAt),
                            Optional.ofNullable(session.shutdown).map(Shutdown::at))
                        .flatMap(Optional::stream));
    return Stream.concat(Optional.ofNullable(server.bootsAt).stream(), ofSession);
  }

  static void configure(Server server, Session session, MachineConfig config, Instant now) {
    server.savedConfig = config;
    session.config = config;
    session.certificate = null;
    session.startingUntil = now.plus(STEP);
  }

  private void boot(Server server, Instant now) {
    server.bootsAt = null;
    Server.Installation installation = server.installation;
    if (installation == null || server.faults.contains(Fault.BOOT)) {
      return;
    }
    server.bootedBefore = true;
    Optional<MachineConfig> config;
    try {
      config = Optional.ofNullable(server.savedConfig).or(() -> userData(installation));
    } catch (BadConfigException e) {
      // Talos reads such data again and again, and never gets as far as its API.
      LOG.warn(
          "{}: the user data is not a valid config for Talos {}, so the node serves no API. Check it with `talosctl validate --mode cloud`, and check its Kubernetes version.",
          server.name(),
          installation.image().version());
      return;
    }
    Session session = new Session();
    config.ifPresent(found -> configure(server, session, found, now));
    server.session = session;
    LOG.info(
        "{}: Talos {} booted {}",
        server.name(),
        installation.image().version(),
        config.isPresent() ? "with a config" : "into maintenance mode");
  }

  private Optional<MachineConfig> userData(Server.Installation installation) {
    if (!installation.image().readsConfigDrive() || installation.drive().userData().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(check.accept(installation.drive().userData(), installation.image()));
  }

  private void shutDown(Server server, Shutdown shutdown, Instant now) {
    if (shutdown.graceful() && server.etcdData != null && !etcd.leave(server)) {
      LOG.warn("{}: the reset failed, because the node could not leave etcd", server.name());
      return;
    }
    if (!shutdown.wipes().isEmpty()) {
      state.record(
          "wipe", server, now, shutdown.cause() + " of " + String.join(", ", shutdown.wipes()));
    }
    if (shutdown.upgradeTo() != null && !Upgrades.install(server, shutdown.upgradeTo())) {
      LOG.warn(
          "{}: the upgrade to {} failed, and the old Talos boots",
          server.name(),
          shutdown.upgradeTo());
    }
    if (shutdown.restart()) {
      state.record("reboot", server, now, shutdown.cause());
      server.stop();
      server.bootsAt = now.plus(STEP.multipliedBy(2));
    } else {
      server.powerOff();
    }
    shutdown.wipes().forEach(server::wipe);
  }

  private static boolean due(@Nullable Instant time, Instant now) {
    return time != null && !now.isBefore(time);
  }
}
