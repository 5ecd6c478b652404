package dev.slipway.reconciler.render;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Variables, values from git and Secrets, and what a spec leaves out. */
class GivenValuesTest extends SourceFixture {
  @Test
  void substitutesAfterTheBuildAndLeavesOutWhatIsExcluded() throws Exception {
    repository.write(
        "a.yaml",
        """
        {apiVersion: v1, kind: Service, metadata: {name: "${APP}"}, spec: {externalName: "web.${DOMAIN}", ports: [{port: "${PORT:=80}"}]}}
        ---
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: script, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}
        data: {run: "echo ${HOME}"}
        ---
        {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: "${UNSET}"}}
        """);
    secret("vars", Map.of("DOMAIN", "example.com\n", "APP", "loses"));
    String source = git("");
    otherFields = "substitute: {values: {APP: web}, from: [{name: vars}]}";
    assertFault(source).contains("HelmRelease", "the variable UNSET has no value");

    otherFields += ", exclude: [{group: helm.toolkit.fluxcd.io}]";
    assertThat(names(source)).containsExactlyInAnyOrder("web", "script");
    assertThat(object(source, "web").get("spec"))
        .hasToString("{\"externalName\":\"web.example.com\",\"ports\":[{\"port\":80}]}");
    assertThat(object(source, "script").at("/data/run").asText()).isEqualTo("echo ${HOME}");
  }

  @Test
  void anExclusionForTheTargetNamespaceMatchesObjectsThatNameNone() throws Exception {
    repository
        .write("a.yaml", OBJECT.formatted("a"))
        .write("b.yaml", OBJECT.formatted("b, namespace: other"));
    otherFields = "exclude: [{kind: ConfigMap, namespace: shop}]";
    assertThat(names(git(""))).containsExactly("b");
  }

  @Test
  void aSecretsValueCannotNameAnObject() throws Exception {
    secret("vars", Map.of("DOMAIN", "hunter2.example.com"));
    otherFields = "substitute: {from: [{name: vars}]}";
    for (String name : List.of("'${DOMAIN/./-}-tls'", "a, namespace: '${DOMAIN%%.*}'")) {
      repository.write("a.yaml", OBJECT.formatted(name));
      assertFault(git("")).contains("would show a Secret's value").doesNotContain("hunter2");
    }
  }

  @Test
  void aVariableThatOnlyASecretObjectUsesIsAChangeToo() throws Exception {
    repository.write(
        "a.yaml",
        "{apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {key: '${KEY}'}}");
    otherFields = "substitute: {values: {KEY: one}}";
    String before = render(git("")).digest();
    assertThat(render(git("")).digest()).isEqualTo(before);
    otherFields = "substitute: {values: {KEY: two}}";
    assertThat(render(git("")).digest()).isNotEqualTo(before);
  }

  @Test
  void aRepositorysChartTakesValuesFromGitThenSecretsThenTheSpec() throws Exception {
    repository
        .write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
        .write(
            "web/templates/a.yaml",
            """
            {{ if eq .Values.b "boom-hunter2" }}{{ fail .Values.b }}{{ end }}
            {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {{ toJson .Values }} }
            """)
        .write("prod.yaml", "{a: git, b: git, c: git}");
    String first = repository.commit();
    secret("values", Map.of("values.yaml", "{b: hunter2, c: hunter2}"));
    otherFields = "substitute: {values: {C: spec}}";
    String source =
        "helm: {repository: '%1$s', chart: web, valuesGit: {url: '%1$s', files: [prod.yaml]}, valuesFrom: [{name: values, key: values.yaml}], values: {c: '${C}'}}"
            .formatted(repository.url());

    assertThat(render(source).revision()).isEqualTo("1.0.0@" + first);
    assertThat(object(source, "a").get("data"))
        .hasToString("{\"a\":\"git\",\"b\":\"hunter2\",\"c\":\"spec\"}");

    repository.write("prod.yaml", "{a: later}").commit();
    assertThat(object(source, "a").at("/data/a").asText()).isEqualTo("later");
    assertThat(render(source, "1.0.0@" + first).manifests().get(0).json())
        .contains("\"a\":\"git\"");

    secret("values", Map.of("values.yaml", "{b: boom-hunter2}"));
    assertFault(source).contains("helm template failed").doesNotContain("hunter2");
    secret("values", Map.of("other", "{}"));
    assertFault(source).contains("The Secret values of valuesFrom has no key values.yaml");
  }
}
