package dev.slipway.bench.peers;

import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.reconciler.SampleWorkload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;

/** A workload in a repository of its own. Every layout renders to the same objects. */
record GitWorkload(SampleWorkload workload, Layout layout, GitFolder repository, String url) {
  static final String CHART = "chart";
  private static final String KUSTOMIZATION =
      """
      apiVersion: kustomize.config.k8s.io/v1beta1
      kind: Kustomization
      namespace: %s
      resources: [objects.yaml]
      images: [{name: registry.example.com/%s, newTag: 1.0.0}]
      """;

  enum Layout {
    /** Plain files, all of one Application. */
    ONE_APPLICATION,
    /** A folder of plain files for each Application. */
    PLAIN,
    /** A kustomization for each Application, which sets its image's tag. */
    KUSTOMIZE,
    /** One chart, of which each Application is a release. */
    HELM
  }

  /** What a tool is told to sync. {@code release} is the name to render a chart with. */
  record Source(String name, String path, String release) {}

  static GitWorkload create(SampleWorkload workload, Layout layout, CountingGitServer server)
      throws IOException, InterruptedException {
    GitFolder repository = server.newRepository(workload.namespace());
    GitWorkload created = new GitWorkload(workload, layout, repository, server.url(repository));
    switch (layout) {
      case ONE_APPLICATION, PLAIN -> workload.writeUnder(repository.path());
      case KUSTOMIZE -> created.writeKustomizations();
      case HELM -> created.writeChart();
    }
    repository.commitAll();
    repository.pack();
    return created;
  }

  String namespace() {
    return workload.namespace();
  }

  List<Source> sources() {
    return layout == Layout.ONE_APPLICATION
        ? List.of(new Source(namespace(), namespace(), namespace()))
        : IntStream.range(0, workload.services()).mapToObj(this::source).toList();
  }

  Source source(int service) {
    String name = SampleWorkload.name(service);
    return new Source(
        namespace() + "-" + name, layout == Layout.HELM ? CHART : namespace() + "/" + name, name);
  }

  /** Commits another value for one service's ConfigMap, and returns the commit. */
  String commitValue(int service, String value) throws IOException, InterruptedException {
    Path file = workload.file(repository.path(), service);
    Files.writeString(file, Files.readString(file).replaceFirst("value: .*", "value: " + value));
    return repository.commitAll();
  }

  private void writeKustomizations() throws IOException {
    workload.writeUnder(repository.path());
    for (int service = 0; service < workload.services(); service++) {
      Path file = workload.file(repository.path(), service);
      Files.writeString(file, workload.yaml(service).replace(":1.0.0", ":untagged"));
      Files.writeString(
          file.resolveSibling("kustomization.yaml"),
          KUSTOMIZATION.formatted(namespace(), SampleWorkload.name(service)));
    }
  }

  private void writeChart() throws IOException {
    Path templates = Files.createDirectories(repository.path().resolve(CHART + "/templates"));
    Files.writeString(
        templates.resolveSibling("Chart.yaml"), "apiVersion: v2\nname: service\nversion: 1.0.0\n");
    Files.writeString(
        templates.resolve("objects.yaml"),
        workload.yaml(0).replace(SampleWorkload.name(0), "{{ .Release.Name }}"));
  }
}
