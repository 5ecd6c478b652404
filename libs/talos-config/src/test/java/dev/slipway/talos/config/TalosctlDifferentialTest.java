package dev.slipway.talos.config;

import static dev.slipway.talos.Fixtures.BUNDLE;
import static dev.slipway.talos.Fixtures.documents;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.YamlWriter;
import dev.slipway.talos.Fixtures;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compares configs with the real talosctl's. Releases after 1.12 are skipped unless their own
 * talosctl is on {@code PATH}. {@code -Dslipway.seeds=N} tries more patches.
 */
class TalosctlDifferentialTest {
  private static final int SEEDS = Integer.getInteger("slipway.seeds", 1);

  enum Network {
    IPV4("192.0.2.10", "{podSubnets: [10.244.0.0/16], serviceSubnets: [10.96.0.0/12]}"),
    IPV6("fd00::10", "{podSubnets: ['fd00:10:244::/56'], serviceSubnets: ['fd00:10:96::/112']}"),
    DUAL_STACK(
        "api.example.com",
        "{podSubnets: [10.244.0.0/16, 'fd00:10:244::/56'], serviceSubnets: [10.96.0.0/12, 'fd00:10:96::/112']}");

    private final String endpoint;
    private final String subnets;

    Network(String endpoint, String subnets) {
      this.endpoint = endpoint;
      this.subnets = subnets;
    }
  }

  @TempDir Path folder;
  private Path program = Fixtures.TALOSCTL;

  static Stream<Arguments> clusters() {
    List<Arguments> cases = new ArrayList<>();
    for (int round = 0; round < SEEDS; round++) {
      for (TalosRelease release : TalosRelease.values()) {
        for (Network network : Network.values()) {
          cases.add(Arguments.of(release.minor() + ".1", network, cases.size()));
        }
      }
    }
    return cases.stream();
  }

  static IntStream seeds() {
    return IntStream.range(0, 10 * SEEDS);
  }

  @ParameterizedTest
  @MethodSource("clusters")
  void aPatchedConfigEqualsTalosctlsAndIsValid(String version, Network network, int seed)
      throws Exception {
    TalosRelease release = TalosRelease.of(version).orElseThrow();
    useTalosctlOf(release);
    ObjectNode spec =
        (ObjectNode)
            Json.tree(
                Fixtures.cluster(
                    version, network.endpoint, Fixtures.config("{}"), Fixtures.config("{}")));
    spec.withObject("/clusterNetwork").setAll((ObjectNode) documents(network.subnets).get(0));
    generate(Kinds.CLUSTER.readSpec(spec), network);
    RandomPatches random = new RandomPatches(seed);

    for (MachineSpec.Role role : MachineSpec.Role.values()) {
      List<JsonNode> operations = random.operations(release);
      List<JsonNode> strategic = random.strategic(release, 14);
      List<JsonNode> extra = random.strategic(release, 4);
      spec.set(
          role == MachineSpec.Role.WORKER ? "workerConfig" : "controlPlaneConfig",
          Json.tree(Map.of("configPatches", operations, "strategicPatches", strategic)));
      MachineSpec machine =
          Kinds.MACHINE.readSpec(
              ((ObjectNode) Json.tree(Fixtures.machine(role, null)))
                  .set("extraPatches", Json.tree(extra)));
      MachineConfigs configs = new MachineConfigs("edge", Kinds.CLUSTER.readSpec(spec), BUNDLE);

      String ours = configs.render(machine, from -> Optional.empty()).yaml();

      // talosctl takes RFC 6902 only for a config of one document.
      List<JsonNode> theirs =
          new ArrayList<>(documents(Files.readString(folder.resolve(role.wireName() + ".yaml"))));
      theirs.set(
          0, patched(theirs.subList(0, 1), List.of(Json.tree(operations))).orElseThrow().get(0));
      assertSame(
          documents(ours),
          patched(theirs, Stream.concat(strategic.stream(), extra.stream()).toList())
              .orElseThrow());
      Files.writeString(folder.resolve("ours.yaml"), ours);
      assertThat(talosctl("validate -m cloud -c ours.yaml")).contains("is valid");
      assertThat(new ConfigBatch(configs, from -> Optional.empty()).yaml(machine)).isEqualTo(ours);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void arbitraryPatchesOverEveryKeyMergeAsInTalosctl(int seed) throws Exception {
    ConfigSchema table = ConfigSchema.of(TalosRelease.V1_11);
    RandomPatches random = new RandomPatches(seed);
    List<JsonNode> patches = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      patches.add(
          ((ObjectNode) random.arbitrary(table.kind(ConfigSchema.MAIN).orElseThrow()))
              .put("debug", true));
    }
    assertThat(compare(patches, TalosRelease.V1_11)).isTrue();
  }

  static Stream<Arguments> laterReleases() {
    return Stream.of(TalosRelease.values())
        .filter(release -> release.isAtLeast(TalosRelease.V1_13))
        .flatMap(
            release -> IntStream.range(0, 3 * SEEDS).mapToObj(seed -> Arguments.of(release, seed)));
  }

  @ParameterizedTest
  @MethodSource("laterReleases")
  void arbitraryPatchesOfEveryKindMergeAsInTalosctl(TalosRelease release, int seed)
      throws Exception {
    useTalosctlOf(release);
    ConfigSchema table = ConfigSchema.of(release);
    RandomPatches random = new RandomPatches(seed);
    List<JsonNode> patches = new ArrayList<>();
    for (int round = 0; round < 2; round++) {
      patches.add(
          ((ObjectNode) random.arbitrary(table.kind(ConfigSchema.MAIN).orElseThrow()))
              .put("debug", true));
      table.kinds().forEach(kind -> random.document(table, kind).ifPresent(patches::add));
    }
    boolean taken = compare(patches, release);
    assertThat(taken).as(Files.readString(folder.resolve("said"))).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "machine: {install: {disk: /dev/vda}}",
        "machine: {kubelet: {extraArgs: {v: '2'}}}",
        "machine: {nodeLabels: {a: b}}",
        "machine: {network: {nameservers: [192.0.2.53]}}",
        "machine: {network: {disableSearchDomain: false}}",
        "machine: {features: {hostDNS: {enabled: true}}}",
        "machine: {features: {kubePrism: {enabled: false}}}",
        "machine: {sysctls: {a: b}, certSANs: [a], time: {servers: [a]}}",
        "cluster: {network: {cni: {name: none}}}",
        "cluster: {proxy: {disabled: true}}",
        "cluster: {coreDNS: {disabled: true}}",
        "cluster: {apiServer: {certSANs: [a]}}",
        "cluster: {allowSchedulingOnControlPlanes: false}",
        "cluster: {discovery: {enabled: false}}",
        "{apiVersion: v1alpha1, kind: KubeProxyConfig, enabled: false}"
      })
  void oldFieldsBesideTheirDocumentsAreRefusedAsTalosctlDoes(String patch) throws Exception {
    useTalosctlOf(TalosRelease.V1_14);
    generate(
        Fixtures.cluster("v1.14.0", "192.0.2.10", Fixtures.config("{}"), Fixtures.config("{}")),
        Network.IPV4);
    for (MachineSpec.Role role : MachineSpec.Role.values()) {
      List<JsonNode> theirs =
          patched(
                  documents(Files.readString(folder.resolve(role.wireName() + ".yaml"))),
                  documents(patch))
              .orElseThrow();
      Fixtures.Ran verdict = Fixtures.run(program, folder, "validate -m cloud -c out.yaml");

      assertThat(DocumentRules.objection(theirs, TalosRelease.V1_14).isEmpty())
          .as(role + ": " + verdict.output())
          .isEqualTo(verdict.succeeded());
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "true | machine: {nodeLabels: {node.kubernetes.io/exclude-from-external-load-balancers: {$patch: delete}}}",
        "true | machine: {install: {wipe: {$patch: delete}, disk: /dev/vda}, time: {$patch: delete}}",
        "true | machine: {registries: {mirrors: {$patch: delete}}}",
        "true | cluster: {apiServer: {admissionControl: [{name: PodSecurity, $patch: delete}, {name: B}]}}",
        "true | cluster: {apiServer: {auditPolicy: {rules: {$patch: delete}}}}",
        "true | {apiVersion: v1alpha1, kind: HostnameConfig, $patch: delete}",
        "true | {apiVersion: v1alpha1, kind: HostnameConfig, auto: {$patch: delete}, hostname: a}",
        "true | cluster: {network: {podSubnets: []}, apiServer: {auditPolicy: {}}, etcd: null}",
        "false | machine: {nodeLabels: {absent: {$patch: delete}}}",
        "false | machine: {time: {servers: {$patch: delete}}}",
        "false | machine: {colour: {$patch: delete}}",
        "false | machine: {kubelet: {extraArg: {a: b}}}",
        "false | machine: {network: {interfaces: [{interface: eth0, vlans: [{vlanID: 1}]}]}}",
        "false | machine: {certSANs: a}",
        "false | cluster: {apiServer: {admissionControl: [{name: Absent, $patch: delete}]}}",
        "false | cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {kind: {$patch: delete}}}]}}",
        "false | cluster: {apiServer: {admissionControl: [{name: PodSecurity, configuration: {kind: 1}}]}}",
        "false | {apiVersion: v1alpha1, kind: HostnameKonfig}",
        "false | {kind: HostnameConfig, hostname: a}"
      })
  void deletesAndRefusesAsTalosctlDoes(boolean accepted, String patch) throws Exception {
    assertThat(compare(documents(patch), TalosRelease.V1_12)).isEqualTo(accepted);
  }

  /** Whether both took the patches. It fails if only one did, or if their results differ. */
  private boolean compare(List<JsonNode> patches, TalosRelease release) throws Exception {
    ConfigSchema table = ConfigSchema.of(release);
    BaseConfig base =
        new BaseConfig(
            "edge",
            Fixtures.cluster("v1.12.6", "192.0.2.10", Fixtures.config("{}"), Fixtures.config("{}")),
            BUNDLE,
            release,
            MachineSpec.Role.CONTROLPLANE);
    List<JsonNode> config =
        Stream.concat(Stream.of(base.v1alpha1()), base.otherDocuments().stream()).toList();
    List<ConfigDocument> read =
        config.stream().map(document -> ConfigDocument.read(document, table)).toList();
    Optional<List<JsonNode>> theirs = patched(config, patches);
    if (theirs.isEmpty()) {
      assertThatThrownBy(
              () ->
                  StrategicPatches.apply(read, patches, from -> Optional.empty(), table, "patches"),
              Files.readString(folder.resolve("said")))
          .isInstanceOf(InvalidConfig.class)
          .hasMessageStartingWith("patches[");
      return false;
    }
    assertSame(
        documents(
            new CachingYamlWriter()
                .of(
                    StrategicPatches.apply(
                        read, patches, from -> Optional.empty(), table, "patches"))),
        theirs.get());
    return true;
  }

  private void useTalosctlOf(TalosRelease release) throws Exception {
    if (release.isAtLeast(TalosRelease.V1_13)) {
      Optional<Path> own = Fixtures.talosctlOf(release);
      assumeTrue(own.isPresent(), "no talosctl " + release.minor() + " is on PATH");
      program = own.orElseThrow();
    }
  }

  private String talosctl(String arguments) throws Exception {
    Fixtures.Ran ran = Fixtures.run(program, folder, arguments);
    assertThat(ran.succeeded()).as(ran.output()).isTrue();
    return ran.output();
  }

  private void generate(ClusterSpec cluster, Network network) throws Exception {
    Files.writeString(folder.resolve("secrets.yaml"), BUNDLE.yaml());
    Files.writeString(
        folder.resolve("network.yaml"),
        TalosRelease.V1_14.isReachedBy(cluster.talosVersion())
            ? "{apiVersion: v1alpha1, kind: KubeNetworkConfig, " + network.subnets.substring(1)
            : "cluster: {network: " + network.subnets + "}");
    talosctl(
        "gen config edge %s --with-secrets secrets.yaml --with-docs=false --with-examples=false --talos-version %s --kubernetes-version 1.32.3 --dns-domain edge.local --install-image %s --config-patch @network.yaml"
            .formatted(
                cluster.controlPlaneEndpoint().url(), cluster.talosVersion(), cluster.installer()));
  }

  private Optional<List<JsonNode>> patched(List<JsonNode> config, List<JsonNode> patches)
      throws Exception {
    Files.writeString(folder.resolve("in.yaml"), YamlWriter.writeAll(config));
    StringBuilder command = new StringBuilder("machineconfig patch in.yaml -o out.yaml");
    for (int i = 0; i < patches.size(); i++) {
      Files.writeString(folder.resolve("patch" + i), YamlWriter.write(patches.get(i)));
      command.append(" -p @patch").append(i);
    }
    Fixtures.Ran ran = Fixtures.run(program, folder, command.toString());
    Files.writeString(folder.resolve("said"), ran.output().replace("%", "%%"));
    return ran.succeeded()
        ? Optional.of(documents(Files.readString(folder.resolve("out.yaml"))))
        : Optional.empty();
  }

  /** Compares value by value, so that a failure shows only what differs. */
  private static void assertSame(List<JsonNode> ours, List<JsonNode> theirs) {
    Set<String> our = leaves(Json.tree(ours), "").collect(toSet());
    Set<String> their = leaves(Json.tree(theirs), "").collect(toSet());
    assertThat(
            Stream.concat(
                our.stream()
                    .filter(leaf -> !their.contains(leaf))
                    .map(leaf -> "only ours: " + leaf),
                their.stream()
                    .filter(leaf -> !our.contains(leaf))
                    .map(leaf -> "only talosctl's: " + leaf)))
        .isEmpty();
  }

  private static Stream<String> leaves(JsonNode value, String path) {
    if (value.isEmpty()) {
      return Stream.of(path + " = " + value);
    }
    return value.isArray()
        ? IntStream.range(0, value.size())
            .boxed()
            .flatMap(i -> leaves(value.get(i), path + "/" + i))
        : value
            .propertyStream()
            .flatMap(entry -> leaves(entry.getValue(), path + "/" + entry.getKey()));
  }
}
