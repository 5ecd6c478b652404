package dev.slipway.addons.diagnosis;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.cluster.ApiErrors;
import dev.slipway.addons.helm.Redaction;
import dev.slipway.common.Threads;
import dev.slipway.common.health.Health;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.model.Brief;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.ListOptions;
import io.fabric8.kubernetes.api.model.ListOptionsBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Listable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes down a cluster's state for one failure: the likely cause, then nodes, pods, events,
 * workloads and log tails. No object's spec is shown, and known secrets are masked in the rest.
 */
public final class Diagnostics {
  public static final String CAUSE = "Likely cause: ";

  private static final int ROWS = 12;
  private static final int LOGS = 3;
  private static final int LOG_LINES = 15;
  private static final int LOG_BYTES = 64 * 1024;
  private static final int WIDTH = 300;
  private static final int NAMESPACES = 4;
  private static final int SHORTEST_SECRET = 5;
  private static final long OBJECTS_READ = 500;
  private static final Duration LOG_LIMIT = Duration.ofSeconds(3);
  private static final Pattern LOOKS_SECRET =
      Pattern.compile(
          "(?i)((?:password|passwd|secret|token|api[-_]?key|authorization)\\w*[\"']?\\s*[=:]\\s*(?:(?:bearer|basic)\\s+)?|bearer\\s+|://[^/\\s:@]+:(?=\\S+@))(\"[^\"]*\"|[^\\s@]+)");

  private final KubernetesClient client;
  private final List<String> namespaces;
  private final List<String> unread = new ArrayList<>();

  /** Reads nothing yet. */
  public Diagnostics(KubernetesClient client, List<String> namespaces) {
    this.client = client;
    this.namespaces =
        namespaces.stream().filter(name -> !name.isEmpty()).distinct().limit(NAMESPACES).toList();
  }

  /**
   * Reads the cluster. What cannot be read is said so, and the rest is still given.
   *
   * @param explainsItself whether the failure is its own cause, as a template's error is and a
   *     timeout is not
   * @param secrets what the set got from Secrets. Those of the namespaces are masked too.
   * @param secretsComplete if not, no log is shown
   */
  public List<String> of(
      String failure, boolean explainsItself, Set<String> secrets, boolean secretsComplete) {
    Set<String> hidden = new HashSet<>(secrets);
    inNamespaces(
            "Secrets",
            name -> client.secrets().inNamespace(name).withoutField("type", "helm.sh/release.v1"),
            null)
        .forEach(secret -> hidden.addAll(valuesOf((Secret) secret)));
    boolean secretsKnown = secretsComplete && unread.isEmpty();
    // A short line of a secret, such as a brace, would mask what has nothing to do with it.
    List<String> telling =
        hidden.stream()
            .flatMap(String::lines)
            .filter(line -> line.strip().length() >= SHORTEST_SECRET)
            .toList();

    Scene scene = read();
    List<String> lines = new ArrayList<>();
    lines.add(CAUSE + (explainsItself ? failure : LikelyCause.of(failure, scene).orElse(failure)));
    section(lines, "Nodes", rows(scene.nodes(), node -> node.at("/metadata/name").asText()));
    section(
        lines,
        "Pods",
        rows(
            scene.pods(),
            pod -> Scene.name(pod) + " on " + pod.at("/spec/nodeName").asText("no Node")));
    section(lines, "Events", scene.events().stream().map(Diagnostics::event).distinct().toList());
    section(
        lines,
        "Workloads",
        rows(
            scene.workloads(),
            workload -> workload.path("kind").asText() + " " + Scene.name(workload)));
    if (secretsKnown) {
      logs(
          lines,
          Stream.concat(scene.about(failure).pods().stream(), scene.pods().stream()).distinct());
    }
    if (!unread.isEmpty()) {
      section(lines, "Not read", unread);
    }
    // Lines are cut last, so that no half of a secret is left.
    return new Redaction(telling)
        .masked(
            String.join(
                "\n", lines.stream().map(line -> line.replaceAll("\\p{Cntrl}+", " ")).toList()))
        .lines()
        .map(line -> LOOKS_SECRET.matcher(line).replaceAll("$1***"))
        .map(line -> Brief.text(line, WIDTH))
        .toList();
  }

  private Scene read() {
    List<HasMetadata> workloads = new ArrayList<>();
    workloads.addAll(
        inNamespaces("Deployments", client.apps().deployments()::inNamespace, OBJECTS_READ));
    workloads.addAll(
        inNamespaces("DaemonSets", client.apps().daemonSets()::inNamespace, OBJECTS_READ));
    workloads.addAll(
        inNamespaces("StatefulSets", client.apps().statefulSets()::inNamespace, OBJECTS_READ));
    workloads.addAll(inNamespaces("Jobs", client.batch().v1().jobs()::inNamespace, OBJECTS_READ));
    Comparator<JsonNode> byTime =
        Comparator.comparing(
            event ->
                event
                    .path("lastTimestamp")
                    .asText(event.at("/metadata/creationTimestamp").asText()));
    return new Scene(
        trees(list("Nodes", client.nodes(), OBJECTS_READ)),
        trees(inNamespaces("Pods", client.pods()::inNamespace, OBJECTS_READ)),
        trees(
                inNamespaces(
                    "Events",
                    name -> client.v1().events().inNamespace(name).withField("type", "Warning"),
                    OBJECTS_READ))
            .stream()
            .sorted(byTime.reversed())
            .toList(),
        trees(workloads));
  }

  private List<HasMetadata> inNamespaces(
      String what,
      Function<String, Listable<? extends KubernetesResourceList<? extends HasMetadata>>> objects,
      @Nullable Long limit) {
    return namespaces.stream()
        .flatMap(name -> list(what + " of " + name, objects.apply(name), limit).stream())
        .toList();
  }

  private List<HasMetadata> list(
      String what,
      Listable<? extends KubernetesResourceList<? extends HasMetadata>> objects,
      @Nullable Long limit) {
    ListOptions options = new ListOptionsBuilder().withLimit(limit).build();
    try {
      return List.copyOf(objects.list(options).getItems());
    } catch (KubernetesClientException e) {
      if (ApiErrors.wholeCluster(e)) {
        throw e;
      }
      unread.add(what + ": " + ApiErrors.describe(e));
      return List.of();
    }
  }

  private List<JsonNode> trees(List<HasMetadata> objects) {
    return objects.stream()
        .map(object -> client.getKubernetesSerialization().convertValue(object, JsonNode.class))
        .toList();
  }

  // A kubelet that is away answers late or never, so the logs are asked for together and briefly.
  private void logs(List<String> lines, Stream<JsonNode> pods) {
    Map<String, CompletableFuture<List<String>>> tails = new LinkedHashMap<>();
    for (JsonNode pod : pods.toList()) {
      JsonNode container =
          Scene.troubledContainer(pod)
              .filter(
                  found ->
                      !found.path("state").has("waiting") || found.path("restartCount").asInt() > 0)
              .orElse(null);
      if (container != null && tails.size() < LOGS) {
        String name = container.path("name").asText();
        tails.put(
            "Log of " + Scene.name(pod) + ", container " + name,
            CompletableFuture.supplyAsync(
                    () -> tail(pod, name), work -> Threads.start("log-tail", work))
                .completeOnTimeout(
                    List.of("(the kubelet did not answer)"),
                    LOG_LIMIT.toMillis(),
                    TimeUnit.MILLISECONDS));
      }
    }
    tails.forEach(
        (title, tail) -> {
          lines.add(title + ":");
          tail.join().forEach(line -> lines.add("  " + line));
        });
  }

  private List<String> tail(JsonNode pod, String container) {
    try {
      String log =
          client
              .pods()
              .inNamespace(pod.at("/metadata/namespace").asText())
              .withName(pod.at("/metadata/name").asText())
              .inContainer(container)
              .limitBytes(LOG_BYTES)
              .tailingLines(LOG_LINES)
              .getLog();
      return requireNonNullElse(log, "").lines().limit(LOG_LINES).toList();
    } catch (KubernetesClientException e) {
      return List.of("(not available: " + ApiErrors.describe(e) + ")");
    }
  }

  private static List<String> valuesOf(Secret secret) {
    return secret.getData().keySet().stream()
        .flatMap(key -> ManagementCluster.value(secret, key).stream())
        .toList();
  }

  private static String event(JsonNode event) {
    JsonNode object = event.path("involvedObject");
    return event.path("reason").asText()
        + " "
        + object.path("kind").asText()
        + " "
        + object.path("namespace").asText()
        + "/"
        + object.path("name").asText()
        + ": "
        + event.path("message").asText();
  }

  /** What is unhealthy comes first. */
  private static List<String> rows(List<JsonNode> objects, Function<JsonNode, String> name) {
    return objects.stream()
        .sorted(Comparator.comparing(Scene::healthy))
        .map(object -> name.apply(object) + ": " + Health.of(object).message())
        .toList();
  }

  private static void section(List<String> lines, String title, List<String> rows) {
    lines.add(title + (rows.isEmpty() ? ": none" : ":"));
    rows.stream().limit(ROWS).forEach(row -> lines.add("  " + row));
    if (rows.size() > ROWS) {
      lines.add("  and " + (rows.size() - ROWS) + " more");
    }
  }
}
