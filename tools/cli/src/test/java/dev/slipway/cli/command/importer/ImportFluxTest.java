package dev.slipway.cli.command.importer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpServer;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.addon.AddonSetSpec;
import dev.slipway.model.kinds.application.Variables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ImportFluxTest {
  private static final String URL = "https://git.example.com/acme/fleet.git";
  private static final String CHARTS =
      "{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: shop}, spec: {url: 'https://charts.example.com'}}";
  private static final String NAMESPACE =
      "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {pod-security.kubernetes.io/enforce: privileged}}}";
  private static final String CLAIM =
      "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}}";

  @TempDir Path folder;

  @Test
  void turnsAKustomizationIntoAnApplicationAndItsReleasesIntoASet() {
    write("cluster/shop.yaml", kustomization("shop", "prune: false"));
    write(
        "shop/all.yaml",
        NAMESPACE,
        CHARTS,
        release("db", "upgrade: {crds: CreateReplace}"),
        release("web", "dependsOn: [{name: db}], targetNamespace: shop, values: {replicas: 2}"));

    ImportRun run = run();

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.err()).endsWith("1 of 1 Kustomizations converted with nothing left over.\n");
    assertThat(run.out())
        .contains("# From Kustomization flux-system/shop in cluster/shop.yaml")
        .isEqualTo(run().out());
    assertThat(run.spec("Application/edge-shop"))
        .isEqualTo(
            ImportRun.yaml(
                """
        clusterRef: edge
        source: {git: {url: "https://git.example.com/acme/fleet.git", path: shop}}
        exclude: [{group: helm.toolkit.fluxcd.io}, {group: source.toolkit.fluxcd.io}]
        sync: {prune: false}
        """));
    assertThat(run.dependsOn("AddonSet/edge-shop")).containsExactly("Application/edge-shop");
    JsonNode releases = run.spec("AddonSet/edge-shop").path("releases");
    assertThat(releases.path(0).has("crds")).isFalse();
    assertThat(releases.path(1).path("crds")).isEqualTo(Json.tree(AddonSetSpec.Crds.CREATE));
    assertThat(((ObjectNode) releases.path(1)).<JsonNode>without("crds"))
        .isEqualTo(
            ImportRun.yaml(
                """
        name: shop-web
        namespace: shop
        repository: https://charts.example.com
        chart: web
        version: 1.2.3
        values: {replicas: 2}
        dependsOn: [db]
        """));
  }

  @Test
  void aReleaseDoesNotWaitForObjectsThatMayNeedIt() {
    write(
        "cluster/all.yaml",
        kustomization("shop", ""),
        kustomization("later", "dependsOn: [{name: shop}]"));
    write("shop/all.yaml", NAMESPACE, CLAIM, CHARTS, release("web", ""));
    write("later/all.yaml", configMap("later", "a: b"));

    ImportRun run = run();

    assertThat(run.dependsOn("AddonSet/edge-shop")).isEmpty();
    assertThat(run.spec("AddonSet/edge-shop").at("/releases/0/namespaceLabels").toString())
        .contains("privileged");
    assertThat(run.dependsOn("Application/edge-later")).containsExactly("AddonSet/edge-shop");
  }

  @Test
  void childrenTakeTheirParentsPatchesAndOrder() {
    write(
        "cluster/all.yaml",
        kustomization(
            "parent",
            "wait: true, patches: [{target: {kind: Kustomization}, patch: '[{\"op\": \"add\", \"path\": \"/spec/targetNamespace\", \"value\": \"moved\"}]'}]"),
        kustomization("last", "dependsOn: [{name: parent}]"));
    write("parent/all.yaml", NAMESPACE, kustomization("child", ""));
    write("child/deep/all.yaml", CLAIM);
    write("last/all.yaml", configMap("last", "a: b"));

    ImportRun run = run();

    assertThat(run.spec("Application/edge-child").at("/source/git/kustomize/namespace").asText())
        .isEqualTo("moved");
    assertThat(run.dependsOn("Application/edge-child")).containsExactly("Application/edge-parent");
    assertThat(run.dependsOn("Application/edge-last")).containsExactly("Application/edge-parent");
  }

  @Test
  void splitsASetWhoseReleasesWaitForAnotherSet() {
    write("cluster/all.yaml", kustomization("one", ""), kustomization("two", ""));
    write("one/all.yaml", CHARTS, release("a", ""), release("c", "dependsOn: [{name: b}]"));
    write("two/all.yaml", release("b", "dependsOn: [{name: a}]"));

    ImportRun run = run();

    assertThat(run.leftOver()).isEmpty();
    assertThat(run.dependsOn("AddonSet/edge-one-c")).containsExactly("AddonSet/edge-two");
    assertThat(run.dependsOn("AddonSet/edge-two")).containsExactly("AddonSet/edge-one-a");
  }

  @Test
  void expandsPlainVariablesAndKeepsThoseOfSecrets() {
    write(
        "cluster/all.yaml",
        kustomization(
            "shop",
            "postBuild: {substitute: {PORT: '80'}, substituteFrom: [{kind: ConfigMap, name: settings}, {kind: Secret, name: keys}]}"),
        kustomization("vars", ""));
    write(
        "vars/all.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings, namespace: flux-system}, data: {ZONE: east, UNUSED: x}}",
        "{apiVersion: v1, kind: Secret, metadata: {name: keys, namespace: flux-system}, stringData: {TOKEN: hunter2}}");
    write(
        "shop/all.yaml",
        CHARTS,
        configMap("zone", "zone: '${ZONE}${ABSENT}'"),
        release(
            "web", "values: {port: '${PORT}', token: '${TOKEN:=none}', script: '$${HOME} $$$$'}"));

    ImportRun run = run();

    assertThat(run.out() + run.err())
        .doesNotContain("hunter2")
        .contains("Secret flux-system/keys", "as the Secret edge-keys");
    assertThat(run.spec("Application/edge-shop").path("substitute"))
        .isEqualTo(
            ImportRun.yaml(
                "{values: {PORT: '80', ZONE: east, ABSENT: ''}, from: [{name: edge-keys}]}"));
    JsonNode release = run.spec("AddonSet/edge-shop").at("/releases/0");
    assertThat(release.path("substitute")).isEqualTo(ImportRun.yaml("from: [{name: edge-keys}]"));
    assertThat(
            new Variables(Map.of(), Map.of("TOKEN", "t"))
                .expand((ObjectNode) release.path("values")))
        .isEqualTo(ImportRun.yaml("{port: 80, token: t, script: '${HOME} $$'}"));
  }

  @Test
  void refusesASpecThatWouldItselfNeedASecretsValue() {
    write(
        "cluster/all.yaml",
        kustomization("shop", "postBuild: {substituteFrom: [{kind: Secret, name: keys}]}"));
    write("shop/all.yaml", CHARTS, release("web", "releaseName: '${NAME}'"));

    ImportRun run = run();

    assertThat(run.out()).isEmpty();
    assertThat(run.leftOver()).singleElement().asString().contains("${NAME} from a Secret");
  }

  @Test
  void keepsWhatWinsAmongValues() {
    write("cluster/all.yaml", kustomization("shop", ""));
    write(
        "shop/all.yaml",
        CHARTS,
        configMap("low", "values.yaml: 'password: changeme'"),
        configMap("high", "values.yaml: '{a: 1, b: 1}', tag: '7'"),
        release(
            "web",
            "values: {b: 2, auth: {key: old}}, valuesFrom: [{kind: ConfigMap, name: low}, {kind: Secret, name: keys}, {kind: ConfigMap, name: high},"
                + " {kind: ConfigMap, name: high, valuesKey: tag, targetPath: image.tag}, {kind: Secret, name: keys, valuesKey: key, targetPath: auth.key}]"));

    JsonNode release = run().spec("AddonSet/edge-shop").at("/releases/0");

    assertThat(release.path("valuesFrom").findValuesAsText("name"))
        .containsExactly("edge-low", "edge-keys", "edge-web-auth-key");
    assertThat(release.path("values"))
        .isEqualTo(ImportRun.yaml("{a: 1, b: 2, auth: {}, image: {tag: 7}}"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "suspend: true | suspended",
        "targetNamespace: other | Helm's record",
        "postRenderers: [{kustomize: {images: [{name: a}]}}] | post-renderers",
        "upgrade: {newThing: 1} | spec.upgrade.newThing"
      })
  void commentsOutAReleaseThatIsNotSafeToTakeOver(String fields, String reason) {
    write("cluster/all.yaml", kustomization("shop", ""));
    write("shop/all.yaml", CHARTS, release("db", ""), release("web", fields));

    ImportRun run = run();

    assertThat(run.exitCode()).isEqualTo(1);
    assertThat(run.written()).containsExactly("AddonSet/edge-shop-db");
    assertThat(run.out()).contains("#   name: edge-shop-web");
    assertThat(run.leftOver())
        .singleElement()
        .asString()
        .contains("shop/all.yaml: HelmRelease shop/web", reason);
    assertThat(run.err()).contains("0 of 1 ");
  }

  @Test
  void aSuspendedKustomizationAppliesNothingByItself() {
    write("cluster/all.yaml", kustomization("shop", "suspend: true, prune: true"));
    write("shop/all.yaml", CLAIM, CHARTS, release("web", ""), kustomization("child", ""));
    write("child/all.yaml", NAMESPACE);

    ImportRun run = run();

    assertThat(run.written()).containsExactly("Application/edge-shop");
    assertThat(run.spec("Application/edge-shop").path("sync"))
        .isEqualTo(ImportRun.yaml("{manual: true, selfHeal: false}"));
  }

  @Test
  void leavesFluxItselfOutAndTakesTheAddressFromItsSource() {
    write(
        "cluster/flux-system/sync.yaml",
        "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: flux-system, namespace: flux-system},"
            + " spec: {url: 'ssh://git@git.example.com/acme/fleet', ref: {branch: main}, secretRef: {name: flux-system}}}",
        kustomization("cluster", "prune: true"),
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: helm-controller, namespace: flux-system, labels: {app.kubernetes.io/part-of: flux, app.kubernetes.io/instance: flux-system}}}");
    write("cluster/own.yaml", NAMESPACE);

    ImportRun run = ImportRun.of(new ImportFluxCommand(), folder, "cluster", "--cluster", "edge");

    assertThat(run.written()).containsExactly("Application/edge-cluster");
    JsonNode spec = run.spec("Application/edge-cluster");
    assertThat(spec.at("/source/git"))
        .isEqualTo(
            ImportRun.yaml(
                "{url: 'ssh://git@git.example.com/acme/fleet', revision: main, path: cluster, secretRef: {name: edge-flux-system}}"));
    assertThat(spec.path("exclude"))
        .contains(
            ImportRun.yaml(
                "{group: apps, kind: Deployment, namespace: flux-system, name: helm-controller}"));
  }

  @Test
  void commonAnnotationsStayOutOfPodTemplates() {
    write(
        "cluster/all.yaml",
        kustomization("shop", "commonMetadata: {labels: {team: a}, annotations: {owner: b}}"));
    write("shop/all.yaml", CLAIM);

    JsonNode changes = run().spec("Application/edge-shop").at("/source/git/kustomize");

    assertThat(changes.fieldNames()).toIterable().containsExactly("labels", "patches");
    assertThat(changes.path("labels")).isEqualTo(ImportRun.yaml("[{pairs: {team: a}}]"));
  }

  @Test
  void aChartInGitBecomesAnApplication() {
    write("cluster/all.yaml", kustomization("shop", ""));
    write(
        "shop/all.yaml",
        "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop}, spec: {values: {a: 1},"
            + " chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}}}}}");

    assertThat(run().spec("Application/edge-shop").at("/source/git"))
        .isEqualTo(
            ImportRun.yaml(
                "{url: '"
                    + URL
                    + "', path: charts/web, chart: {releaseName: web, values: {a: 1}}}"));
  }

  @Test
  void takesAChartFromARegistryAndWaitsForWhatItMakes() {
    write(
        "cluster/all.yaml",
        kustomization(
            "shop",
            "healthChecks: [{apiVersion: apps/v1, kind: Deployment, name: web, namespace: shop}]"));
    write(
        "shop/all.yaml",
        "{apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository, metadata: {name: web, namespace: shop}, spec: {url: 'oci://registry.example.com/charts/web', ref: {tag: 1.0.0_b1}}}",
        "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: shop}, spec: {chartRef: {kind: OCIRepository, name: web}, upgrade: {crds: CreateReplace}}}");

    assertThat(run().spec("AddonSet/edge-shop").at("/releases/0"))
        .isEqualTo(
            ImportRun.yaml(
                """
        name: web
        namespace: shop
        repository: oci://registry.example.com/charts
        chart: web
        version: 1.0.0+b1
        waitFor: [{apiVersion: apps/v1, kind: Deployment, name: web}]
        """));
  }

  @Test
  void readsAnotherRepositoryOnlyFromItsCheckout() {
    write(
        "cluster/all.yaml",
        "{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: team, namespace: flux-system}, spec: {url: 'https://git.example.com/team.git', ref: {tag: v1}}}",
        kustomization("shop", "").replace("name: flux-system}", "name: team}"));
    write("team/shop/all.yaml", CHARTS, release("web", ""));

    assertThat(run().leftOver())
        .singleElement()
        .asString()
        .contains("--checkout https://git.example.com/team.git=FOLDER");
    assertThat(run("--checkout", "https://git.example.com/team=team").written())
        .containsExactly("AddonSet/edge-shop");
  }

  @Test
  void refusesAnArtefactThatIsLaidOutDifferently() {
    write(
        "cluster/all.yaml",
        "{apiVersion: source.extensions.fluxcd.io/v1beta1, kind: ArtifactGenerator, metadata: {name: all, namespace: flux-system}, spec: {sources: [{alias: git, kind: GitRepository, name: flux-system}],"
            + " artifacts: [{name: made, copy: [{from: '@git/shop/**', to: '@artifact/shop/'}, {from: '@git/real/**', to: '@artifact/base/'}]}]}}",
        kustomization("shop", "")
            .replace("GitRepository, name: flux-system", "ExternalArtifact, name: made"));
    write("shop/kustomization.yaml", "resources: [../base/all.yaml]");
    write("base/all.yaml", CLAIM);

    assertThat(run().leftOver()).singleElement().asString().contains("laid out differently");
  }

  @Test
  void anObjectOfTwoKustomizationsGetsOneOwner() {
    write("cluster/all.yaml", kustomization("one", ""), kustomization("two", ""));
    write("one/all.yaml", NAMESPACE);
    write("two/all.yaml", NAMESPACE, CLAIM);

    assertThat(run().spec("Application/edge-two").path("exclude"))
        .isEqualTo(ImportRun.yaml("[{kind: Namespace, name: shop}]"));
  }

  @Test
  void readsWindowsFilesAndAnchors() {
    write("cluster/all.yaml", kustomization("shop", ""));
    write("shop/kustomization.yaml", "\uFEFFresources:\r\n- all.yaml\r\n- web.yaml\r");
    write("shop/all.yaml", CHARTS);
    write(
        "shop/web.yaml",
        "\uFEFF"
            + """
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: &app web, namespace: shop}
        spec:
          chart: {spec: {chart: *app, sourceRef: {kind: HelmRepository, name: charts}}}
          values:
            one: &probe {port: 80}
            two: {<<: *probe, path: /}
        """
                .replace("\n", "\r\n"));

    ImportRun run = run();

    assertThat(run.spec("AddonSet/edge-shop").at("/releases/0/values"))
        .isEqualTo(ImportRun.yaml("{one: {port: 80}, two: {port: 80, path: /}}"));
    assertThat(run.err()).contains("pinned to the version that is installed");
  }

  @Test
  void oneBrokenFolderHidesNoOtherAndShowsNoSecret() {
    write(
        "cluster/all.yaml",
        kustomization("bad", ""),
        kustomization("twice", ""),
        kustomization("gone", ""),
        kustomization("good", ""));
    write("bad/secret.yaml", "kind: Secret\nstringData: {a: \"hunter2\n  b: [");
    write("twice/secret.yaml", "{kind: Secret, stringData: {a: hunter2}}");
    write("good/all.yaml", CLAIM);

    ImportRun run = run();

    assertThat(run.written()).containsExactly("Application/edge-good");
    assertThat(run.err())
        .containsPattern("bad/secret.yaml:\\d")
        .contains("could quote a Secret", "gone is no folder", "1 of 4 ")
        .doesNotContain("hunter2");
  }

  @Test
  void printsNoSecretOfAPatchOrAUrl() {
    write(
        "cluster/all.yaml",
        kustomization(
            "one",
            "patches: [{target: {kind: Secret}, patch: '[{\"op\": \"add\", \"path\": \"/stringData\", \"value\": {\"a\": \"hunter2\"}}]'}]"),
        kustomization("two", ""));
    write("one/all.yaml", "{apiVersion: v1, kind: Secret, metadata: {name: a}}");
    write(
        "two/all.yaml",
        CHARTS.replace("https://", "https://me:hunter2@"),
        release("web", "suspend: true"));

    ImportRun run = run();

    assertThat(run.out()).isEmpty();
    assertThat(run.err()).contains("0 of 2 ").doesNotContain("hunter2");
  }

  @Test
  void endsOnCycles() {
    write(
        "cluster/all.yaml",
        kustomization("one", "dependsOn: [{name: two}]"),
        kustomization("two", "dependsOn: [{name: one}]"),
        kustomization("loop", ""));
    write(
        "one/all.yaml", configMap("one", "a: b"), kustomization("two", "dependsOn: [{name: one}]"));
    write("two/all.yaml", configMap("two", "a: b"));
    write("loop/kustomization.yaml", "resources: [../loop-back]");
    write("loop-back/kustomization.yaml", "resources: [../loop]");

    ImportRun run = run();

    assertThat(run.written()).containsExactly("Application/edge-one", "Application/edge-two");
    assertThat(run.leftOver()).hasSize(2).allMatch(line -> line.contains("cycle"));
  }

  @Test
  void neverFetchesAndNeverLeavesTheCheckout() throws IOException {
    List<String> requests = new CopyOnWriteArrayList<>();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          requests.add(exchange.getRequestURI().toString());
          exchange.close();
        });
    server.start();
    try {
      String remote = "http://127.0.0.1:" + server.getAddress().getPort() + "/a.yaml";
      write(
          "cluster/all.yaml",
          kustomization("base", ""),
          kustomization("patch", ""),
          kustomization("plugin", ""),
          kustomization("out", ""));
      write("base/kustomization.yaml", "resources: [inner]");
      write("base/inner/kustomization.yaml", "resources: ['" + remote + "']");
      write("patch/kustomization.yaml", "Patches: [{Path: '" + remote + "'}]");
      write("plugin/kustomization.yaml", "transformers: [config.yaml]");
      write(
          "plugin/config.yaml",
          "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: a}, path: '"
              + remote
              + "'}");
      write("out/kustomization.yaml", "resources: [../../elsewhere.yaml]");

      ImportRun run = run();

      assertThat(requests).isEmpty();
      assertThat(run.written()).containsExactly("Application/edge-base");
      assertThat(run.err())
          .contains("Slipway will fetch " + remote, "leads out of the checkout", "0 of 4 ");
    } finally {
      server.stop(0);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"staging", "production"})
  void convertsFluxsOwnExample(String cluster) {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    assumeTrue(corpus != null, "SLIPWAY_CORPUS is not set");

    ImportRun run =
        ImportRun.of(
            new ImportFluxCommand(),
            Path.of(corpus, "flux-example"),
            "clusters/" + cluster,
            "--cluster",
            "edge",
            "--url",
            URL,
            "--root",
            ".");

    assertThat(run.exitCode()).as(run.err()).isZero();
    assertThat(run.written()).hasSize(5);
    assertThat(run.spec("Application/edge-apps").at("/source/git/path").asText())
        .isEqualTo("apps/" + cluster);
    assertThat(
            run.spec("AddonSet/edge-apps").at("/releases/0/values/httpRoute/hostnames/0").asText())
        .isEqualTo("podinfo." + cluster);
    assertThat(run.dependsOn("Application/edge-infra-configs"))
        .containsExactly("AddonSet/edge-infra-controllers");
  }

  private ImportRun run(String... more) {
    return ImportRun.of(
        new ImportFluxCommand(),
        folder,
        Stream.concat(
                Stream.of("cluster", "--cluster", "edge", "--url", URL, "--root", "."),
                Stream.of(more))
            .toArray(String[]::new));
  }

  private void write(String file, String... documents) {
    ImportRun.write(folder, file, documents);
  }

  private static String kustomization(String name, String more) {
    return "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s, namespace: flux-system}, spec: {path: ./%s, sourceRef: {kind: GitRepository, name: flux-system}, %s}}"
        .formatted(name, name, more);
  }

  private static String release(String name, String more) {
    return "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: %s, namespace: shop}, spec: {chart: {spec: {chart: %s, version: 1.2.3, sourceRef: {kind: HelmRepository, name: charts}}}, %s}}"
        .formatted(name, name, more);
  }

  private static String configMap(String name, String data) {
    return "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: shop}, data: {%s}}"
        .formatted(name, data);
  }
}
