package dev.slipway.talos.importer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.admission.Channel;
import dev.slipway.model.admission.Validation;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.Documents;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.Fixtures;
import dev.slipway.talos.config.ConfigDiff;
import dev.slipway.talos.config.MachineConfigs;
import dev.slipway.talos.config.RunningConfig;
import dev.slipway.talos.credentials.SecretsBundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Configs of the real talosctl are imported, and the specs must render them again. */
class TalosImportTest {
  private static final String FOR_ALL =
      """
    machine:
      sysctls: {vm.max_map_count: "262144"}
      kubelet: {extraArgs: {rotate-server-certificates: "true"}}
      registries: {config: {registry.example.com: {auth: {username: ci, password: hunter2}}}}
      files: [{path: /var/a, op: create, permissions: 0o644, content: "hunter3\\n"}]
      features: {hostDNS: {forwardKubeDNSToHost: false}}
    cluster:
      network: {cni: {name: none}, podSubnets: [10.42.0.0/16]}
    ---
    apiVersion: v1alpha1
    kind: KmsgLogConfig
    name: remote
    url: tcp://192.0.2.7:3478/
    """;
  private static final String FOR_CONTROL_PLANES =
      """
    machine:
      install: {disk: /dev/nvme0n1}
      network: {interfaces: [{interface: eth0, addresses: [192.0.2.31/24], vip: {ip: 192.0.2.10}}]}
    cluster:
      proxy: {disabled: true}
      apiServer: {admissionControl: {$patch: delete}}
      inlineManifests: [{name: login, contents: "kind: Secret # hunter4"}]
    """;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"v1.5", "v1.9", "v1.12"})
  void configsOfAnyAgeComeBackFromPatchesThatHoldNoSecret(String shape) throws Exception {
    generate("--talos-version " + shape);
    String first = file("controlplane.yaml");
    Map<String, String> configs =
        Map.of(
            "192.0.2.31",
            first,
            "192.0.2.32",
            first.replace("192.0.2.31", "192.0.2.32").replace("262144", "1"),
            "192.0.2.41",
            file("worker.yaml").replace("\n", "\r\n"));

    TalosImport.Specs specs = run(configs);

    assertThat(specs.notes()).isEmpty();
    assertThat(rendered(specs))
        .hasSize(3)
        .allSatisfy(
            (address, config) ->
                assertThat(changes(configs.get(address), config))
                    .containsExactly("/machine/install/image"));
    List<JsonNode> open = specs.documents().stream().filter(each -> each.has("spec")).toList();
    assertThat(open.toString())
        .doesNotContain("hunter")
        .doesNotContain(Stream.of(SecretsBundle.Part.values()).map(Fixtures.BUNDLE::get).toList());
    assertThat(open.get(0).at("/metadata/name").asText()).isEqualTo("my-rack");
    assertThat(open.get(0).toString())
        .as("what new Machines get")
        .contains("\"cni\"", "KmsgLogConfig", "10.42.0.0/16")
        .doesNotContain("nvme0n1", "192.0.2.31", "kube-apiserver:");
  }

  @Test
  void textKeepsTheSpellingThatTalosReads() throws Exception {
    generate("");
    String config =
        file("controlplane.yaml")
            .replace("vm.max_map_count: \"262144\"", "{a: on, b: 1.10, c: 007}")
            .replace("auto: stable", "auto: off\nhostname: CP-1.example.com");

    TalosImport.Specs specs = run(Map.of("192.0.2.31", config));

    assertThat(rendered(specs).get("192.0.2.31"))
        .contains("a: \"on\"", "b: \"1.10\"", "c: \"007\"", "hostname: CP-1.example.com");
    assertThat(specs.documents())
        .last()
        .extracting(machine -> machine.at("/metadata/name").asText())
        .isEqualTo("cp-1");
  }

  @Test
  void theActiveConfigIsTakenFromWhatTalosctlGetPrints() throws Exception {
    generate("");
    String config = file("controlplane.yaml");
    String printed =
        "node: 192.0.2.31\nmetadata: {type: MachineConfigs.config.talos.dev, id: %s}\nspec: |\n%s";

    assertThat(
            run(
                Map.of(
                    "192.0.2.31",
                    printed.formatted("persistent", config.replace("262144", "1").indent(4))
                        + "---\n"
                        + printed.formatted("v1alpha1", config.indent(4)))))
        .isEqualTo(run(Map.of("192.0.2.31", config)));
  }

  @Test
  void whatWillNotFollowTheClusterIsNoted() throws Exception {
    generate("");
    String mirrored =
        file("controlplane.yaml")
            .replace("registry.k8s.io/kube-scheduler", "example.com/kube-scheduler");
    String twice =
        file("worker.yaml")
            .replaceFirst("(?m)^    network:.*", "")
            .replaceFirst(
                "(?m)^machine:",
                "machine:\n    network: {interfaces: [{interface: eth0, mtu: 9000}, {interface: eth0, dhcp: true}]}");

    TalosImport.Specs specs = run(Map.of("192.0.2.31", mirrored, "192.0.2.41", twice));

    assertThat(specs.notes()).hasSize(2);
    assertThat(specs.notes().toString()).contains("/cluster/scheduler/image", "given whole");
  }

  @Test
  void wrongInputIsRefusedWithItsCause() throws Exception {
    generate("");
    String config = file("controlplane.yaml");
    String named = config.replace("auto: stable", "hostname: one");
    Map.of(
            "other secrets than the bundle, at /machine/token",
                Map.of(
                    "192.0.2.31",
                    config.replace(Fixtures.BUNDLE.get(SecretsBundle.Part.TRUSTD_TOKEN), "a.b")),
            "none of the configs is a control plane's", Map.of("192.0.2.41", file("worker.yaml")),
            "is a VIP", Map.of("192.0.2.10", config),
            "the same hostname, one", Map.of("192.0.2.31", named, "192.0.2.32", named),
            "the type init",
                Map.of("192.0.2.31", config.replace("type: controlplane", "type: init")),
            "--talos-version",
                Map.of("192.0.2.31", config.replace("installer:v1.12.6", "installer:v1.9.0")),
            "not a node's whole config", Map.of("192.0.2.31", config, "192.0.2.41", FOR_ALL),
            "not valid YAML, at line 2", Map.of("192.0.2.31", "machine:\n\ttoken: hunter2"))
        .forEach(
            (cause, configs) ->
                assertThatThrownBy(() -> run(configs))
                    .isInstanceOf(ImportRefused.class)
                    .hasMessageContaining(cause)
                    .hasMessageNotContaining("hunter"));
  }

  private void generate(String options) throws Exception {
    Files.writeString(folder.resolve("secrets.yaml"), Fixtures.BUNDLE.yaml());
    Files.writeString(folder.resolve("all"), FOR_ALL);
    Files.writeString(folder.resolve("cp"), FOR_CONTROL_PLANES);
    Fixtures.talosctl(
        folder,
        ("gen config My_Rack https://192.0.2.10:6443 --with-secrets secrets.yaml --install-image ghcr.io/siderolabs/installer:v1.12.6 --kubernetes-version 1.32.3 --config-patch @all --config-patch-control-plane @cp "
                + options)
            .strip());
  }

  private String file(String name) throws IOException {
    return Files.readString(folder.resolve(name));
  }

  private static TalosImport.Specs run(Map<String, String> configs) {
    return TalosImport.of(
        Fixtures.BUNDLE,
        new TreeMap<>(configs)
            .entrySet().stream()
                .map(
                    node ->
                        ImportedNode.read(node.getKey(), "file", node.getValue().getBytes(UTF_8)))
                .toList(),
        null,
        null);
  }

  private static List<String> changes(String before, String after) {
    return ConfigDiff.paths(
        RunningConfig.read(before, TalosRelease.V1_12, "it").documents(),
        ConfigDiff.documentsOf(after));
  }

  /** By address, from the specs as they are printed and read again. */
  private static Map<String, String> rendered(TalosImport.Specs specs) {
    Validation read =
        Validation.of(
            Documents.read(YamlWriter.writeAll(specs.documents())),
            Channel.forUsers("default", InputLimits.DEFAULT));
    assertThat(read.violations()).isEmpty();
    MachineConfigs configs =
        new MachineConfigs(
            "my-rack", (ClusterSpec) read.manifests().get(0).spec(), Fixtures.BUNDLE);
    JsonNode patches = specs.documents().get(1).path("stringData");
    return read.manifests().stream()
        .skip(1)
        .map(machine -> (MachineSpec) machine.spec())
        .collect(
            toMap(
                machine -> machine.existing().address(),
                machine ->
                    configs
                        .render(machine, from -> Optional.of(patches.path(from.key()).asText()))
                        .yaml()));
  }
}
