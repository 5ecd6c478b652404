package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Imported specs give the objects that {@code flux build} and {@code helm template} give. Each
 * release gets a chart that prints all that it is told, so that any real chart would match too.
 */
class FluxImportTest {
  private static final String FLUX_LABELS = "kustomize.toolkit.fluxcd.io/";

  private static Site site;

  @BeforeAll
  static void start() throws IOException {
    site = new Site();
    site.slipway("up").ok();
    write(
        site.folder.resolve("charts/echo"),
        Map.of(
            "Chart.yaml",
            "{apiVersion: v2, name: echo, version: 1.0.0}",
            "templates/echo.yaml",
            """
            apiVersion: v1
            kind: ConfigMap
            metadata:
              name: {{ .Release.Name }}
              namespace: {{ .Release.Namespace }}
            data:
              values: {{ toJson .Values | quote }}
            """));
  }

  @AfterAll
  static void stop() {
    site.close();
  }

  @Test
  void aRepositoryWithVariablesComponentsAndAParentsPatches() throws IOException {
    Path copy = site.folder.resolve("own");
    write(
        copy,
        Map.of(
            "clusters/edge/apps.yaml",
                """
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: apps, namespace: flux-system}
        spec:
          sourceRef: {kind: GitRepository, name: flux-system}
          path: ./apps
          patches:
            - target: {group: kustomize.toolkit.fluxcd.io, kind: Kustomization}
              patch: '[{"op": "add", "path": "/spec/postBuild/substitute/DOMAIN", "value": "shop.example.com"}]'
        """,
            "apps/shop/kustomization.yaml", "{namespace: shop, resources: [ks.yaml]}",
            "apps/shop/ks.yaml",
                """
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: web}
        spec:
          sourceRef: {kind: GitRepository, name: flux-system, namespace: flux-system}
          path: ./apps/shop/web
          targetNamespace: shop
          components: [../../../components/claim]
          images: [{name: shop/web, newTag: "1.4"}]
          postBuild: {substitute: {APP: web, PORT: "8080"}}
        """,
            "apps/shop/web/web.yaml",
                """
        apiVersion: v1
        kind: Pod
        metadata: {name: "${APP}", annotations: {host: "${APP}.${DOMAIN}", slug: "${DOMAIN//./-}"}}
        spec:
          containers:
            - {name: web, image: "shop/web:1.0", ports: [{containerPort: "${PORT}"}], args: ["$${HOME}", "$PWD"]}
        ---
        apiVersion: source.toolkit.fluxcd.io/v1
        kind: HelmRepository
        metadata: {name: charts}
        spec: {url: "https://charts.example.com"}
        ---
        apiVersion: helm.toolkit.fluxcd.io/v2
        kind: HelmRelease
        metadata: {name: cache}
        spec:
          chart: {spec: {chart: cache, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts}}}
          values: {port: "${PORT}", host: "cache.${DOMAIN}", bytes: 1000000, ratio: 0.5, tags: [on, "on"]}
        """
                    .replace("\n", "\r\n"),
            "components/claim/kustomization.yaml",
                "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, resources: [claim.yaml]}",
            "components/claim/claim.yaml",
                "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: '${APP}'}, spec: {resources: {requests: {storage: '${SIZE:=1Gi}'}}}}"));
    compare(copy, "clusters/edge", "edge");
  }

  @ParameterizedTest
  @CsvSource({
    "flux-example, clusters/staging, staging",
    "flux-example, clusters/production, production",
    "home-ops, kubernetes/flux/cluster, home"
  })
  void othersRepositories(String repository, String root, String cluster) throws IOException {
    Path original =
        Path.of(requireNonNullElse(System.getenv("SLIPWAY_CORPUS"), "/nonexistent"), repository);
    Assumptions.assumeTrue(Files.isDirectory(original), "SLIPWAY_CORPUS has no " + repository);
    Path copy = site.folder.resolve(cluster);
    try (Stream<Path> files = Files.walk(original)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        String name = original.relativize(file).toString();
        if (!name.startsWith(".git/")) {
          String text = new String(Files.readAllBytes(file), UTF_8);
          write(
              copy,
              Map.of(
                  name,
                  text.replaceAll("\\b(https?|oci|ssh)://[-\\w.@]+(:\\d+)?", "$1://127.0.0.1:1")));
        }
      }
    }
    compare(copy, root, cluster);
  }

  private static void compare(Path checkout, String root, String cluster) throws IOException {
    String commit =
        "git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm All";
    run("sh", "-c", "cd \"$0\" && " + commit, checkout.toString());
    List<ObjectNode> specs =
        objectsIn(
            site.slipway(
                    "import",
                    "flux",
                    checkout.resolve(root).toString(),
                    "--cluster",
                    cluster,
                    "--url",
                    checkout.toUri().toString())
                .out());
    List<ObjectNode> built = fluxBuild(checkout, root);

    assertThat(rendered(ofKind(specs, "Application")))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(
            built.stream()
                .filter(object -> !isOfFlux(object))
                .map(FluxImportTest::comparable)
                .toList());

    // Values from other objects are not in what Flux builds.
    List<ObjectNode> releases =
        ofKind(built, "HelmRelease").stream()
            .filter(release -> !release.path("spec").has("valuesFrom") && !isFluxItself(release))
            .toList();
    assertThat(releases).isNotEmpty();
    install(ofKind(specs, "AddonSet"), cluster);
    for (ObjectNode release : releases) {
      JsonNode expected = helmTemplate(release);
      JsonNode live =
          site.managementKubectl(
                  "get",
                  "configmap",
                  expected.at("/metadata/name").asText(),
                  "-n",
                  expected.at("/metadata/namespace").asText(),
                  "-o",
                  "json")
              .json();
      assertThat(live.get("data")).isEqualTo(expected.get("data"));
    }
    site.slipway("delete", "addonset", cluster, "--wait").ok();
  }

  private static List<ObjectNode> fluxBuild(Path checkout, String root) throws IOException {
    Path file =
        Files.writeString(
            site.folder.resolve("root.yaml"),
            """
        apiVersion: kustomize.toolkit.fluxcd.io/v1
        kind: Kustomization
        metadata: {name: root, namespace: flux-system}
        spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: %s}
        """
                .formatted(root));
    // The example makes an artefact of each of these two folders.
    String sources =
        "GitRepository/flux-system/flux-system=%1$s,ExternalArtifact/flux-system/apps=%1$s/apps,ExternalArtifact/flux-system/infrastructure=%1$s/infrastructure";
    return objectsIn(
        run(
            tool(Tool.FLUX),
            "build",
            "kustomization",
            "root",
            "--dry-run",
            "--recursive",
            "--kubeconfig=/dev/null",
            "--kustomization-file=" + file,
            "--path=" + checkout.resolve(root),
            "--local-sources=" + sources.formatted(checkout)));
  }

  /** For a cluster that does not exist, a diff shows each object as it is declared. */
  private static List<ObjectNode> rendered(List<ObjectNode> applications) throws IOException {
    // Offline, Flux reads no Secret, and substitutes nothing if it has no other variable.
    applications.stream()
        .filter(
            each ->
                each.at("/spec/substitute").has("from")
                    && !each.at("/spec/substitute").has("values"))
        .forEach(each -> each.withObject("/spec").remove("substitute"));
    JsonNode diff =
        Json.read(
            site.slipway("diff", "-o", "json", "-f", save(applications)).out(), JsonNode.class);
    assertThat(diff.findValues("fault")).isEmpty();
    return diff.findValuesAsText("diff").stream()
        .flatMap(
            text ->
                objectsIn(
                    text.lines()
                        .skip(3)
                        .map(line -> line.substring(1))
                        .collect(joining("\n", "", "\n")))
                    .stream())
        .map(FluxImportTest::comparable)
        .toList();
  }

  /** Installs every release in the management cluster, with the chart that prints its values. */
  private static void install(List<ObjectNode> sets, String name) throws IOException {
    String kubeconfig =
        Json.text(Files.readString(Path.of(site.env("SLIPWAY_MANAGEMENT_KUBECONFIG"))));
    List<ObjectNode> specs =
        objectsIn(
            """
        {apiVersion: v1, kind: Secret, metadata: {name: local}, stringData: {value: %s}}
        ---
        {apiVersion: slipway.dev/v1alpha1, kind: ExternalCluster, metadata: {name: local}, spec: {kubeconfigSecretRef: {name: local, key: value}}}
        ---
        {apiVersion: slipway.dev/v1alpha1, kind: AddonSet, metadata: {name: %s}, spec: {clusterRef: local}}
        """
                .formatted(kubeconfig, name));
    for (ObjectNode set : sets) {
      for (JsonNode release : set.at("/spec/releases")) {
        specs
            .get(2)
            .withArray("/spec/releases")
            .add(
                release
                    .<ObjectNode>deepCopy()
                    .retain("name", "namespace", "values", "valuesYaml", "set")
                    .put("repository", site.folder.resolve("charts").toUri().toString())
                    .put("chart", "echo"));
      }
    }
    site.slipway("apply", "--wait", "-f", save(specs)).ok();
  }

  private static JsonNode helmTemplate(ObjectNode release) throws IOException {
    String target = release.at("/spec/targetNamespace").asText();
    String name = (target.isEmpty() ? "" : target + "-") + release.at("/metadata/name").asText();
    Path values =
        Files.writeString(
            site.folder.resolve("values.json"), Json.text(release.withObject("/spec/values")));
    return objectsIn(
            run(
                tool(Tool.HELM),
                "template",
                release.at("/spec/releaseName").asText(name),
                site.folder.resolve("charts/echo").toString(),
                "--namespace="
                    + (target.isEmpty() ? release.at("/metadata/namespace").asText() : target),
                "--values=" + values))
        .get(0);
  }

  private static boolean isFluxItself(JsonNode release) {
    return Set.of("flux-operator", "flux-instance").contains(release.at("/metadata/name").asText());
  }

  private static boolean isOfFlux(JsonNode object) {
    return object.path("apiVersion").asText().contains(".fluxcd.io/")
        || object.at("/metadata/labels").path("app.kubernetes.io/part-of").asText().equals("flux");
  }

  /** Without the labels by which Flux knows its objects, and the values that both tools mask. */
  private static ObjectNode comparable(ObjectNode object) {
    ObjectNode copy = object.deepCopy().without("status");
    copy.withObject("/metadata/labels")
        .remove(List.of(FLUX_LABELS + "name", FLUX_LABELS + "namespace"));
    copy.withObject("/metadata").remove("creationTimestamp");
    return object.path("kind").asText().equals("Secret")
        ? copy.without(List.of("data", "stringData"))
        : copy;
  }

  private static List<ObjectNode> ofKind(List<ObjectNode> objects, String kind) {
    return objects.stream().filter(object -> object.path("kind").asText().equals(kind)).toList();
  }

  private static List<ObjectNode> objectsIn(String yaml) {
    return Documents.read(yaml).stream().map(document -> (ObjectNode) document.content()).toList();
  }

  private static String save(List<ObjectNode> specs) throws IOException {
    return Files.writeString(site.folder.resolve("specs.yaml"), YamlWriter.writeAll(specs))
        .toString();
  }

  private static void write(Path folder, Map<String, String> files) throws IOException {
    for (Map.Entry<String, String> file : files.entrySet()) {
      Files.createDirectories(folder.resolve(file.getKey()).getParent());
      Files.writeString(folder.resolve(file.getKey()), file.getValue());
    }
  }

  private static String tool(Tool tool) {
    return Toolchain.standard().find(tool).toString();
  }

  private static String run(String... command) {
    return Finished.run(List.of(command), Map.of()).ok();
  }
}
