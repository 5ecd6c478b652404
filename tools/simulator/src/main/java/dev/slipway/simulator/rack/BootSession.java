package dev.slipway.simulator.rack;

import dev.slipway.simulator.config.ParsedConfig;
import dev.slipway.simulator.config.TalosImage;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a node holds in memory between a boot and the next loss of power. */
final class BootSession {
  UUID bootId = UUID.randomUUID();

  /** Null in maintenance mode. */
  @Nullable ParsedConfig config;

  /** When the services of a configured node are up; null once they are. */
  @Nullable Instant startingUntil;

  /** When the boot stopped at a value of the config. The API answers, and nothing else starts. */
  @Nullable Instant bootFailedAt;

  /** What Upgrade has pulled. It has a containerd of its own, which keeps nothing on disk. */
  Set<String> installers = new TreeSet<>();

  /** What the streaming Upgrade has written for the next boot. */
  @Nullable TalosImage installed;

  /** When a config that is being tried gives way to {@link #beforeTry}. */
  @Nullable Instant tryEndsAt;

  @Nullable ParsedConfig beforeTry;
  @Nullable ApiCertificate certificate;
  @Nullable Instant joinsEtcdAt;
  boolean leftEtcd;
  @Nullable PendingShutdown shutdown;
}
