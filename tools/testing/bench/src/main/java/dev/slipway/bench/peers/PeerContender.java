package dev.slipway.bench.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.reconciler.SampleWorkload.Item;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.Waiting;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What Flux and Argo CD have in common: controllers that custom resources tell what to do. */
abstract sealed class PeerContender implements Contender permits FluxContender, ArgoCdContender {
  private static final Duration START_LIMIT = Duration.ofMinutes(2);

  private record Controller(String name, Launch launch, URI ready) {}

  final TargetApiServer target;
  final boolean tuned;
  private final List<Controller> controllers = new ArrayList<>();
  private final List<String> names = new ArrayList<>();

  PeerContender(TargetApiServer target, boolean tuned) {
    this.target = target;
    this.tuned = tuned;
  }

  /** The custom resources that have it sync a workload. */
  abstract List<ObjectNode> resources(GitWorkload workload);

  @Override
  public final Runnable prepare(GitWorkload workload) {
    List<Item> items = items(resources(workload));
    return () -> target.apply(items, TargetApiServer.AT_ONCE);
  }

  @Override
  public final void stop() {
    Waiting.forAll(controllers, controller -> folder().stop(controller.name()));
  }

  @Override
  public final long start() {
    long start = System.nanoTime();
    controllers.forEach(controller -> folder().start(controller.name(), controller.launch()));
    for (Controller controller : controllers) {
      String name = controller.name();
      Waiting.until(
          START_LIMIT, () -> folder().find(name).isEmpty() || Probes.http(controller.ready()));
      if (!Probes.http(controller.ready())) {
        throw new IllegalStateException(name + " did not start." + folder().log(name).excerpt());
      }
    }
    return start;
  }

  /** That of the API server, so the processes end with it, also when the benchmark is stopped. */
  @Override
  public final ProcessFolder folder() {
    return new ProcessFolder(target.folder());
  }

  @Override
  public final List<String> processNames() {
    return List.copyOf(names);
  }

  @Override
  public void close() {
    Waiting.forAll(names, folder()::stop);
  }

  /** Adds a process that {@link #start} starts. It is ready when the path on the port answers. */
  final void addController(
      String name, List<String> command, Map<String, String> variables, int port, String path) {
    names.add(name);
    controllers.add(
        new Controller(
            name, launch(command, variables), URI.create("http://" + address(port) + path)));
  }

  final void startStore(String name, List<String> command) {
    names.add(name);
    folder().start(name, launch(command, Map.of()));
  }

  final Path scratch(String name) {
    return PrivateFiles.createFolder(target.folder().resolve("peer").resolve(name));
  }

  /** Sets one annotation of each of these resources. */
  final void annotate(List<ObjectNode> resources, String annotation, String value) {
    ObjectNode patch = Json.object();
    patch.withObject("/metadata/annotations").put(annotation, value);
    String text = Json.text(patch);
    target.merge(resources.stream().map(resource -> new Item(pathOf(resource), text)).toList());
  }

  static String address(int port) {
    return "127.0.0.1:" + port;
  }

  static ObjectNode resource(String apiVersion, String kind, String namespace, String name) {
    ObjectNode resource = Json.object().put("apiVersion", apiVersion).put("kind", kind);
    resource.putObject("metadata").put("namespace", namespace).put("name", name);
    return resource;
  }

  static ObjectNode withSpec(ObjectNode resource, String yaml) {
    return resource.set("spec", Documents.read(yaml).get(0).content());
  }

  static List<Item> items(List<ObjectNode> resources) {
    return resources.stream().map(each -> new Item(pathOf(each), Json.text(each))).toList();
  }

  private static String pathOf(ObjectNode resource) {
    return Item.pathOf(
        resource.path("apiVersion").asText(),
        resource.path("kind").asText(),
        resource.at("/metadata/namespace").asText(),
        resource.at("/metadata/name").asText());
  }

  private Launch launch(List<String> command, Map<String, String> variables) {
    Map<String, String> all = new HashMap<>();
    all.put("KUBECONFIG", target.kubeconfigFile().toString());
    all.put("HOME", scratch("home").toString());
    all.put("TMPDIR", scratch("tmp").toString());
    all.putAll(variables);
    return Launch.of(command, scratch("home")).withEnvironment(all);
  }
}
