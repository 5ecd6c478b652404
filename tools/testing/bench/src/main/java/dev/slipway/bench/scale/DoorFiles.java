package dev.slipway.bench.scale;

import static java.util.stream.Collectors.joining;

import dev.slipway.bench.harness.CountingGitServer;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.model.ResourceKey;
import dev.slipway.model.kinds.Kinds;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The repository and the specs of Applications that all deploy to the first cluster. Each
 * generation has a folder of its own.
 */
record DoorFiles(Path folder, GitFolder repository, String url, int applications) {
  static final String TEMPLATE =
      "{apiVersion: slipway.dev/v1alpha1, kind: MachineTemplate, metadata: {name: plain}, spec: {}}";

  private static final int GENERATIONS = 3;

  private static final String OBJECTS =
      """
      {apiVersion: v1, kind: ConfigMap, metadata: {name: a%1$d}, data: {version: "%2$d"}}
      ---
      {apiVersion: v1, kind: Service, metadata: {name: a%1$d}, spec: {ports: [{port: 80}]}}
      """;

  private static final String APPLICATION =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Application
      metadata:
        name: a%1$d
        labels: {team: t%4$d}
      spec:
        clusterRef: c0
        targetNamespace: shop
        source:
          git: {url: "%3$s", path: g%2$d/a%1$d}
      """;

  private static final String FLUX =
      """
      apiVersion: kustomize.toolkit.fluxcd.io/v1
      kind: Kustomization
      metadata: {name: a%1$d, namespace: flux-system}
      spec:
        {interval: 10m, prune: true, path: ./g1/a%1$d, targetNamespace: shop,
         sourceRef: {kind: GitRepository, name: flux-system}}
      """;

  private static final String ARGO_CD =
      """
      apiVersion: argoproj.io/v1alpha1
      kind: Application
      metadata: {name: a%1$d, namespace: argocd}
      spec:
        project: default
        source: {repoURL: "%2$s", path: g1/a%1$d, targetRevision: main}
        destination: {server: "https://kubernetes.default.svc", namespace: shop}
      """;

  private static final String POOL =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: MachineTemplate
      metadata: {name: p%1$d}
      spec: {hostSelector: {matchLabels: {rack: r%1$d}}}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: MachinePool
      metadata: {name: p%1$d}
      spec: {clusterRef: c0, instanceTemplate: p%1$d, targetSize: 0}
      """;

  static DoorFiles create(Path folder, CountingGitServer git, int applications)
      throws IOException, InterruptedException {
    GitFolder repository = git.newRepository("shop");
    DoorFiles files = new DoorFiles(folder, repository, git.url(repository), applications);
    for (int generation = 1; generation <= GENERATIONS; generation++) {
      for (int number = 0; number < applications; number++) {
        files.commitLater(
            "g%d/a%d/objects.yaml".formatted(generation, number),
            OBJECTS.formatted(number, generation));
      }
    }
    files.commitLater(
        "flux/apps.yaml", joined(applications / 10, number -> FLUX.formatted(number)));
    files.commitLater(
        "argocd/apps.yaml",
        joined(applications / 10, number -> ARGO_CD.formatted(number, files.url)));
    repository.commitAll();
    repository.pack();
    return files;
  }

  static ResourceKey keyOf(int application) {
    return Kinds.APPLICATION.key("default", "a" + application);
  }

  String application(int number, int generation) {
    return APPLICATION.formatted(number, generation, url, number % 10);
  }

  /** The first so many Applications. */
  String specs(int count, int generation) {
    return joined(count, number -> application(number, generation));
  }

  /** Each pool has no member, and could take the hosts of one rack. */
  static String pools(int count) {
    return joined(count, number -> POOL.formatted(number));
  }

  /** Writes a file, and returns its path. */
  String save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text).toString();
  }

  private void commitLater(String name, String text) throws IOException {
    Path file = repository.path().resolve(name);
    Files.createDirectories(file.getParent());
    Files.writeString(file, text);
  }

  private static String joined(int count, IntFunction<String> document) {
    return IntStream.range(0, count).mapToObj(document).collect(joining("---\n"));
  }
}
