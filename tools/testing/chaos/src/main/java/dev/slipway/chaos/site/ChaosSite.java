package dev.slipway.chaos.site;

import static java.util.Objects.requireNonNull;

import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.kubernetes.ClusterKeys;
import dev.slipway.servers.kubernetes.ControlPlane;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.ProcessId;
import dev.slipway.servers.toolchain.Toolchain;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.stream.Stream;

/**
 * {@code slipway up --split --instances 2} on simulated servers, with a management cluster that
 * keeps an audit log. Each replica group reaches that cluster and PostgreSQL through its own
 * proxies.
 */
public final class ChaosSite implements AutoCloseable {
  public static final List<String> SERVICES =
      List.of("gateway", "inventory", "talos", "pools", "addons", "reconciler", "promotion");
  private static final int HOSTS = 7;
  private static final String API_SERVER = "kube-apiserver";
  private static final String AUDIT_POLICY =
      """
      apiVersion: audit.k8s.io/v1
      kind: Policy
      rules:
        - {level: None, users: ["system:apiserver"]}
        - {level: None, verbs: [get, list, watch]}
        - {level: RequestResponse, resources: [{group: metal3.io}]}
        - {level: Metadata}
      """;

  /** The server behind a proxy. */
  public enum Target {
    POSTGRES,
    MANAGEMENT_API
  }

  private record Route(ReplicaGroup side, Target target) {}

  private final Path product;
  private final Path folder;
  private final ControlPlane management;
  private final Map<Route, TcpProxy> proxies = new HashMap<>();
  private final ReadWriteLock writes = new ReentrantReadWriteLock();
  private final Thread atExit = new Thread(this::stop, "slipway down");

  /** Starts the management cluster alone. */
  public ChaosSite(Path product, Path folder) {
    this.product = product;
    this.folder = folder;
    Path policy = PrivateFiles.write(folder.resolve("audit-policy.yaml"), AUDIT_POLICY);
    management =
        ControlPlane.start(
            Toolchain.standard(),
            ControlPlaneSpec.of(folder.resolve("manager"), ClusterKeys.generate(), FreePorts.next())
                .withApiServerFlags(
                    Map.of("audit-policy-file", policy.toString(), "audit-log-path", "audit.log")));
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  public void up() {
    // The services start dozens of times, and never live long enough for the optimising compiler.
    List<String> options =
        new ArrayList<>(
            List.of(
                "-Xmx512m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UnlockDiagnosticVMOptions",
                "-XX:-BytecodeVerificationRemote"));
    // All processes get the same options, so each looks its proxies up by its own instance name.
    options.add(
        "-Dslipway.database.url=postgresql://127.0.0.1:${proxy-port.${slipway.instance}}/slipway");
    options.add("-Dslipway.management-kubeconfig=../../${slipway.instance}.kubeconfig");
    for (ReplicaGroup side : ReplicaGroup.values()) {
      TcpProxy toPostgres = new TcpProxy(() -> port("postgres"));
      TcpProxy toManagement = new TcpProxy(() -> management.spec().port());
      proxies.put(new Route(side, Target.POSTGRES), toPostgres);
      proxies.put(new Route(side, Target.MANAGEMENT_API), toManagement);
      options.add("-Dproxy-port." + side.instance() + "=" + toPostgres.port());
      PrivateFiles.write(
          folder.resolve(side.instance() + ".kubeconfig"),
          managementKubeconfig()
              .replace(
                  management.spec().url().toString(), "https://127.0.0.1:" + toManagement.port()));
    }
    slipway(Map.of("SLIPWAY_JAVA_OPTIONS", String.join(" ", options)))
        .run(
            "up",
            "--split",
            "--instances=" + ReplicaGroup.values().length,
            "--simulate=" + HOSTS,
            "--kubeconfig=" + management.spec().kubeconfigFile());
  }

  public Path folder() {
    return folder;
  }

  public Path examples() {
    return product.resolve("docs/examples");
  }

  public GatewayBalancer gateways() {
    return new GatewayBalancer(
        Stream.of(ReplicaGroup.values()).map(side -> port(side.process("gateway"))).toList(),
        setting("token"),
        writes.readLock());
  }

  /** Blocks all writes to the REST API while the action runs. */
  public void withoutWrites(Runnable meanwhile) {
    writes.writeLock().lock();
    try {
      meanwhile.run();
    } finally {
      writes.writeLock().unlock();
    }
  }

  /** Throws unless every instance of every service is ready. */
  public void requireReady() {
    serviceProcesses().forEach(process -> ask(process, "/q/health/ready"));
  }

  public SiteKafka broker() {
    return new SiteKafka(KafkaUser.SERVICES.clientSettingsIn(folder));
  }

  public TcpProxy proxy(ReplicaGroup side, Target target) {
    return requireNonNull(proxies.get(new Route(side, target)));
  }

  public static List<String> serviceProcesses() {
    return SERVICES.stream()
        .flatMap(service -> Stream.of(ReplicaGroup.values()).map(side -> side.process(service)))
        .toList();
  }

  /** Empty while it is down. */
  public Optional<ProcessId> process(String name) {
    return new ProcessFolder(folder).find(name);
  }

  public Optional<ProcessId> managementApiServer() {
    return new ProcessFolder(management.spec().folder()).find(API_SERVER);
  }

  public Optional<ProcessId> workloadApiServer() {
    return workloadFolders()
        .flatMap(cluster -> new ProcessFolder(cluster).find(API_SERVER).stream())
        .findFirst();
  }

  public Path managementAuditLog() {
    return management.spec().folder().resolve("audit.log");
  }

  public List<Path> workloadAuditLogs() {
    return workloadFolders().map(cluster -> cluster.resolve("audit.log")).toList();
  }

  public String managementKubeconfig() {
    return PrivateFiles.read(management.spec().kubeconfigFile()).orElseThrow();
  }

  public String workloadKubeconfig() {
    return PrivateFiles.read(workloadFolders().findFirst().orElseThrow().resolve("kubeconfig"))
        .orElseThrow();
  }

  /** The audit logs tell callers apart by their user agent. */
  public static KubernetesClient client(String kubeconfig, String userAgent) {
    Config config = Config.fromKubeconfig(kubeconfig);
    config.setUserAgent(userAgent);
    config.setRequestRetryBackoffLimit(0);
    config.setHttpProxy(null);
    config.setHttpsProxy(null);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  public void patchHost(String userAgent, String host, String mergePatch) {
    try (KubernetesClient client = client(managementKubeconfig(), userAgent)) {
      client
          .genericKubernetesResources("metal3.io/v1alpha1", "BareMetalHost")
          .inNamespace("default")
          .withName(host)
          .patch(PatchContext.of(PatchType.JSON_MERGE), mergePatch);
    }
  }

  public String simulator(String method, String path, String body) {
    return LoopbackHttp.bodyOf(
        LoopbackHttp.send(
            LoopbackHttp.to(port("simulator"), path)
                .method(method, HttpRequest.BodyPublishers.ofString(body))));
  }

  /** Reads a service's health or metrics, and throws on an error or after 3 s. */
  public String ask(String process, String path) {
    return LoopbackHttp.bodyOf(
        LoopbackHttp.send(LoopbackHttp.to(port(process), path).timeout(Duration.ofSeconds(3))));
  }

  public String setting(String name) {
    Properties settings = new Properties();
    try {
      settings.load(
          new StringReader(PrivateFiles.read(folder.resolve("settings.properties")).orElse("")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return requireNonNull(settings.getProperty(name), name);
  }

  /** Stops everything, and keeps the folder. */
  @Override
  public void close() {
    Runtime.getRuntime().removeShutdownHook(atExit);
    stop();
  }

  private void stop() {
    try {
      slipway(Map.of()).run("down");
    } finally {
      proxies.values().forEach(TcpProxy::close);
      management.close();
    }
  }

  private Stream<Path> workloadFolders() {
    return PrivateFiles.list(folder.resolve("simulator/clusters")).stream();
  }

  private int port(String name) {
    return Integer.parseInt(setting("port." + name));
  }

  private ProgramRunner slipway(Map<String, String> more) {
    Map<String, String> variables = new HashMap<>(more);
    variables.put("SLIPWAY_DIR", folder.toString());
    return new ProgramRunner(List.of(product.resolve("bin/slipway").toString()), variables);
  }
}
