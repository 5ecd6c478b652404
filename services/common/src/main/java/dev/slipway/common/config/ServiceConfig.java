package dev.slipway.common.config;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings that every service has. */
@ConfigMapping(prefix = "slipway")
public interface ServiceConfig {
  /** A name that this instance keeps across restarts, so that it gets its shards back at once. */
  Optional<String> instance();

  /** The management cluster's kubeconfig; left out, the Pod's service account is used. */
  Optional<Path> managementKubeconfig();

  /** Where caches go. Nothing there is needed to recover. */
  @WithDefault("${java.io.tmpdir}/slipway")
  Path workDir();

  /** Whether file:// sources may read this machine's disk. */
  @WithDefault("false")
  boolean allowFileSources();

  DatabaseConfig database();

  TopicConfig topics();

  QueueConfig queue();

  PrometheusConfig prometheus();

  /** The Prometheus of a spec that names none. */
  interface PrometheusConfig {
    Optional<String> url();

    /** Those that it serves, each as NAMESPACE or NAMESPACE=TENANT. * stands for all others. */
    Optional<List<String>> namespaces();

    /** For a namespace that is listed without a tenant. Left out, the namespace's own name. */
    Optional<String> tenant();

    /** A mounted Secret with the keys that a spec's {@code prometheus.secretRef} may hold. */
    Optional<Path> credentialsDir();
  }

  /** The PostgreSQL server. */
  interface DatabaseConfig {
    String url();

    String user();

    String password();
  }

  /** The topics. Partitions and replicas apply to those that have to be created. */
  interface TopicConfig {
    @WithDefault("slipway.")
    String prefix();

    @WithDefault("4")
    int partitions();

    /** Left out, the broker's default. */
    Optional<Short> replicas();
  }

  /** The work queue of each service. */
  interface QueueConfig {
    @WithDefault("256")
    int threads();

    /** How many of those one cluster may hold, so that a dead one delays no other. */
    @WithDefault("4")
    int threadsPerCluster();
  }
}
