package dev.slipway.cli.backup;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The Secrets of the management cluster, through kubectl. Nothing here changes or deletes one. */
public final class KubectlSecrets {
  private final PipedProgram kubectl;

  public KubectlSecrets(Path kubectl, Path kubeconfig, Map<String, String> environment) {
    this.kubectl =
        new PipedProgram(
            kubectl, List.of("--kubeconfig=" + kubeconfig, "--request-timeout=2m"), environment);
  }

  /** Empty if there is no such namespace. */
  Optional<String> uidOf(String namespace) {
    String uid =
        kubectl.run(
            "get",
            "--ignore-not-found",
            "--output=jsonpath={.metadata.uid}",
            "--",
            "namespace",
            namespace);
    return Optional.of(uid.strip()).filter(text -> !text.isEmpty());
  }

  List<JsonNode> in(String namespace) {
    return Json.read(
            kubectl.run("get", "secrets", "--namespace=" + namespace, "--output=json"),
            JsonNode.class)
        .path("items")
        .valueStream()
        .toList();
  }

  /** Makes the namespace too, if it is missing. */
  void create(String namespace, List<JsonNode> secrets) {
    if (secrets.isEmpty()) {
      return;
    }
    if (uidOf(namespace).isEmpty()) {
      kubectl.run("create", "namespace", namespace);
    }
    ObjectNode list = Json.object().put("apiVersion", "v1").put("kind", "List");
    list.putArray("items").addAll(secrets);
    kubectl.feed(
        Json.bytes(list), "create", "--namespace=" + namespace, "--validate=false", "--filename=-");
  }
}
