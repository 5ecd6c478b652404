package dev.slipway.addons.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReleaseSettingsTest extends AddonSetTestBase {
  @Test
  void variablesComeFromSecretsAndStayOutOfWhatIsStored() {
    String release =
        "name: a, values: {data: {host: 'www.${DOMAIN}'}}, substitute: {from: [{name: vars}]}";
    addons.createNamespace();
    addons.putSecret("vars", Map.of("OTHER", "x"));
    addons.want(release).until("ValuesUnavailable");
    assertThat(addons.message()).contains("the variable DOMAIN has no value");

    addons.putSecret("vars", Map.of("DOMAIN", "hunter2.example.com"));
    addons.want(release).until("Ready");
    assertThat(addons.values("a")).contains("www.hunter2.example.com");
    assertThat(addons.stored() + addons.report).doesNotContain("hunter2");
  }

  @Test
  void aReleaseThatFluxInstalledFromARegistryIsAdoptedAsItIs(@TempDir Path chart)
      throws IOException {
    Files.writeString(
        chart.resolve("Chart.yaml"), "{apiVersion: v2, name: web, version: 1.2.3+0123456789ab}");
    addons.createNamespace();
    addons.runHelm("install", "a", chart.toString());
    List<String> installed = addons.history("a");

    for (String version : List.of("", ", version: 1.2.3")) {
      addons
          .want("name: a, chart: web, repository: 'oci://127.0.0.1:1/charts'" + version)
          .until("Ready");
      assertThat(addons.status("a").version()).isEqualTo("1.2.3");
      assertThat(addons.history("a")).isEqualTo(installed);
    }
  }

  @Test
  void fieldsThatFluxAppliedAreHealedAndCanBeRemoved(@TempDir Path charts) throws IOException {
    Path chart = Files.createDirectories(charts.resolve("web/templates")).getParent();
    Files.writeString(chart.resolve("Chart.yaml"), "{apiVersion: v2, name: web, version: 1.0.0}");
    Files.writeString(
        chart.resolve("templates/a.yaml"),
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {{ toJson .Values }}");
    addons.createNamespace();
    addons.runHelm("install", "a", chart.toString(), "--set=stays=a,goes=a");
    var map = SharedCluster.client.configMaps().inNamespace(addons.namespace).withName("a");
    ConfigMap installed = map.get();
    installed
        .getMetadata()
        .getManagedFields()
        .forEach(entry -> entry.setManager("helm-controller"));
    SharedCluster.client.resource(installed).update();
    Runnable edit =
        () ->
            map.patch(PatchContext.of(PatchType.JSON_MERGE), "{\"data\": {\"stays\": \"edited\"}}");
    String release =
        "name: a, chart: web, repository: '" + charts.toUri() + "', values: {stays: a%s}";

    edit.run();
    assertThat(addons.preview("", release.formatted(", goes: a")))
        .containsExactly(
            "a note: it is adopted with no upgrade",
            "a update: it differs from the release, and is put back");
    addons.want(release.formatted(", goes: a")).until("Ready");
    assertThat(map.get().getData()).containsEntry("stays", "a");

    addons.want(release.formatted("")).until(() -> addons.history("a").size() == 2).until("Ready");
    assertThat(map.get().getData()).containsOnlyKeys("stays");
  }

  @Test
  void aSetWaitsForWhatItDependsOn() {
    addons
        .wantWith("dependsOn: [{kind: Application, name: secrets}]", "name: a")
        .until("WaitingForDependency");
    assertThat(addons.message()).contains("Application secrets, which does not exist");
    assertThat(addons.history("a")).isEmpty();

    addons.want("name: a").until("Ready");
  }

  @Test
  void releasesOfANamespaceAddUpItsLabels() {
    addons
        .want("name: a, namespaceLabels: {tier: web}", "name: b, namespaceLabels: {team: x}")
        .until("Ready");
    assertThat(labels()).containsEntry("tier", "web").containsEntry("team", "x");

    addons.want("name: a", "name: b, namespaceLabels: {team: z}").until("Ready");
    assertThat(labels()).doesNotContainKey("tier").containsEntry("team", "z");
  }

  private Map<String, String> labels() {
    return SharedCluster.client
        .namespaces()
        .withName(addons.namespace)
        .get()
        .getMetadata()
        .getLabels();
  }
}
