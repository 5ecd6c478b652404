package dev.slipway.helm.render;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.helm.run.Redaction;
import dev.slipway.model.Json;
import dev.slipway.process.PrivateFolder;
import dev.slipway.process.Program;
import dev.slipway.process.ProgramFailure;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Runs helm for one rendering of a chart. It changes nothing in the cluster. */
record HelmTemplate(
    Program helm,
    Path workFolder,
    Path chart,
    ChartRelease release,
    Lookups lookups,
    Set<String> secrets) {
  private static final String OUTPUT = "output";
  private static final Pattern IN_CRDS = Pattern.compile("[^/]+(/charts/[^/]+)*/crds/.*");
  private static final Pattern NO_SUCH_KIND =
      Pattern.compile("no matches for kind \"(\\w+)\" in version \"([^\"]+)\"");

  /** Every field of a date differs in a time zone that is this far ahead. */
  private static final Duration CLOCK_SHIFT =
      Duration.ofDays(400).plusHours(7).plusMinutes(19).plusSeconds(23);

  /**
   * The result of one rendering.
   *
   * @param unknownKinds those that kept helm from printing anything, as {@code group/version/Kind}
   */
  record Output(
      List<RenderedObject> crds, List<RenderedObject> objects, List<String> unknownKinds) {}

  /**
   * Renders the chart once.
   *
   * @param hidden the objects that no lookup finds
   * @param shifted whether the chart sees another date
   */
  Output run(
      Capabilities capabilities, boolean upgrade, Predicate<JsonNode> hidden, boolean shifted) {
    try (PrivateFolder home = PrivateFolder.in(workFolder);
        ClusterProxy proxy =
            new ClusterProxy(capabilities, path -> lookups.fetch(path).without(hidden))) {
      boolean stored = upgrade && release.stored();
      Program.Exit exit =
          helm.run(
              home,
              arguments(home, proxy, upgrade, stored),
              shifted ? Map.of("TZ", home.write("zone", shiftedZone()).toString()) : Map.of());
      lookups.requireAnswered();
      if (exit.code() == 0) {
        return stored
            ? inRelease(Json.read(exit.output(), JsonNode.class))
            : inFolder(home.resolve(OUTPUT));
      }
      List<String> unknown =
          NO_SUCH_KIND
              .matcher(exit.errors())
              .results()
              .map(found -> found.group(2) + "/" + found.group(1))
              .filter(kind -> !capabilities.has(kind))
              .toList();
      if (unknown.isEmpty()) {
        throw new RenderFailure(redaction().errorIn(exit.errors()));
      }
      return new Output(List.of(), List.of(), unknown);
    }
  }

  private static Output inRelease(JsonNode release) {
    Stream<RenderedObject> hooks =
        release
            .path("hooks")
            .valueStream()
            .flatMap(
                hook ->
                    RenderedObject.in(hook.path("path").asText(), hook.path("manifest").asText())
                        .stream());
    return new Output(
        List.of(),
        Stream.concat(RenderedObject.inManifest(release.path("manifest").asText()).stream(), hooks)
            .filter(object -> !object.isTest())
            .toList(),
        List.of());
  }

  // The output is read from files, because in one stream a comment could disguise a CRD's origin.
  private Output inFolder(Path output) {
    Output found = new Output(new ArrayList<>(), new ArrayList<>(), List.of());
    try (Stream<Path> files = Files.exists(output) ? Files.walk(output) : Stream.empty()) {
      long size = 0;
      for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
        size += Files.size(file);
        helm.requireWithinLimit(size);
        String name = output.relativize(file).toString();
        (IN_CRDS.matcher(name).matches() ? found.crds() : found.objects())
            .addAll(RenderedObject.in(name, new String(Files.readAllBytes(file), UTF_8)));
      }
      return found;
    } catch (IOException e) {
      throw ProgramFailure.ofFolder(e);
    }
  }

  private List<String> arguments(
      PrivateFolder home, ClusterProxy proxy, boolean upgrade, boolean stored) {
    List<String> words =
        new ArrayList<>(
            stored
                ? List.of("upgrade", "--reset-values", "--output=json")
                : List.of(
                    "template",
                    "--include-crds",
                    "--skip-tests",
                    "--is-upgrade=" + upgrade,
                    "--output-dir=" + OUTPUT));
    words.addAll(
        List.of(
            "--dry-run=server",
            "--disable-openapi-validation",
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
    hidden.addAll(lookups.secrets());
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
    return "HelmTemplate[" + release + "]";
  }
}
