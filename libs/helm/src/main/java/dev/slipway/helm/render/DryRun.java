package dev.slipway.helm.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.run.PostRenderer;
import dev.slipway.helm.run.Redaction;
import dev.slipway.kube.api.ObjectId;
import dev.slipway.kube.fields.SecretValues;
import dev.slipway.model.Json;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Runs helm for one rendering of a chart. It changes nothing in the cluster. */
record DryRun(
    Program helm,
    Path workFolder,
    Path chart,
    ChartRelease release,
    Lookups lookups,
    Set<String> secrets) {

  /**
   * Helm gets this back from the post-renderer, since it would refuse a kind whose CRD is yet to
   * come.
   */
  private static final String NOTHING =
      "{apiVersion: v1, kind: ConfigMap, metadata: {name: none, annotations: {helm.sh/hook: test}}}\n";

  /** Every field of a date differs in a time zone that is this far ahead. */
  private static final Duration CLOCK_SHIFT =
      Duration.ofDays(400).plusHours(7).plusMinutes(19).plusSeconds(23);

  record Output(List<RenderedObject> crds, List<RenderedObject> objects) {}

  /**
   * @param hidden the objects that no lookup finds
   * @param shifted whether the chart sees another date
   */
  Output run(
      Capabilities capabilities, boolean upgrade, Predicate<JsonNode> hidden, boolean shifted) {
    try (PrivateFolder home = PrivateFolder.in(workFolder);
        ClusterProxy proxy =
            new ClusterProxy(
                capabilities,
                // What helm asks after it has rendered is no input of the chart.
                path ->
                    Files.exists(home.resolve(PostRenderer.RENDERED))
                        ? Lookups.Answer.ABSENT
                        : lookups.ask(path).without(hidden))) {
      Map<String, String> environment = new HashMap<>(PostRenderer.install(home, NOTHING));
      if (shifted) {
        environment.put("TZ", home.write("zone", shiftedZone()).toString());
      }
      boolean stored = upgrade && release.stored();
      Program.Exit exit = helm.run(home, arguments(home, proxy, upgrade, stored), environment);
      lookups.requireAnswered();
      // An upgrade goes on to check the release's former objects, which is not asked for here.
      if (exit.code() != 0 && !(stored && Files.exists(home.resolve(PostRenderer.RENDERED)))) {
        throw new RenderFailure(redaction().errorIn(exit.errors()));
      }
      byte[] rendered = home.read(PostRenderer.RENDERED, helm.mostOutput() + 1);
      helm.requireWithinLimit(rendered.length);
      return new Output(
          stored ? List.of() : RenderedObject.in(new String(exit.output(), UTF_8)),
          RenderedObject.in(new String(rendered, UTF_8)).stream()
              .filter(object -> !object.isTest())
              .toList());
    }
  }

  private List<String> arguments(
      PrivateFolder home, ClusterProxy proxy, boolean upgrade, boolean stored) {
    List<String> words =
        new ArrayList<>(
            stored
                ? List.of("upgrade", "--reset-values")
                : List.of("template", "--include-crds", "--skip-tests", "--is-upgrade=" + upgrade));
    words.addAll(
        List.of(
            "--dry-run=server",
            "--disable-openapi-validation",
            "--take-ownership",
            PostRenderer.FLAG,
            "--kubeconfig=" + home.write("kubeconfig", proxy.kubeconfig()),
            "--namespace=" + release.namespace()));
    release
        .valuesFiles()
        .forEach(
            (name, text) -> {
              // Helm splits the flag at commas.
              String file = "values/" + words.size() + "-" + name.replaceAll(".*/|[^-.\\w]", "");
              home.write(file, text);
              words.add("--values=" + file);
            });
    home.write("values.yaml", Json.textForYaml(release.values()));
    words.add("--values=values.yaml");
    words.addAll(release.flags());
    words.addAll(List.of("--", release.name(), chart.toAbsolutePath().toString()));
    return words;
  }

  private Redaction redaction() {
    Set<String> hidden = new HashSet<>(secrets);
    lookups
        .found()
        .filter(
            object ->
                ObjectId.of(object).isSecret()
                    && !object.path("type").asText().startsWith("helm.sh/"))
        .forEach(secret -> hidden.addAll(SecretValues.of(secret)));
    return new Redaction(hidden);
  }

  /** A zone file in the format of RFC 8536, with one offset and no transition. */
  private static byte[] shiftedZone() {
    ByteBuffer zone = ByteBuffer.allocate(54).put("TZif".getBytes(UTF_8));
    zone.position(36).putInt(1).putInt(4);
    return zone.putInt((int) CLOCK_SHIFT.toSeconds())
        .putShort((short) 0)
        .put("FAR".getBytes(UTF_8))
        .array();
  }

  @Override
  public String toString() {
    return "DryRun[" + release + "]";
  }
}
