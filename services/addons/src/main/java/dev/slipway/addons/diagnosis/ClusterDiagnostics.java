package dev.slipway.addons.diagnosis;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ApiFailure;
import dev.slipway.kube.api.KubeApi;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.api.ResourceType;
import dev.slipway.kube.diagnosis.DiagnosisInput;
import dev.slipway.kube.diagnosis.LikelyCause;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.kube.health.Health;
import dev.slipway.model.Excerpts;
import dev.slipway.process.Threads;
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

/**
 * Describes a cluster's state for one failure: the likely cause, then nodes, pods, events,
 * workloads and log tails. It shows no object's spec, and masks known secrets in the rest.
 */
public final class ClusterDiagnostics {
  public static final String CAUSE = "Likely cause: ";

  private static final int ROWS = 12;
  private static final int LOGS = 3;
  private static final int LOG_LINES = 15;
  private static final int LOG_BYTES = 64 * 1024;
  private static final int WIDTH = 300;
  private static final int NAMESPACES = 4;
  private static final int SHORTEST_SECRET = 5;

  private static final Duration LOG_LIMIT = Duration.ofSeconds(3);
  private static final Pattern LOOKS_SECRET =
      Pattern.compile(
          "(?i)((?:password|passwd|secret|token|api[-_]?key|authorization)\\w*[\"']?\\s*[=:]\\s*(?:(?:bearer|basic)\\s+)?|bearer\\s+|://[^/\\s:@]+:(?=\\S+@))(\"[^\"]*\"|[^\\s@]+)");

  private final KubeApi api;
  private final List<String> namespaces;
  private final List<String> unread = new ArrayList<>();

  public ClusterDiagnostics(KubeApi api, List<String> namespaces) {
    this.api = api;
    this.namespaces =
        namespaces.stream().filter(name -> !name.isEmpty()).distinct().limit(NAMESPACES).toList();
  }

  /**
   * Reads the cluster. What cannot be read is listed at the end.
   *
   * @param explainsItself whether the failure is its own cause, as a template error is and a
   *     timeout is not
   * @param secrets the values that the set got from Secrets. Those of the namespaces' Secrets are
   *     masked too.
   * @param secretsComplete if false, no log is shown
   */
  public List<String> of(
      String failure, boolean explainsItself, Set<String> secrets, boolean secretsComplete) {
    Set<String> hidden = new HashSet<>(secrets);
    DiagnosisInput.list(
            api,
            ResourceType.SECRET,
            namespaces,
            "fieldSelector=" + ResourceType.encode("type!=helm.sh/release.v1"),
            unread)
        .forEach(secret -> hidden.addAll(SecretValues.of(secret)));
    boolean secretsKnown = secretsComplete && unread.isEmpty();
    // A short line of a secret, such as a brace, would mask unrelated text.
    List<String> longEnough =
        hidden.stream()
            .flatMap(String::lines)
            .filter(line -> line.strip().length() >= SHORTEST_SECRET)
            .toList();

    DiagnosisInput input = DiagnosisInput.read(api, namespaces, unread);
    List<String> lines = new ArrayList<>();
    lines.add(CAUSE + (explainsItself ? failure : LikelyCause.of(failure, input).orElse(failure)));
    section(lines, "Nodes", rows(input.nodes(), node -> node.at("/metadata/name").asText()));
    section(
        lines,
        "Pods",
        rows(
            input.pods(),
            pod -> DiagnosisInput.name(pod) + " on " + pod.at("/spec/nodeName").asText("no Node")));
    section(
        lines,
        "Events",
        input.events().stream().map(ClusterDiagnostics::event).distinct().toList());
    section(
        lines,
        "Workloads",
        rows(
            input.workloads(),
            workload -> workload.path("kind").asText() + " " + DiagnosisInput.name(workload)));
    if (secretsKnown) {
      logs(
          lines,
          Stream.concat(input.about(failure).pods().stream(), input.pods().stream()).distinct());
    }
    if (!unread.isEmpty()) {
      section(lines, "Not read", unread);
    }
    // Shorten lines after masking, or half of a secret could be left.
    return new Redaction(longEnough)
        .masked(
            String.join(
                "\n", lines.stream().map(line -> line.replaceAll("\\p{Cntrl}+", " ")).toList()))
        .lines()
        .map(line -> LOOKS_SECRET.matcher(line).replaceAll("$1***"))
        .map(line -> Excerpts.text(line, WIDTH))
        .toList();
  }

  // An unreachable kubelet answers late or never, so fetch the logs in parallel, with a timeout.
  private void logs(List<String> lines, Stream<JsonNode> pods) {
    Map<String, CompletableFuture<List<String>>> tails = new LinkedHashMap<>();
    for (JsonNode pod : pods.toList()) {
      JsonNode container =
          DiagnosisInput.troubledContainer(pod)
              .filter(
                  found ->
                      !found.path("state").has("waiting") || found.path("restartCount").asInt() > 0)
              .orElse(null);
      if (container != null && tails.size() < LOGS) {
        String name = container.path("name").asText();
        tails.put(
            "Log of " + DiagnosisInput.name(pod) + ", container " + name,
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
      String query =
          "/log?container="
              + ResourceType.encode(container)
              + "&limitBytes="
              + LOG_BYTES
              + "&tailLines="
              + LOG_LINES;
      return api.text(ResourceType.POD.path(ObjectId.of(pod)) + query)
          .lines()
          .limit(LOG_LINES)
          .toList();
    } catch (ApiFailure e) {
      return List.of("(not available: " + e.message() + ")");
    }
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
        .sorted(Comparator.comparing(DiagnosisInput::healthy))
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
