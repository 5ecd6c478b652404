package dev.slipway.simulator.rack;

import static java.util.Objects.requireNonNull;

import dev.slipway.simulator.config.BadConfigException;
import dev.slipway.simulator.config.BootRules;
import dev.slipway.simulator.config.ConfigValidator;
import dev.slipway.simulator.config.ParsedConfig;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Carries out what is due on a server: booting, starting services and shutting down. */
record BootLifecycle(RackState state, EtcdMembership etcd, ConfigValidator check) {
  static final Duration STEP = Duration.ofMillis(300);
  private static final Duration PAUSE_AFTER_FAILURE = Duration.ofMinutes(35);
  private static final Logger LOG = LoggerFactory.getLogger(BootLifecycle.class);

  void advance(RackServer server, Instant now) {
    if (due(wipeEndsAt(server), now)) {
      finish(server, requireNonNull(server.wiping).reset(), now);
    }
    if (due(bootEndsAt(server), now)) {
      boot(server, now);
    }
    BootSession session = server.live().orElse(null);
    if (session == null) {
      return;
    }
    if (due(session.startingUntil, now)) {
      startServices(server, session, now);
    }
    if (due(givesUpAt(session), now)) {
      session.shutdown = PendingShutdown.reboot(now, "a failed boot", null);
    }
    if (due(session.tryEndsAt, now)) {
      session.config = session.beforeTry;
      session.tryEndsAt = null;
      session.beforeTry = null;
    }
    PendingShutdown shutdown = session.shutdown;
    if (shutdown != null && due(shutdown.at(), now)) {
      session.shutdown = null;
      shutDown(server, shutdown, now);
    }
  }

  /** Returns the times at which something is to happen to the server. */
  Stream<Instant> deadlines(RackServer server) {
    Stream<@Nullable Instant> ofSession =
        server.live().stream()
            .flatMap(
                session ->
                    Stream.of(
                        session.startingUntil,
                        session.tryEndsAt,
                        session.joinsEtcdAt,
                        givesUpAt(session),
                        session.shutdown == null ? null : session.shutdown.at()));
    return Stream.concat(Stream.of(bootEndsAt(server), wipeEndsAt(server)), ofSession)
        .flatMap(Stream::ofNullable);
  }

  static void configure(RackServer server, BootSession session, ParsedConfig config, Instant now) {
    server.savedConfig = config;
    session.config = config;
    session.certificate = null;
    session.startingUntil = now.plus(STEP);
  }

  // Delays are added here and not when a step begins, so that a new setting ends a wait.
  private @Nullable Instant bootEndsAt(RackServer server) {
    return server.bootsAt == null ? null : server.bootsAt.plus(state.delaysOf(server).boot());
  }

  private @Nullable Instant wipeEndsAt(RackServer server) {
    return server.wiping == null
        ? null
        : server.wiping.since().plus(STEP).plus(state.delaysOf(server).wipe());
  }

  private static @Nullable Instant givesUpAt(BootSession session) {
    return session.bootFailedAt == null ? null : session.bootFailedAt.plus(PAUSE_AFTER_FAILURE);
  }

  private void startServices(RackServer server, BootSession session, Instant now) {
    session.startingUntil = null;
    Optional.ofNullable(session.config)
        .flatMap(BootRules::objection)
        .ifPresent(
            objection -> {
              session.bootFailedAt = now;
              state.record("boot-failed", server, now, objection);
            });
  }

  private void boot(RackServer server, Instant now) {
    server.bootsAt = null;
    RackServer.Installation installation = server.installation;
    if (installation == null || server.faults.contains(HostFault.BOOT)) {
      return;
    }
    server.bootedBefore = true;
    Optional<ParsedConfig> config;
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
    BootSession session = new BootSession();
    config.ifPresent(found -> configure(server, session, found, now));
    server.session = session;
    LOG.info(
        "{}: Talos {} booted {}",
        server.name(),
        installation.image().version(),
        config.isPresent() ? "with a config" : "into maintenance mode");
  }

  private Optional<ParsedConfig> userData(RackServer.Installation installation) {
    if (!installation.image().readsConfigDrive() || installation.drive().userData().isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(check.accept(installation.drive().userData(), installation.image()));
  }

  private void shutDown(RackServer server, PendingShutdown shutdown, Instant now) {
    if (shutdown.graceful() && server.etcdData != null && !etcd.leave(server)) {
      LOG.warn("{}: the reset failed, because the node could not leave etcd", server.name());
      return;
    }
    if (shutdown.wipes().isEmpty()) {
      finish(server, shutdown, now);
    } else {
      // Talos stops its API first, so silence does not mean that the disk is wiped.
      server.stop();
      server.wiping = new RackServer.Wiping(shutdown, now);
    }
  }

  private void finish(RackServer server, PendingShutdown shutdown, Instant now) {
    if (!shutdown.wipes().isEmpty()) {
      state.record(
          "wipe", server, now, shutdown.cause() + " of " + String.join(", ", shutdown.wipes()));
    }
    if (shutdown.upgradeTo() != null && !UpgradeRules.install(server, shutdown.upgradeTo())) {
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
