package dev.slipway.chaos.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.chaos.site.ChaosSite;
import dev.slipway.chaos.site.Eventually;
import dev.slipway.chaos.site.GatewayBalancer;
import dev.slipway.chaos.site.LoopbackHttp;
import dev.slipway.chaos.site.ProgramRunner;
import dev.slipway.chaos.site.TopicRecord;
import dev.slipway.model.Json;
import dev.slipway.model.Resource;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.PrivateFiles;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Searches topics, logs, data files and responses for the users' secrets and Slipway's own keys.
 */
final class LeakSearch {
  private static final List<String> FOLDERS = List.of("kafka", "postgres", "logs", "prometheus");
  private static final List<String> IN_THE_BUNDLE =
      List.of(
          "/secrets/bootstraptoken",
          "/secrets/secretboxencryptionsecret",
          "/trustdinfo/token",
          "/cluster/secret",
          "/certs/os/key",
          "/certs/k8s/key",
          "/certs/etcd/key");

  private final ChaosSite site;
  private final UserJournal journal;

  /** Maps each searched text to the name of its secret. */
  private final Map<String, String> secrets = new HashMap<>();

  private final TreeSet<String> found = new TreeSet<>();

  LeakSearch(ChaosSite site, UserJournal journal) {
    this.site = site;
    this.journal = journal;
    journal.all(UserEvent.SecretValue.class).forEach(entry -> lookFor(entry.what(), entry.value()));
    lookFor("admin token", site.setting("token"));
    lookFor("database password", site.setting("database.password"));
    JsonNode bundle = Eventually.get("the secrets bundle", this::secretsBundle);
    IN_THE_BUNDLE.forEach(path -> lookFor("bundle's " + path, bundle.requiredAt(path).asText()));
  }

  List<String> in(List<TopicRecord> records, List<Resource> resources) {
    records.forEach(record -> search("the topic " + record.topic(), record.toString()));
    journal.all(UserEvent.Response.class).forEach(answer -> search(answer.to(), answer.text()));
    for (String process : ChaosSite.serviceProcesses()) {
      search(
          "the metrics of " + process,
          Eventually.get(process, () -> site.ask(process, "/q/metrics")));
      site.process(process).flatMap(id -> ProcessHandle.of(id.pid())).stream()
          .flatMap(handle -> Stream.concat(Stream.of(handle), handle.descendants()))
          .forEach(handle -> search("a command line", handle.info().commandLine().orElse("")));
    }
    searchWhatIsServed(resources);
    searchFolders();
    return List.copyOf(found);
  }

  /** The value itself, and what base64 makes of it at each of its three alignments. */
  static List<String> spellings(String value) {
    return Stream.concat(
            Stream.of(value),
            IntStream.range(0, 3)
                .mapToObj(skip -> value.substring(skip, skip + (value.length() - skip) / 3 * 3))
                .map(part -> Base64.getEncoder().encodeToString(part.getBytes(UTF_8))))
        .toList();
  }

  private void lookFor(String what, String value) {
    spellings(value).forEach(spelling -> secrets.put(spelling, what));
  }

  private void searchWhatIsServed(List<Resource> resources) {
    GatewayBalancer gateways = site.gateways();
    List<String> routes = new ArrayList<>(List.of("/api/v1/audit", "/api/v1/tokens"));
    List<String> pages = new ArrayList<>(List.of("", "/hosts"));
    for (Resource resource : resources) {
      String path = GatewayBalancer.pathOf(resource.key());
      search(path, Json.text(resource));
      routes.add(path + "/results");
      pages.add(path.replace("/api/v1", ""));
    }
    routes.forEach(
        route ->
            search(
                route,
                Eventually.get(route, () -> LoopbackHttp.bodyOf(gateways.call("GET", route, "")))));
    pages.forEach(
        page ->
            search(
                "/console" + page, Eventually.get("the page " + page, () -> gateways.page(page))));
  }

  private void searchFolders() {
    Path patterns =
        PrivateFiles.write(site.folder().resolve("marks"), String.join("\n", secrets.keySet()));
    // grep exits with 1 when it finds nothing, and with 2 when a file has gone meanwhile.
    ProgramRunner grep =
        ProgramRunner.of(
            "/bin/sh", "-c", "grep -rsaoFf \"$0\" \"$1\"; [ $? -le 2 ]", patterns.toString());
    for (String folder : FOLDERS) {
      grep.run(site.folder().resolve(folder).toString())
          .lines()
          .forEach(hit -> search(hit.substring(0, hit.lastIndexOf(':')), hit));
    }
  }

  private void search(String place, String text) {
    secrets.forEach(
        (spelling, what) -> {
          if (text.contains(spelling)) {
            found.add("the " + what + " is in " + place);
          }
        });
  }

  private JsonNode secretsBundle() {
    try (KubernetesClient management = ChaosSite.client(site.managementKubeconfig(), "kubectl")) {
      return management.secrets().inNamespace("default").list().getItems().stream()
          .flatMap(secret -> secret.getData().values().stream())
          .map(value -> new String(Base64.getDecoder().decode(value), UTF_8))
          .filter(text -> text.contains("bootstraptoken"))
          .map(text -> Documents.read(text).get(0).content())
          .findFirst()
          .orElseThrow();
    }
  }
}
