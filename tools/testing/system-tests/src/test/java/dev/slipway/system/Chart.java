package dev.slipway.system;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Helm chart, as the release {@code slipway} in a namespace of the restricted level. */
record Chart(ThrowawayKubernetes cluster) {
  static final String NAMESPACE = "slipway";

  private static final String REQUIRED_VALUES =
      "--set=kafka.bootstrapServers=127.0.0.1:9093,database.host=127.0.0.1";

  static String account(String service) {
    return "system:serviceaccount:%s:slipway-%s".formatted(NAMESPACE, service);
  }

  void createNamespace() {
    kubectl("create", "namespace", NAMESPACE).ok();
    kubectl(
            "label",
            "namespace",
            NAMESPACE,
            "pod-security.kubernetes.io/enforce=restricted",
            "pod-security.kubernetes.io/warn=restricted")
        .ok();
  }

  Finished install(String... options) {
    return helm(List.of("upgrade", "--install"), options);
  }

  Finished template(String... options) {
    return helm(List.of("template"), options);
  }

  List<JsonNode> render(String... options) {
    return Documents.read(template(options).ok()).stream().map(Document::content).toList();
  }

  static JsonNode named(List<JsonNode> objects, String kind, String name) {
    return objects.stream()
        .filter(object -> object.path("kind").asText().equals(kind))
        .filter(object -> object.at("/metadata/name").asText().equals(name))
        .findFirst()
        .orElseThrow(() -> new AssertionError("The chart has no " + kind + " " + name));
  }

  /** A kubeconfig with a token of the service's account, as its Pod would get. */
  String kubeconfigOf(String service) {
    String token = kubectl("create", "token", "slipway-" + service, "--duration=2h").ok().strip();
    String administrator = cluster.kubeconfig();
    return administrator.substring(0, administrator.indexOf("client-certificate-data"))
        + "token: "
        + token;
  }

  Finished kubectl(String... arguments) {
    Path cache = cluster.kubeconfigFile().resolveSibling("kubectl");
    return run(Tool.KUBECTL, List.of("--cache-dir=" + cache), arguments);
  }

  private Finished helm(List<String> verb, String... options) {
    List<String> words = new ArrayList<>(verb);
    words.addAll(
        List.of("slipway", Site.CHECKOUT.resolve("deploy/helm").toString(), REQUIRED_VALUES));
    return run(Tool.HELM, words, options);
  }

  private Finished run(Tool tool, List<String> first, String... rest) {
    List<String> command = new ArrayList<>();
    command.add(Toolchain.standard().find(tool).toString());
    command.add("--kubeconfig=" + cluster.kubeconfigFile());
    command.add("--namespace=" + NAMESPACE);
    command.addAll(first);
    command.addAll(List.of(rest));
    return Finished.run(command, Map.of());
  }
}
