package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.kafka.KafkaUser;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/**
 * One folder of {@code slipway up}, with a git repository of the examples, and the commands that a
 * user runs on it.
 */
final class Site implements AutoCloseable {
  static final Duration PATIENCE = Duration.ofMinutes(3);
  static final Path CHECKOUT = Path.of(System.getProperty("slipway.checkout"));
  static final Path PRODUCT =
      Path.of(System.getProperty("slipway.product", CHECKOUT.resolve("target/slipway").toString()));
  static final Path SERVICES = PRODUCT.resolve("lib/services");

  // No service lives long enough here for the optimising compiler to pay for itself. They start
  // dozens of times, so their classes are verified only in ComposeTest.
  private static final String JAVA_OPTIONS =
      "-XX:TieredStopAtLevel=1 -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  final Path folder;
  final Path repo;
  final Path examples;

  /** The first three parts of the example rack's addresses, which a reader may be using too. */
  final String rackSubnet =
      "127.%d.%d."
          .formatted(
              ThreadLocalRandom.current().nextInt(11, 16),
              ThreadLocalRandom.current().nextInt(256));

  private final Map<String, String> variables = new HashMap<>();

  /** What {@code slipway env} prints, kept since each start of the CLI costs a JVM. */
  private JsonNode environment;

  static {
    // A poll that starts a program must leave the cores to the site.
    Awaitility.setDefaultPollInterval(Duration.ofMillis(400));
    Awaitility.setDefaultPollDelay(Duration.ZERO);
  }

  Site() throws IOException {
    folder = Files.createTempDirectory("slipway site ");
    variables.put("SLIPWAY_DIR", folder.toString());
    variables.put("SLIPWAY_JAVA_OPTIONS", JAVA_OPTIONS);
    variables.put("TALOSCONFIG", folder.resolve("edge.talosconfig").toString());
    repo = folder.resolve("repo");
    examples = repo.resolve("docs/examples");
    Files.createDirectories(examples.getParent());
    run("cp", "-R", CHECKOUT.resolve("docs/examples").toString(), examples.toString()).ok();
    // A demo may be running on the examples' own port.
    edit("cluster.yaml", text -> text.replace("16443", Integer.toString(FreePorts.next())));
    edit("rack/cluster.yaml", text -> text.replace("127.10.0.", rackSubnet));
    git("init", "--quiet");
    commit("Add the examples");
  }

  /** The services that the product can run apart. */
  static List<String> services() {
    return PrivateFiles.list(SERVICES).stream()
        .map(service -> service.getFileName().toString())
        .filter(name -> !name.equals("all-in-one"))
        .toList();
  }

  /** Has a service of {@code up --split} reach the management cluster with its own kubeconfig. */
  void giveKubeconfig(String service, String kubeconfig) throws IOException {
    // All services get the same options. Each fills in its own working folder, services/NAME,
    // which is also where a relative path starts.
    set(
        "SLIPWAY_JAVA_OPTIONS",
        JAVA_OPTIONS + " -Dslipway.management-kubeconfig=../../accounts${slipway.work-dir}");
    PrivateFiles.write(
        folder.resolve("accounts" + folder.toRealPath() + "/services/" + service), kubeconfig);
  }

  /** Sets a variable for every later command. */
  void set(String variable, String value) {
    variables.put(variable, value);
  }

  Finished demo(String... options) {
    return run(List.of(PRODUCT.resolve("docs/examples/demo.sh").toString()), options);
  }

  /** Runs a script. At the deadline, {@code timeout} also ends the commands that it started. */
  Finished bash(Path script) {
    return run("timeout", "9m", "bash", script.toString());
  }

  Finished slipway(String... arguments) {
    if (arguments[0].equals("up")) {
      environment = null;
    }
    return run(List.of(PRODUCT.resolve("bin/slipway").toString()), arguments);
  }

  JsonNode get(String kind, String name) {
    return new Rest(this).get(kind + "s/" + name);
  }

  String env(String name) {
    if (environment == null) {
      environment = slipway("env", "-o", "json").json();
    }
    return environment.path(name).asText();
  }

  KafkaTestClient broker(KafkaUser user) {
    return new KafkaTestClient(user.clientSettingsIn(folder));
  }

  /** Saves the cluster's credentials where {@link #kubectl} and {@link #talosctl} look. */
  void saveCredentials() throws IOException {
    Files.writeString(folder.resolve("edge.kubeconfig"), slipway("kubeconfig", "edge").ok());
    Files.writeString(folder.resolve("edge.talosconfig"), slipway("talosconfig", "edge").ok());
  }

  Finished kubectl(String... arguments) {
    return kubectlWith(folder.resolve("edge.kubeconfig").toString(), arguments);
  }

  Finished managementKubectl(String... arguments) {
    return kubectlWith(env("SLIPWAY_MANAGEMENT_KUBECONFIG"), arguments);
  }

  Finished talosctl(String... arguments) {
    return run(List.of(tool(Tool.TALOSCTL)), arguments);
  }

  List<String> readyNodes() {
    String states =
        kubectl(
                "get",
                "nodes",
                "-o",
                "jsonpath={range .items[*]}{.metadata.name} {.status.conditions[?(@.type=='Ready')].status}{'\\n'}{end}")
            .ok();
    return states
        .lines()
        .filter(line -> line.endsWith(" True"))
        .map(line -> line.substring(0, line.indexOf(' ')))
        .toList();
  }

  /** The values of the Cluster's secrets bundle. */
  String secretsBundle() {
    String name = get("cluster", "edge").at("/status/secretsRef/name").asText();
    JsonNode data = managementKubectl("get", "secret", name, "-o", "json").json().path("data");
    return data.valueStream()
        .map(value -> new String(Base64.getDecoder().decode(value.asText()), UTF_8))
        .filter(text -> text.contains("bootstraptoken"))
        .findFirst()
        .orElseThrow();
  }

  /** The hosts on which the simulator has recorded this event, once for each time. */
  List<String> recorded(String event) throws IOException, InterruptedException {
    return Json.read(simulate("GET", "/record", ""), JsonNode.class)
        .valueStream()
        .filter(entry -> entry.path("event").asText().equals(event))
        .map(entry -> entry.path("host").asText())
        .toList();
  }

  /** Calls one of the simulator's controls. */
  String simulate(String method, String route, String body)
      throws IOException, InterruptedException {
    Properties settings = new Properties();
    settings.load(new StringReader(Files.readString(folder.resolve("settings.properties"))));
    URI control = URI.create("http://127.0.0.1:" + settings.getProperty("port.simulator") + route);
    HttpResponse<String> response =
        Rest.HTTP.send(
            HttpRequest.newBuilder(control)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build(),
            HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) {
      throw new IOException(route + ": " + response.body());
    }
    return response.body();
  }

  void edit(String example, UnaryOperator<String> change) throws IOException {
    Path file = examples.resolve(example);
    Files.writeString(file, change.apply(Files.readString(file)));
  }

  /** Commits every change, and returns the commit's id. */
  String commit(String message) {
    git("add", "--all");
    git(
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "commit.gpgsign=false",
        "commit",
        "--quiet",
        "--message",
        message);
    return git("rev-parse", "HEAD").strip();
  }

  ProcessHandle process(String name) throws IOException {
    return ProcessHandle.of(
            Long.parseLong(
                Files.readAllLines(folder.resolve("run/" + name + ".pid")).get(0).strip()))
        .orElseThrow();
  }

  /**
   * Every process that was started with this folder in its arguments or environment, whatever
   * Slipway's records say.
   */
  List<ProcessHandle> processes() {
    return ProcessHandle.allProcesses()
        .filter(process -> mentionsFolder(process, "cmdline") || mentionsFolder(process, "environ"))
        .toList();
  }

  @Override
  public void close() {
    slipway("down").ok();
    if (!Boolean.getBoolean("slipway.keep")) {
      run("rm", "-rf", folder.toString()).ok();
    }
  }

  private boolean mentionsFolder(ProcessHandle process, String file) {
    try {
      return new String(
              Files.readAllBytes(Path.of("/proc", Long.toString(process.pid()), file)), UTF_8)
          .contains(folder.toString());
    } catch (IOException gone) {
      return false;
    }
  }

  private String git(String... arguments) {
    return run(List.of("git", "-C", repo.toString()), arguments).ok();
  }

  Finished kubectlWith(String kubeconfig, String... arguments) {
    return run(
        List.of(
            tool(Tool.KUBECTL),
            "--kubeconfig",
            kubeconfig,
            "--cache-dir",
            folder.resolve("kubectl").toString()),
        arguments);
  }

  private static String tool(Tool tool) {
    return Toolchain.standard().find(tool).toString();
  }

  private Finished run(String... command) {
    return run(List.of(), command);
  }

  private Finished run(List<String> program, String... arguments) {
    return Finished.run(Stream.concat(program.stream(), Stream.of(arguments)).toList(), variables);
  }
}
