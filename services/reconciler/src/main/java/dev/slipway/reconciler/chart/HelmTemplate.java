package dev.slipway.reconciler.chart;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.reconciler.manifest.Manifest;
import dev.slipway.reconciler.manifest.Manifests;
import dev.slipway.reconciler.manifest.SourceFault;
import dev.slipway.reconciler.program.Programs;
import dev.slipway.reconciler.program.Scratch;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Renders a chart that lies on disk. No release is stored, and no cluster is called. */
public final class HelmTemplate {
  private HelmTemplate() {}

  public static List<Manifest> render(
      Programs programs, Scratch scratch, Path chart, List<Path> valuesFiles, Release release) {
    List<String> arguments =
        new ArrayList<>(
            List.of(
                "template",
                "--include-crds",
                "--skip-tests",
                // A schema's $ref makes helm read any file or URL that it names.
                "--skip-schema-validation",
                "--namespace=" + release.namespace(),
                "--kube-version=" + release.cluster().kubernetesVersion()));
    release.cluster().apis().forEach(api -> arguments.add("--api-versions=" + api));
    Path values = scratch.write("values.yaml", YamlWriter.write(release.values()).getBytes(UTF_8));
    Stream.concat(valuesFiles.stream(), Stream.of(values))
        .forEach(file -> arguments.add("--values=" + scratch.folder().relativize(file)));
    arguments.addAll(List.of("--", release.name(), chart.toString()));
    byte[] output =
        programs
            .helm()
            .run(scratch, arguments)
            .orThrow(
                words ->
                    new SourceFault(
                        "RenderFailed",
                        "helm template failed: " + words,
                        "Mend the chart, or its values."));
    Manifests manifests = new Manifests(programs.limits());
    manifests.addOutput("the chart's output", output);
    return manifests.list();
  }
}
