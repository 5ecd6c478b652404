package dev.slipway.cli.local;

import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.servers.kafka.KafkaUser;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a folder remembers from one {@code up} to the next.
 *
 * @param management empty for the local API server
 * @param instances how many processes run each service
 * @param neverStarted the first {@code up} failed, so the management cluster may still be chosen
 * @param passwords those of {@link #LOGINS}; {@link #merge} makes each that is missing
 */
@RecordBuilder
record FolderSettings(
    Optional<UserKubeconfig> management,
    int simulatedHosts,
    boolean split,
    int instances,
    boolean neverStarted,
    String token,
    String databasePassword,
    Map<String, String> passwords,
    Map<String, Integer> ports)
    implements FolderSettingsBuilder.With {

  static final String ALL_IN_ONE = "all-in-one";
  static final int MOST_INSTANCES = 9;
  static final List<String> SERVICES =
      List.of("gateway", "inventory", "talos", "pools", "addons", "reconciler", "promotion");
  static final String PROMETHEUS_LOGIN = "prometheus";
  static final List<String> LOGINS =
      Stream.concat(
              Stream.of(KafkaUser.values()).map(FolderSettings::loginOf),
              Stream.of(PROMETHEUS_LOGIN))
          .toList();

  /** The options of one {@code up}. One that is left out keeps its earlier value. */
  record Options(
      Optional<UserKubeconfig> management,
      Optional<Integer> simulatedHosts,
      Optional<Boolean> split,
      Optional<Integer> instances) {}

  FolderSettings {
    passwords = Map.copyOf(passwords);
    ports = Map.copyOf(ports);
  }

  /** The settings of a new folder, with new secrets and no ports yet. */
  static FolderSettings fresh() {
    return new FolderSettings(
        Optional.empty(), 0, false, 1, true, secret(), secret(), Map.of(), Map.of());
  }

  /** Applies the options. It refuses another management cluster, which would lack the Secrets. */
  FolderSettings merge(Options options) {
    Optional<UserKubeconfig> next =
        neverStarted ? options.management() : options.management().or(() -> management);
    Optional<String> from = management.map(UserKubeconfig::server);
    Optional<String> to = next.map(UserKubeconfig::server);
    if (!neverStarted && !from.equals(to)) {
      throw new CommandFailure(
          "--kubeconfig: this folder keeps its Secrets in %s and cannot switch to %s. Use another --dir."
              .formatted(from.orElse("its own local API server"), to.orElse("")));
    }
    Map<String, String> completed = new HashMap<>(passwords);
    LOGINS.forEach(login -> completed.computeIfAbsent(login, unused -> secret()));
    return new FolderSettings(
        next,
        options.simulatedHosts().orElse(simulatedHosts),
        options.split().orElse(split),
        options.instances().orElse(instances),
        false,
        token,
        databasePassword,
        completed,
        ports);
  }

  String kafkaPassword(KafkaUser user) {
    return Objects.requireNonNull(passwords.get(loginOf(user)), user.username());
  }

  Map<String, String> kafkaClient(KafkaUser user) {
    return user.clientSettings(address("kafka"), kafkaPassword(user));
  }

  /** Empty until this release has run {@code up} in the folder. */
  Optional<String> prometheusPassword() {
    return Optional.ofNullable(passwords.get(PROMETHEUS_LOGIN));
  }

  /** The names of the service processes. */
  List<String> services() {
    return processes().stream().map(ServiceInstance::name).toList();
  }

  List<ServiceInstance> processes() {
    return ServiceInstance.of(split ? SERVICES : List.of(ALL_IN_ONE), instances);
  }

  /** All-in-one listens on the gateway's port, so that clients need not know which runs. */
  int port(String name) {
    return Objects.requireNonNull(ports.get(name.replace(ALL_IN_ONE, "gateway")), name);
  }

  String address(String name) {
    return "127.0.0.1:" + port(name);
  }

  URI url(String name) {
    return URI.create("http://" + address(name));
  }

  @Override
  public String toString() {
    return "Settings[%s, %d simulated hosts, %s, %s]"
        .formatted(management, simulatedHosts, services(), ports);
  }

  private static String loginOf(KafkaUser user) {
    return "kafka." + user.username();
  }

  private static String secret() {
    byte[] bytes = new byte[24];
    new SecureRandom().nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
