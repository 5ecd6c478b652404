package dev.slipway.talos.config;

import static dev.slipway.model.kinds.cluster.MachineSpec.Role.CONTROLPLANE;
import static dev.slipway.model.kinds.cluster.MachineSpec.Role.WORKER;
import static dev.slipway.talos.Fixtures.BUNDLE;
import static dev.slipway.talos.Fixtures.cluster;
import static dev.slipway.talos.Fixtures.config;
import static dev.slipway.talos.Fixtures.documents;
import static dev.slipway.talos.Fixtures.machine;
import static dev.slipway.talos.Fixtures.talosctl;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Field;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.talos.credentials.SecretsBundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MachineConfigsTest {
  private static final TalosConfig PLAIN = config("{}");
  private static final TalosConfig NO_CNI =
      config("configPatches: [{op: add, path: /cluster/network/cni, value: {name: none}}]");

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "v1.9,v1.9.0,10.0.0.1",
    "v1.10.4,v1.10.4,api.example.com",
    "v1.11.2,v1.11.2,fd00::1",
    "v1.12.6,v1.12.6,10.0.0.1"
  })
  void equalsWhatTalosctlMakesOfTheSameSecrets(String version, String installer, String host)
      throws Exception {
    ClusterSpec cluster = cluster(version, host, PLAIN, PLAIN);
    Files.writeString(folder.resolve("secrets.yaml"), BUNDLE.yaml());
    talosctl(
        folder,
        "gen config edge %s --with-secrets secrets.yaml --with-docs=false --with-examples=false --talos-version %s --kubernetes-version 1.32.3 --dns-domain edge.local --install-image ghcr.io/siderolabs/installer:%s"
            .formatted(cluster.controlPlaneEndpoint().url(), version, installer));
    for (MachineSpec.Role role : MachineSpec.Role.values()) {
      String ours = render(cluster, role, null).yaml();
      assertThat(documents(ours))
          .isEqualTo(documents(Files.readString(folder.resolve(role.wireName() + ".yaml"))));
      validate(ours);
    }
  }

  @Test
  void anUpgradedClusterKeepsItsFirstShapeAndGetsTheNewInstaller() {
    TalosConfig named =
        config("configPatches: [{op: add, path: /machine/network/hostname, value: one}]");
    var upgraded =
        documents(
            new MachineConfigs("edge", modern(named, PLAIN), BUNDLE, TalosRelease.V1_11)
                .render(machine(CONTROLPLANE, null), from -> Optional.empty())
                .yaml());
    assertThat(upgraded).hasSize(1);
    assertThat(upgraded.get(0).at("/machine/network/hostname").asText()).isEqualTo("one");
    assertThat(upgraded.get(0).at("/machine/install/image").asText()).endsWith(":v1.12.6");
  }

  @ParameterizedTest
  @CsvSource({
    "'',/var/a,whose op is not",
    "replace,/var/a,whose op is not",
    "create,/etc/a,outside /var",
    "create,/var/a,",
    "append,/etc/hosts,",
    "create,/etc/cri/conf.d/20-customization.part,"
  })
  void refusesAFileThatWouldStopEachBoot(String op, String path, String fault) {
    TalosConfig patch =
        config(
            "strategicPatches: [{machine: {files: [{op: '%s', path: %s, content: a}]}}]"
                .formatted(op, path));

    if (fault == null) {
      assertThat(render(modern(PLAIN, patch), WORKER, null).yaml()).contains(path);
    } else {
      assertThatThrownBy(() -> render(modern(PLAIN, patch), WORKER, null))
          .hasMessageContaining(fault);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "machine,kubelet,cert-dir",
    "cluster,apiServer,authorization-config",
    "cluster,scheduler,config",
    "cluster,etcd,listen-client-urls"
  })
  void refusesAFlagWithWhichTalosNeverStartsTheProgram(String part, String program, String flag) {
    TalosConfig patch =
        config(
            "strategicPatches: [{%s: {%s: {extraArgs: {%s: a}}}}]".formatted(part, program, flag));

    assertThatThrownBy(() -> render(modern(patch, PLAIN), CONTROLPLANE, null))
        .hasMessageContaining(flag + " in /" + part + "/" + program);
  }

  @ParameterizedTest
  @CsvSource({
    "factory.example.com:5000/installer/abc,factory.example.com:5000/installer/abc:v1.12.6,0",
    "example.com/installer:v1.12.6-gpu,example.com/installer:v1.12.6-gpu,0",
    "example.com/installer:v1.11.2,example.com/installer:v1.11.2,1",
    "https://example.com/a b,,1"
  })
  void aCustomInstallerFollowsTheTalosVersion(String given, String used, int faults) {
    ClusterSpec cluster =
        Kinds.CLUSTER.readSpec(
            ((ObjectNode) Json.tree(modern(PLAIN, PLAIN))).put("installerImage", given));
    Field root = Field.root();
    cluster.check(root);
    assertThat(root.faults()).hasSize(faults);
    if (faults == 0) {
      assertThat(
              documents(render(cluster, WORKER, null).yaml())
                  .get(0)
                  .at("/machine/install/image")
                  .asText())
          .isEqualTo(used);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      value = {
        "v1.12.6 | machine: {kubelet: {extraArg: {a: secret}}} | [1] has /machine/kubelet/extraArg, which Talos v1.12 does not know; did you mean \"extraArgs\"?",
        "v1.11.2 | machine: {install: {grubUseUKICmdline: true}} | which Talos v1.11 does not know",
        "v1.11.2 | {apiVersion: v1alpha1, kind: HostnameConfig, hostname: a} | [1] has the kind HostnameConfig, which Talos v1.11",
        "v1.12.6 | machine: {install: {wipe: secret}} | [1] has a value at /machine/install/wipe that must be true or false",
        "v1.12.6 | machine: {nodeLabels: {a/b: 1.10}} | /machine/nodeLabels/a~1b that must be text, in quotes",
        "v1.12.6 | {apiVersion: v1alpha1, kind: HostnameConfig, hostname: a} | add auto: \"off\"",
        "v1.12.6 | machine: {network: {hostname: a}} | kind: HostnameConfig, hostname: NAME",
        "v1.12.6 | {apiVersion: v1alpha1, kind: LinkConfig, name: a, $patch: delete} | [1] has a deletion for the document LinkConfig a",
        "v1.12.6 | {apiVersion: v1alpha1, kind: LinkConfig, mtu: 1} | a LinkConfig without a name"
      })
  void aFaultyStrategicPatchIsNamedAndNoValueIsQuoted(
      String version, String patch, String message) {
    TalosConfig patches =
        config(
            "strategicPatches: [{debug: true}, {%s}]"
                .formatted(patch.replaceAll("^\\{(.*)}$", "$1")));
    assertThatThrownBy(
            () ->
                new MachineConfigs("edge", cluster(version, "10.0.0.1", PLAIN, patches), BUNDLE)
                    .checkPatches())
        .hasMessageStartingWith("The Cluster's spec.workerConfig")
        .hasMessageContaining(message)
        .hasMessageNotContaining("secret");
  }

  @Test
  void aStrategicPatchMayBeTextWithSeveralDocuments() throws Exception {
    TalosConfig patches =
        config(
            """
            strategicPatches:
              - |
                machine: {nodeLabels: {rack: "007"}}
                ---
                {apiVersion: v1alpha1, kind: HostnameConfig, hostname: one, auto: off}
            """);
    String yaml = render(modern(PLAIN, patches), WORKER, null).yaml();
    assertThat(yaml).contains("rack: \"007\"", "hostname: one");
    validate(yaml);
  }

  @Test
  void readsABundleThatTalosctlMade() throws Exception {
    talosctl(folder, "gen secrets");
    String theirs = Files.readString(folder.resolve("secrets.yaml"));
    assertThat(documents(SecretsBundle.parse(theirs).yaml())).isEqualTo(documents(theirs));
  }

  @Test
  void patchesTheV1alpha1DocumentAndKeepsTheOthers() throws Exception {
    String yaml = render(modern(NO_CNI, PLAIN), CONTROLPLANE, null).yaml();
    assertThat(documents(yaml).get(0).at("/cluster/network/cni/name").asText()).isEqualTo("none");
    assertThat(documents(yaml).get(1).path("kind").asText()).isEqualTo("HostnameConfig");
    validate(yaml);
  }

  @Test
  void fallsBackByRoleUnlessTheMachineHasItsOwnSettings() {
    ClusterSpec cluster = modern(PLAIN, NO_CNI);
    assertThat(render(cluster, WORKER, null).yaml()).contains("cni:");
    assertThat(render(cluster, CONTROLPLANE, null).yaml()).doesNotContain("cni:");
    assertThat(render(cluster, WORKER, config("generateType: worker")).yaml())
        .doesNotContain("cni:");
  }

  @Test
  void aFailedPatchNamesItsIndexAndPathAndQuotesNoConfig() {
    TalosConfig patches =
        config(
            "configPatches: [{op: add, path: /debug, value: true}, {op: test, path: /machine/token, value: guess}]");
    assertThatThrownBy(
            () -> new MachineConfigs("edge", modern(PLAIN, patches), BUNDLE).checkPatches())
        .hasMessage(
            "The Cluster's spec.workerConfig.configPatches[1] (test /machine/token) fails: the config has another value there, or none")
        .hasNoCause();
  }

  @ParameterizedTest
  @CsvSource({
    "/machine/network/hostname,a,takes its Machine's name",
    "/machine/type,init,/machine/type",
    "/machine/sysctl,a,'/machine/sysctl, which'",
    "/machine/ca/crt,a,secrets bundle"
  })
  void refusesAPatchThatWouldWasteAHost(String path, String value, String hint) {
    TalosConfig patch =
        config("configPatches: [{op: add, path: %s, value: %s}]".formatted(path, value));
    assertThatThrownBy(() -> render(modern(patch, PLAIN), CONTROLPLANE, null))
        .isInstanceOf(InvalidConfig.class)
        .hasMessageContaining(hint);
  }

  @Test
  void passesAGivenConfigOnAsItIsAndStillNoticesANewVersion() {
    String given = "# mine\n" + render(modern(PLAIN, NO_CNI), WORKER, null).yaml();
    MachineSpec machine =
        machine(WORKER, config("{generateType: none, dataFrom: {name: mine, key: config}}"));
    MachineConfigs configs = new MachineConfigs("edge", modern(PLAIN, PLAIN), BUNDLE);
    MachineConfig config = configs.render(machine, from -> Optional.of(given));
    assertThat(config.yaml()).isEqualTo(given);
    assertThat(
            new MachineConfigs("edge", cluster("v1.12.7", "10.0.0.1", PLAIN, PLAIN), BUNDLE)
                .render(machine, from -> Optional.of(given))
                .digest())
        .isNotEqualTo(config.digest());
    assertThatThrownBy(() -> configs.render(machine, from -> Optional.empty()))
        .hasMessageContaining("no key config in a Secret named mine");
  }

  @ParameterizedTest
  @CsvSource({"v1.8,spec.talosVersion", "v1.15.0,spec.talosVersion", "v1.120,spec.talosVersion"})
  void refusesAnUnsupportedTalosAtAdmission(String version, String field) {
    Field root = Field.root();
    cluster(version, "10.0.0.1", PLAIN, PLAIN).check(root.at("spec"));
    assertThat(root.faults()).extracting(Field.Fault::field).containsExactly(field);
  }

  @ParameterizedTest
  @CsvSource({
    "v1.9,v1.32.9,0",
    "v1.9,v1.33.0,1",
    "v1.12.6,v1.30.0,0",
    "v1.12.6,v1.29.0,1",
    "v1.12.6,v2.30.0,1"
  })
  void refusesAKubernetesThatItsTalosDoesNotRun(String talos, String kubernetes, int faults) {
    ObjectNode spec =
        ((ObjectNode) Json.tree(cluster(talos, "10.0.0.1", PLAIN, PLAIN)))
            .put("kubernetesVersion", kubernetes);
    Field root = Field.root();
    Kinds.CLUSTER.readSpec(spec).check(root);
    assertThat(root.faults())
        .hasSize(faults)
        .allMatch(fault -> fault.field().equals("kubernetesVersion"));
  }

  private static ClusterSpec modern(TalosConfig controlPlane, TalosConfig worker) {
    return cluster("v1.12.6", "10.0.0.1", controlPlane, worker);
  }

  private static MachineConfig render(ClusterSpec cluster, MachineSpec.Role role, TalosConfig own) {
    return new MachineConfigs("edge", cluster, BUNDLE)
        .render(machine(role, own), from -> Optional.empty());
  }

  private void validate(String yaml) throws Exception {
    Files.writeString(folder.resolve("ours.yaml"), yaml);
    assertThat(talosctl(folder, "validate -m cloud -c ours.yaml")).contains("is valid");
  }
}
