package dev.slipway.common.config;

import io.smallrye.config.ConfigMapping;
import io.smallrye.config.WithConverter;
import io.smallrye.config.WithDefault;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The settings that every service has. */
@ConfigMapping(prefix = "slipway")
public interface ServiceConfig {
  /**
   * A name that is unique to this instance and survives its restart. With it, a restarted instance
   * gets its shards back at once; without it, after 6 s.
   */
  Optional<String> instance();

  /**
   * The kubeconfig of the management cluster, which has the BareMetalHosts and the Secrets. Left
   * out, the Pod's service account is used, or else {@code ~/.kube/config}.
   */
  Optional<Path> managementKubeconfig();

  /** The folder for caches of git repositories and charts. Nothing there is needed to recover. */
  @WithDefault("${java.io.tmpdir}/slipway")
  Path workDir();

  /**
   * Whether {@code file://} sources may read the service's disk. {@code slipway up} turns it on.
   */
  @WithDefault("false")
  boolean allowFileSources();

  /**
   * Where people reach the gateway, such as {@code https://slipway.example.com}. Notifications link
   * to it, and the OIDC issuer sends people back to it. {@code slipway up} sets it.
   */
  @WithConverter(PublicUrl.FromSetting.class)
  Optional<PublicUrl> publicUrl();

  DatabaseConfig database();

  TopicConfig topics();

  QueueConfig queue();

  PrometheusConfig prometheus();

  /** The Prometheus of a spec that names none. */
  interface PrometheusConfig {
    /** The Prometheus to query for a spec that names none. {@code slipway up} sets it. */
    Optional<String> url();

    /**
     * The namespaces that may use that Prometheus, each as {@code NAMESPACE} or {@code
     * NAMESPACE=TENANT}, joined by commas. {@code *} stands for all others. {@code slipway up} sets
     * it to {@code default}.
     */
    Optional<List<String>> namespaces();

    /**
     * The {@code X-Scope-OrgID} of a namespace that is listed without a tenant. Left out, the
     * namespace's own name.
     */
    Optional<String> tenant();

    /**
     * A mounted Secret with the login for that Prometheus. It has the same keys as a spec's {@code
     * prometheus.secretRef}.
     */
    Optional<Path> credentialsDir();
  }

  /** The PostgreSQL server. */
  interface DatabaseConfig {
    /**
     * The server, as {@code postgresql://HOST:PORT/DATABASE}. The parameters {@code sslmode} and
     * {@code sslrootcert} turn TLS on. Each service creates and migrates its own schema.
     */
    String url();

    /** The PostgreSQL user. */
    String user();

    /** That user's password. */
    String password();
  }

  /** The topics. Partitions and replicas apply to those that have to be created. */
  interface TopicConfig {
    /** What the names of Slipway's topics and consumer groups start with. */
    @WithDefault("slipway.")
    String prefix();

    /** The partitions of a topic that has to be created. */
    @WithDefault("4")
    int partitions();

    /**
     * The replicas of a topic that has to be created. Left out, 3, or the number of brokers if that
     * is lower.
     */
    Optional<Short> replicas();
  }

  /** The work queue of each service. */
  interface QueueConfig {
    /**
     * How many runs of a service go at once. Half of the threads are kept for clusters that have no
     * run under way. One namespace holds at most three quarters of what the others leave.
     */
    @WithDefault("256")
    int threads();

    /**
     * How many of those threads one cluster may hold, so that a dead cluster delays no other. The
     * reconciler allows eight times as many.
     */
    @WithDefault("4")
    int threadsPerCluster();
  }
}
