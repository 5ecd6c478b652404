package dev.slipway.cli.local;

import dev.slipway.model.event.Topics;
import dev.slipway.servers.Digest;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaServer;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.kubernetes.ApiServer;
import dev.slipway.servers.kubernetes.ClusterKeys;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.servers.kubernetes.Etcd;
import dev.slipway.servers.postgres.PostgresServer;
import dev.slipway.servers.process.Jvm;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.StopPolicy;
import dev.slipway.servers.prometheus.PrometheusServer;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Works out which processes a folder's settings call for, and how each is started. */
record LocalComponents(
    LocalFolder folder, FolderSettings settings, InstalledJars jars, Toolchain tools) {
  static final String SIMULATOR = "simulator";

  /** Every component, each after its prerequisites. */
  List<Component> all() {
    List<Component> components = new ArrayList<>(management());
    List<String> management = components.stream().map(Component::name).toList();
    components.add(new Component(kafka(), List.of()));
    components.add(new Component(postgres(), List.of()));
    components.add(new Component(prometheus(), List.of()));
    if (settings.simulatedHosts() > 0) {
      components.add(new Component(simulator(), management));
    }
    List<String> stores = new ArrayList<>(management);
    stores.addAll(List.of(kafka().name(), postgres().name()));
    settings
        .processes()
        .forEach(instance -> components.add(new Component(service(instance), stores)));
    return components;
  }

  /** The components that hold what a backup takes. */
  List<Component> stores() {
    return Stream.concat(management().stream(), Stream.of(new Component(postgres(), List.of())))
        .toList();
  }

  private List<Component> management() {
    if (settings.management().isPresent()) {
      return List.of();
    }
    Server etcd = new Etcd(tools, folder.subfolder("management"));
    return List.of(
        new Component(etcd, List.of()), new Component(apiServer(), List.of(etcd.name())));
  }

  private Server apiServer() {
    Path home = folder.subfolder("management");
    ClusterKeys keys = ClusterKeys.keptIn(home.resolve("keys.pem"));
    return new ApiServer(tools, ControlPlaneSpec.of(home, keys, settings.port("kube-apiserver")));
  }

  private KafkaServer kafka() {
    return new KafkaServer(
        jars.brokerJar(),
        folder.subfolder("kafka"),
        settings.port("kafka"),
        settings.port("kafka-controller"),
        new KafkaServer.Logins(
            System.getenv().getOrDefault("SLIPWAY_TOPICS_PREFIX", Topics.DEFAULT.prefix()),
            settings::kafkaPassword));
  }

  PostgresServer postgres() {
    return new PostgresServer(
        tools,
        folder.subfolder("postgres"),
        settings.port("postgres"),
        settings.databasePassword(),
        /* durable= */ true,
        Optional.empty());
  }

  private Server prometheus() {
    StringBuilder configuration =
        new StringBuilder(
            """
            global: {scrape_interval: 5s}
            scrape_configs:
              - job_name: slipway
                metrics_path: /q/metrics
                honor_labels: true
                static_configs:
            """);
    for (ServiceInstance instance : settings.processes()) {
      configuration.append(
          "      - {targets: [\"%s\"], labels: {service: %s}}\n"
              .formatted(settings.address(instance.name()), instance.service()));
    }
    configuration.append(
        """
          - job_name: slipway-resources
            metrics_path: /api/v1/metrics
            honor_labels: true
            authorization: {credentials_file: ../logins/prometheus/password}
            static_configs: [{targets: ["%s"]}]
        """
            .formatted(settings.address("gateway")));
    if (settings.simulatedHosts() > 0) {
      configuration.append(
          """
            - job_name: simulated-clusters
              scrape_interval: 2s
              http_sd_configs: [{url: "%s/targets", refresh_interval: 2s}]
            - job_name: simulated-gauges
              scrape_interval: 2s
              metrics_path: /gauges
              honor_labels: true
              static_configs: [{targets: ["%s"]}]
          """
              .formatted(settings.url(SIMULATOR), settings.address(SIMULATOR)));
    }
    return new PrometheusServer(
        tools,
        folder.subfolder("prometheus"),
        settings.port("prometheus"),
        configuration.toString(),
        Optional.of(settings.prometheusPassword().orElseThrow()));
  }

  private Server simulator() {
    // It starts these itself, and should not have to download them in the middle of a bring-up.
    List.of(Tool.ETCD, Tool.KUBE_APISERVER, Tool.KUBE_CONTROLLER_MANAGER, Tool.KUBE_SCHEDULER)
        .forEach(tools::find);
    Path jar = jars.simulatorJar();
    Path home = folder.subfolder(SIMULATOR);
    List<String> arguments =
        List.of(
            "-jar", jar.toString(),
            "--dir", home.toString(),
            "--kubeconfig", folder.managementKubeconfig(settings).toString(),
            "--hosts", String.valueOf(settings.simulatedHosts()),
            "--port", String.valueOf(settings.port(SIMULATOR)));
    Launch launch =
        Launch.of(Jvm.command(1024, arguments), home)
            .inheriting(Map.of())
            .withRevision(revision(jar, "lib"))
            .withStop(StopPolicy.terminateWithin(20));
    return new JarServer(
        SIMULATOR, launch, settings.url(SIMULATOR).resolve("/ready"), settings.management());
  }

  private Server service(ServiceInstance instance) {
    String name = instance.name();
    Path jar = jars.serviceJar(instance.service());
    Path home = folder.subfolder("services").resolve(name);
    Map<String, String> environment = new HashMap<>();
    settings
        .kafkaClient(KafkaUser.SERVICES)
        .forEach(
            (option, value) ->
                environment.put(
                    "KAFKA_" + option.toUpperCase(Locale.ROOT).replace('.', '_'), value));
    environment.put("SLIPWAY_DATABASE_URL", postgres().url());
    environment.put("SLIPWAY_DATABASE_USER", PostgresServer.USER);
    environment.put("SLIPWAY_DATABASE_PASSWORD", settings.databasePassword());
    environment.put(
        "SLIPWAY_MANAGEMENT_KUBECONFIG", folder.managementKubeconfig(settings).toString());
    environment.put("SLIPWAY_INSTANCE", instance.groupMember());
    environment.put("SLIPWAY_WORK_DIR", home.toString());
    environment.put("SLIPWAY_TALOS_BACKUPS_DIR", folder.path().resolve("backups").toString());
    environment.put("SLIPWAY_ALLOW_FILE_SOURCES", "true");
    environment.put("SLIPWAY_PROMETHEUS_URL", settings.url("prometheus").toString());
    environment.put("SLIPWAY_PROMETHEUS_CREDENTIALS_DIR", folder.prometheusLogin().toString());
    environment.put(
        "SLIPWAY_PROMETHEUS_NAMESPACES",
        System.getenv().getOrDefault("SLIPWAY_PROMETHEUS_NAMESPACES", "default"));
    environment.put(
        "SLIPWAY_PUBLIC_URL",
        System.getenv().getOrDefault("SLIPWAY_PUBLIC_URL", settings.url("gateway").toString()));
    environment.put("SLIPWAY_HELM", tools.find(Tool.HELM).toString());
    environment.put("SLIPWAY_KUSTOMIZE", tools.find(Tool.KUSTOMIZE).toString());
    environment.put("SLIPWAY_SOPS", tools.find(Tool.SOPS).toString());
    environment.put("QUARKUS_HTTP_HOST", "127.0.0.1");
    environment.put("QUARKUS_HTTP_PORT", String.valueOf(settings.port(name)));
    if (List.of("gateway", FolderSettings.ALL_IN_ONE).contains(instance.service())) {
      environment.put("SLIPWAY_TOKEN", settings.token());
      // Whoever has this password can read the same in Prometheus.
      environment.put("SLIPWAY_METRICS_TOKEN", settings.prometheusPassword().orElseThrow());
    }
    int heap = settings.split() ? 1024 : 2048;
    List<String> arguments = new ArrayList<>(usersJavaOptions());
    arguments.addAll(List.of("-jar", jar.toString()));
    Launch launch =
        Launch.of(Jvm.service(heap, arguments), home)
            .inheriting(environment)
            .withRevision(revision(jar, "quarkus"));
    return new JarServer(
        name, launch, settings.url(name).resolve("/q/health/ready"), settings.management());
  }

  /** They come after Slipway's own options, and so win over them. */
  private static List<String> usersJavaOptions() {
    return Stream.ofNullable(System.getenv("SLIPWAY_JAVA_OPTIONS"))
        .flatMap(Pattern.compile("\\s+")::splitAsStream)
        .filter(option -> !option.isEmpty())
        .toList();
  }

  /** Changes with a new build, or when the local API server moves and its kubeconfig with it. */
  private String revision(Path jar, String sibling) {
    List<String> digests = new ArrayList<>();
    digests.add(Digest.ofFile(jar));
    PrivateFiles.list(jar.resolveSibling(sibling))
        .forEach(file -> digests.add(Digest.ofFile(file)));
    digests.add(settings.address("kube-apiserver"));
    return Digest.of(digests);
  }
}
