package dev.slipway.bench.peers;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.bench.harness.HttpEndpoint;
import dev.slipway.bench.harness.Tasks;
import dev.slipway.bench.reconciler.SampleWorkload.Item;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.toolchain.SearchPath;
import java.io.IOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What the user has of the peers: their programs on {@code PATH}, and a folder of their CRDs. */
final class PeerInstallation {
  private static final String CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/";

  private final Map<String, JsonNode> crds = new HashMap<>();

  /** Reads the YAML files at any depth of the folder, unless its name is empty. */
  PeerInstallation(String folder) throws IOException {
    if (folder.isEmpty()) {
      return;
    }
    if (!Files.isDirectory(Path.of(folder))) {
      throw new IllegalArgumentException("crds must be a folder, but is " + folder);
    }
    try (Stream<Path> files = Files.walk(Path.of(folder), FileVisitOption.FOLLOW_LINKS)) {
      for (Path file : files.filter(each -> each.toString().matches(".*\\.ya?ml")).toList()) {
        Documents.read(Files.readString(file)).stream()
            .map(document -> document.content())
            .filter(object -> object.path("kind").asText().equals("CustomResourceDefinition"))
            .forEach(crd -> crds.put(crd.at("/metadata/name").asText(), crd));
      }
    }
  }

  /** Why the tool cannot run, if so. */
  Optional<String> lacks(PeerTool tool) {
    if (tool == PeerTool.SLIPWAY) {
      return Optional.empty();
    }
    List<String> programs =
        (tool.isArgoCd() ? ArgoCdContender.PROGRAMS : FluxContender.PROGRAMS)
            .stream()
                .filter(name -> find(name).isEmpty())
                .map(name -> name.replace("|", " or "))
                .toList();
    if (!programs.isEmpty()) {
      return Optional.of("PATH has no " + String.join(", ", programs));
    }
    List<String> missing =
        (tool.isArgoCd() ? ArgoCdContender.CRDS : FluxContender.CRDS)
            .stream().filter(name -> !crds.containsKey(name)).toList();
    return missing.isEmpty()
        ? Optional.empty()
        : Optional.of("crds=FOLDER must name a folder with the CRDs " + String.join(", ", missing));
  }

  /** {@code names} are separated by {@code |}, and the first that is found counts. */
  Path program(String names) {
    return find(names).orElseThrow();
  }

  /** Returns once the API server serves these kinds. */
  void applyCrds(List<String> names, TargetApiServer target) {
    target.apply(
        names.stream()
            .map(name -> new Item(CRDS + name, Json.text(requireNonNull(crds.get(name)))))
            .toList(),
        1);
    for (String name : names) {
      Tasks.await(
          "the CRD " + name,
          Duration.ofMillis(100),
          HttpEndpoint.TIMEOUT,
          () -> isEstablished(Json.read(target.api().get(CRDS + name), JsonNode.class)));
    }
  }

  private static boolean isEstablished(JsonNode crd) {
    for (JsonNode condition : crd.at("/status/conditions")) {
      if (condition.path("type").asText().equals("Established")) {
        return condition.path("status").asText().equals("True");
      }
    }
    return false;
  }

  private static Optional<Path> find(String names) {
    SearchPath path = SearchPath.of(System.getenv());
    return Stream.of(names.split("\\|", -1)).flatMap(name -> path.first(name).stream()).findFirst();
  }
}
