package dev.slipway.cli.command.importer;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ImportArgoCdTest {
  private static final String URL = "https://git.example.com/acme/apps.git";
  private static final String HERE =
      "destination: {server: 'https://kubernetes.default.svc', namespace: shop}";
  private static final String AUTOMATED = "syncPolicy: {automated: {prune: true, selfHeal: true}}";

  @TempDir Path folder;

  @Test
  void anApplicationWithoutAutomatedSyncChangesNothingByItself() {
    write("apps/web.yaml", application("web", source("web", "")));
    write("web/a.yaml", configMap("a"));

    ImportRun run = run();

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.spec("Application/edge-web"))
        .isEqualTo(
            ImportRun.yaml(
                """
        clusterRef: edge
        targetNamespace: shop
        source: {git: {url: "https://git.example.com/acme/apps.git", path: web}}
        sync: {prune: false, selfHeal: false, manual: true}
        """));
  }

  @Test
  void convertsKustomizeOptionsAndThePolicy() {
    write(
        "apps/web.yaml",
        application(
            "web",
            source(
                    "web",
                    "kustomize: {images: ['web=registry.example.com:5000/web:2', 'db:3'], commonLabels: {a: b}, replicas: [{name: web, count: '2'}]}")
                + ", syncPolicy: {automated: {}, syncOptions: [CreateNamespace=true], managedNamespaceMetadata: {labels: {team: a}}}"
                + ", ignoreDifferences: [{group: apps, kind: Deployment, jqPathExpressions: ['.metadata.annotations[\"a/b\"]']}]"));
    write("web/kustomization.yaml", "resources: [a.yaml]");
    write("web/a.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {}}");

    JsonNode spec = run().spec("Application/edge-web");

    assertThat(spec.at("/source/git/kustomize"))
        .isEqualTo(
            ImportRun.yaml(
                """
        labels: [{pairs: {a: b}, includeSelectors: true}]
        images: [{name: web, newName: "registry.example.com:5000/web", newTag: "2"}, {name: db, newTag: "3"}]
        replicas: [{name: web, count: 2}]
        """));
    assertThat(spec.path("sync")).isEqualTo(ImportRun.yaml("{prune: false, selfHeal: false}"));
    assertThat(spec.path("namespaceLabels")).isEqualTo(ImportRun.yaml("{team: a}"));
    assertThat(spec.at("/ignoreDifferences/0/jsonPointers/0").asText())
        .isEqualTo("/metadata/annotations/a~1b");
  }

  @Test
  void aRepositorysChartKeepsItsReleaseNameAndItsValuesInGit() {
    write(
        "apps/db.yaml",
        application(
            "db",
            "sources: [{repoURL: registry.example.com/charts, chart: db, targetRevision: 1.x, helm: {valueFiles: [$values/db/values.yaml], values: 'a: {b: 1}',"
                + " parameters: [{name: a.c, value: '2'}, {name: d, value: '3', forceString: true}, {name: e, value: '${ARGOCD_APP_NAME}$$'}]}}, {repoURL: '"
                + URL
                + "', targetRevision: main, ref: values}]"));

    assertThat(run().spec("Application/edge-db").at("/source/helm"))
        .isEqualTo(
            ImportRun.yaml(
                """
        repository: oci://registry.example.com/charts
        chart: db
        version: 1.x
        releaseName: db
        valuesGit: {url: "https://git.example.com/acme/apps.git", revision: main, files: [db/values.yaml]}
        values: {a: {b: 1, c: 2}, d: "3", e: db$}
        """));
  }

  @Test
  void followsAChartOfApplicationsInWaves() {
    write(
        "apps/root.yaml",
        application(
            "root", source("chart", "helm: {valuesObject: {second: two}}") + ", " + AUTOMATED));
    write("chart/Chart.yaml", "{apiVersion: v2, name: root, version: 1.0.0}");
    write(
        "chart/templates/all.yaml",
        "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}",
        application("one", source("one", "") + ", " + AUTOMATED),
        application("two", source("{{ .Values.second }}", ""))
            .replace("name: two", "name: two, annotations: {argocd.argoproj.io/sync-wave: '1'}"),
        application(
            "root", source("chart", "helm: {valuesObject: {second: two}}") + ", " + AUTOMATED));
    write("one/a.yaml", configMap("a"));
    write("two/a.yaml", configMap("b"));

    ImportRun run = run();

    assertThat(run.leftOver()).isEmpty();
    assertThat(run.spec("Application/edge-root").path("exclude"))
        .isEqualTo(ImportRun.yaml("[{group: argoproj.io, kind: Application}]"));
    assertThat(run.dependsOn("Application/edge-one")).containsExactly("Application/edge-root");
    assertThat(run.dependsOn("Application/edge-two")).containsExactly("Application/edge-one");
  }

  @Test
  void appliesNoFileThatArgoCdDoesNotRead() {
    write(
        "apps/all.yaml",
        application("flat", source("web", "")),
        application("single", source("web", "directory: {include: a.yaml}")),
        application("deep", source("web", "directory: {recurse: true}")),
        application("clash", source("clash", "")));
    write("web/a.yaml", configMap("a"));
    write("web/b.yaml", configMap("b"));
    write("web/old/c.yaml", configMap("c"));
    write("clash/a.yaml", configMap("a"));
    write("clash/b.yaml", configMap("b"));
    write("clash/old/a.yaml", configMap("a"));

    ImportRun run = run();

    assertThat(run.spec("Application/edge-flat").path("exclude"))
        .isEqualTo(ImportRun.yaml("[{kind: ConfigMap, name: c}]"));
    assertThat(run.spec("Application/edge-single").at("/source/git/path").asText())
        .isEqualTo("web/a.yaml");
    assertThat(run.spec("Application/edge-deep").has("exclude")).isFalse();
    assertThat(run.written()).doesNotContain("Application/edge-clash");
  }

  @Test
  void refusesJsonnetPluginsAndRolloutsByName() {
    write(
        "apps/all.yaml",
        application("a", source("a", "")),
        application("b", source("b", "plugin: {name: cue}")),
        application("c", source("c", "")));
    write("a/main.jsonnet", "{}");
    write(
        "c/rollout.yaml", "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, metadata: {name: c}}");

    ImportRun run = run();

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("Jsonnet", "plugin cue", "Argo Rollouts", "0 of 3 ");
  }

  @Test
  void neverGuessesADestination() {
    write(
        "apps/web.yaml",
        application("web", source("web", "")).replace("kubernetes.default.svc", "far.example.com"));
    write("web/a.yaml", configMap("a"));

    assertThat(run().leftOver())
        .singleElement()
        .asString()
        .contains("--destination https://far.example.com=CLUSTER");
    assertThat(
            run("--destination", "https://far.example.com=far")
                .spec("Application/far-web")
                .path("clusterRef")
                .asText())
        .isEqualTo("far");
  }

  @Test
  void commentsOutAnApplicationWithAFieldThatItDoesNotKnow() {
    write("apps/web.yaml", application("web", source("web", "helm: {skipCrds: true}")));
    write("web/Chart.yaml", "name: web");

    ImportRun run = run();

    assertThat(run.written()).isEmpty();
    assertThat(run.leftOver())
        .singleElement()
        .asString()
        .contains("apps/web.yaml", "spec.source.helm.skipCrds");
  }

  @Test
  void aSetOverClustersBecomesAFleet() {
    write(
        "apps/set.yaml",
        set(
            "goTemplate: true, generators: [{clusters: {selector: {matchLabels: {role: store, argocd.argoproj.io/secret-type: cluster}}}}]",
            "{{.name}}-web",
            "destination: {server: '{{.server}}'}, "
                + AUTOMATED
                + ", "
                + source("web/{{index .metadata.labels \"ring\"}}", "")));
    write("web/early/a.yaml", configMap("a"));

    assertThat(run().spec("Fleet/set"))
        .isEqualTo(
            ImportRun.yaml(
                """
        clusterSelector: {matchLabels: {role: store}}
        applications:
          - name: web
            source: {git: {url: "https://git.example.com/acme/apps.git", path: "web/${cluster.labels.ring}"}}
        """));
  }

  @Test
  void expandsListsAndFolders() {
    write(
        "apps/set.yaml",
        set(
            "generators: [{matrix: {generators: [{list: {elements: [{env: a}, {env: b}]}},"
                + " {git: {repoURL: '"
                + URL
                + "', directories: [{path: 'web/*'}, {path: web/old, exclude: true}]}}]}}]",
            "{{path.basename}}-{{ env }}",
            HERE + ", " + source("{{path}}", "")));
    write("web/new/a.yaml", configMap("a"));
    write("web/old/a.yaml", configMap("a"));

    assertThat(run().written()).containsExactly("Application/edge-new-a", "Application/edge-new-b");
  }

  @Test
  void namesAGeneratorThatNeedsAServer() {
    write("apps/set.yaml", set("generators: [{pullRequest: {gitea: {owner: acme}}}]", "web", HERE));

    assertThat(run().leftOver()).singleElement().asString().contains("pullRequest");
  }

  @Test
  void namesTheLineOfABrokenFile() {
    write("apps/web.yaml", "kind: Application\nspec: [");

    ImportRun run = run();

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.err()).containsPattern("apps/web.yaml:\\d");
  }

  private ImportRun run(String... more) {
    return ImportRun.of(
        new ImportArgoCdCommand(),
        folder,
        Stream.concat(Stream.of("apps", "--cluster", "edge", "--root", "."), Stream.of(more))
            .toArray(String[]::new));
  }

  private void write(String file, String... documents) {
    ImportRun.write(folder, file, documents);
  }

  private static String application(String name, String spec) {
    return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %s}\nspec: {%s, %s}"
        .formatted(name, HERE, spec);
  }

  private static String set(String generators, String name, String spec) {
    return "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {%s, template: {metadata: {name: '%s'}, spec: {%s}}}}"
        .formatted(generators, name, spec);
  }

  private static String source(String path, String more) {
    return "source: {repoURL: '%s', path: '%s', targetRevision: HEAD, %s}"
        .formatted(URL, path, more);
  }

  private static String configMap(String name) {
    return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}".formatted(name);
  }
}
