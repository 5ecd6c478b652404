package dev.slipway.compatibility.folder;

import static java.util.Objects.requireNonNull;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.event.CloudEvent;
import dev.slipway.model.event.EventTypes;
import dev.slipway.model.event.Topics;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.testkit.KafkaTestClient;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The steps that a release runs before it is recorded. They produce every kind and event type. */
public final class FixtureScenario {
  static final String TEN_YEARS = "87600h";
  static final String SPECS = "specs.yaml";
  static final String KUBECONFIG = "edge.kubeconfig";
  static final String VALID_TOKEN = "ci.token";
  static final String REVOKED_TOKEN = "revoked.token";
  private static final String REPOSITORY = SourceServer.FOLDER + "/shop";
  private static final String CHARTS = SourceServer.FOLDER + "/charts";

  private final FixtureSite site;

  private FixtureScenario(FixtureSite site) {
    this.site = site;
  }

  public static void run(FixtureSite site, Path examples) throws IOException {
    FixtureScenario workload = new FixtureScenario(site);
    // One host stays free, so that a later version which provisions by mistake is caught.
    site.up("--simulate", "3");
    workload.publishSources(examples);
    workload.bringUp();
    workload.releaseThroughACanary();
    workload.useTheSpecTopic();
    workload.makeTokens();
    site.slipway("suspend", "application", "notes");
    ResourceSyncer.syncAll(site);
  }

  private void publishSources(Path examples) {
    PrivateFiles.createFolder(site.folder().resolve(CHARTS));
    site.run(Tool.HELM, "package", examples.resolve("charts/openebs").toString(), "-d", CHARTS);
    site.run(Tool.HELM, "repo", "index", CHARTS);
    site.run(List.of("cp", "-R", examples.resolve("shop").toString(), REPOSITORY));
    git("init", "--quiet", "--template=", "--initial-branch=main");
    commit("Add the shop");
  }

  private void bringUp() throws IOException {
    try (InputStream specs = requireNonNull(FixtureScenario.class.getResourceAsStream(SPECS))) {
      Files.copy(specs, site.folder().resolve(SPECS));
    }
    site.slipway("apply", "-f", SPECS);
    site.slipway("wait", "cluster", "edge", "--timeout", "4m");
    String kubeconfig = site.slipway("kubeconfig", "edge", "--ttl", TEN_YEARS);
    write(KUBECONFIG, kubeconfig);
    ObjectNode secret = Json.object().put("apiVersion", "v1").put("kind", "Secret");
    secret.putObject("metadata").put("name", "outside-kubeconfig");
    secret.putObject("stringData").put("value", kubeconfig);
    site.call("POST", "/api/v1/apply", secret.toString());
    site.slipway("apply", "-f", SPECS, "--wait", "--timeout", "4m");
  }

  private void releaseThroughACanary() throws IOException {
    String web = REPOSITORY + "/web.yaml";
    write(web, Files.readString(site.folder().resolve(web)).replaceFirst("shop/web:.*", "$0.1"));
    git("rm", "--quiet", "banner.yaml");
    commit("Release the next version, without the banner");
    site.call("GET", FixtureSite.NAMESPACE + "applications/shop/diff", "");
    site.slipway("sync", "application", "shop");
    await("a promoted Rollout")
        .atMost(ResourceSyncer.TIMEOUT)
        .pollInterval(ResourceSyncer.POLL)
        .until(
            () ->
                site.items(FixtureSite.NAMESPACE + "rollouts")
                    .anyMatch(rollout -> rollout.at("/status/phase").asText().equals("Promoted")));
    site.slipway("wait", "application", "shop", "--timeout", "4m");
  }

  private void useTheSpecTopic() {
    String template =
        """
        {"apiVersion": "slipway.dev/v1alpha1", "kind": "MachineTemplate",
         "metadata": {"name": "passing"}, "spec": {"hostSelector": {"minCpus": 8}}}""";
    String action =
        """
        {"kind": "Application", "name": "%s", "verb": "sync"}""";
    String deletion =
        """
        {"kind": "MachineTemplate", "name": "passing"}""";
    try (KafkaTestClient broker = site.broker()) {
      request(broker, "MachineTemplate/default/passing", EventTypes.SPEC_APPLY, template);
      request(broker, "MachineTemplate/default/passing", EventTypes.SPEC_DELETE, deletion);
      request(broker, "Application/default/shop", EventTypes.SPEC_ACTION, action.formatted("shop"));
      request(broker, "Application/default/none", EventTypes.SPEC_ACTION, action.formatted("none"));
      // Sent without a CloudEvent, so that this invalid spec is not recorded as an event.
      broker.send(Topics.DEFAULT.spec(), null, template.replace("minCpus", "minCpu"));
      broker.awaitEvent(Topics.DEFAULT.specReplies(), reply -> !reply.at("/data/errors").isEmpty());
      broker.send(Topics.DEFAULT.spec(), null, "neither an event nor a resource");
      broker.awaitEvent(Topics.DEFAULT.deadLetter(), letter -> true);
    }
  }

  private static void request(KafkaTestClient broker, String key, String type, String data) {
    CloudEvent event = CloudEvent.of("/ci", type, key, 1, Json.read(data, JsonNode.class));
    broker.send(Topics.DEFAULT.spec(), key, Json.text(event));
    broker.awaitEvent(
        Topics.DEFAULT.specReplies(),
        reply -> reply.path("correlationid").asText().equals(event.id()));
  }

  private void makeTokens() {
    write(
        VALID_TOKEN, site.slipway("token", "create", "ci", "--role", "operator", "--ttl", "8760h"));
    write(REVOKED_TOKEN, site.slipway("token", "create", "revoked", "--role", "viewer"));
    site.slipway("token", "revoke", "revoked");
  }

  private void commit(String message) {
    git("add", "--all");
    git("commit", "--quiet", "--message", message);
    git("update-server-info");
  }

  private void git(String... arguments) {
    site.run(
        List.of(
            "env",
            "GIT_CONFIG_GLOBAL=/dev/null",
            "git",
            "-C",
            REPOSITORY,
            "-c",
            "user.name=Slipway",
            "-c",
            "user.email=slipway@example.com"),
        arguments);
  }

  private void write(String file, String text) {
    PrivateFiles.write(site.folder().resolve(file), text);
  }
}
