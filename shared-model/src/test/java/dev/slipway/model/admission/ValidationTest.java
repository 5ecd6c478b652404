package dev.slipway.model.admission;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.node.NullNode;
import dev.slipway.model.InputLimits;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.host.Image;
import dev.slipway.model.yaml.Documents;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValidationTest {
  private static final String CLUSTER =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 127.0.0.1}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/a.raw", checksum: abc}
      """;

  @Test
  void fillsInDefaults() {
    ValidDocument.Manifest cluster = validate(CLUSTER).manifests().get(0);
    ClusterSpec spec = (ClusterSpec) cluster.spec();

    assertThat(cluster.key()).hasToString("Cluster/site/edge");
    assertThat(spec.controlPlaneEndpoint().port()).isEqualTo(6443);
    assertThat(spec.clusterNetwork())
        .isEqualTo(
            new ClusterSpec.Network(
                "cluster.local", List.of("10.244.0.0/16"), List.of("10.96.0.0/12")));
    assertThat(spec.talosImage().format()).isEqualTo(Image.Format.RAW);
    assertThat(spec.deletionProtection()).isTrue();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          deletionProtecton: false | spec.deletionProtecton | unknown field; did you mean "deletionProtection"?
          deletionProtection: "false" | spec.deletionProtection | must be true or false, not text
          clusterNetwork: [] | spec.clusterNetwork | must be a mapping, not a list
          clusterNetwork: {dnsDomain: on} | spec.clusterNetwork.dnsDomain | must be text, not a boolean; put it in quotes
          clusterNetwork: {podSubnets: []} | spec.clusterNetwork.podSubnets | must have 1 to 4 entries
          clusterNetwork: {podSubnets: [10.0.0.0]} | spec.clusterNetwork.podSubnets[0] | must be in CIDR notation
          clusterNetwork: {podSubnets: ["fd00::/48", 10.0.0.0/33]} | spec.clusterNetwork.podSubnets[1] | must be in CIDR notation
          clusterNetwork: {podSubnets: [10.*.0.0/8]} | spec.clusterNetwork.podSubnets[0] | must be in CIDR notation
          workerConfig: {generateType: none} | spec.workerConfig | needs exactly one of data and dataFrom
          workerConfig: {generateType: join} | spec.workerConfig.generateType | must be one of controlplane, worker, none
          workerConfig: {configPatches: [{op: add, path: /a}]} | spec.workerConfig.configPatches[0].value | is required for add
          workerConfig: {configPatches: [{op: remove}]} | spec.workerConfig.configPatches[0].path | is required
          """)
  void namesTheLineAndTheField(String addition, String field, String message) {
    assertThat(validate(CLUSTER + "  " + addition).violations())
        .singleElement()
        .satisfies(
            violation -> {
              assertThat(violation.line()).isEqualTo(9);
              assertThat(violation.field()).isEqualTo(field);
              assertThat(violation.message()).startsWith(message);
            });
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hostSelector: {matchExpressions: [{key: a, operator: in}]} | operator: must be one of In, NotIn, Exists, DoesNotExist
          hostSelector: {matchExpressions: [{key: a, operator: In}]} | values: needs at least one value for In
          hostSelector: {matchExpressions: [{key: a, operator: Exists, values: [b]}]} | values: must be left out for Exists
          hostSelector: {matchExpressions: [{key: a b, operator: Exists}]} | key: is not a valid key
          rootDisk: {minSize: 200GB} | minSize: must be a size
          rootDisk: {}, talosImage: {url: "http://images.example.com/a.iso", checksum: abc, format: live-iso} | rootDisk: cannot be used with a live-iso image
          """)
  void refusesAHostOrDiskRuleThatCouldNotBeFollowed(String spec, String fault) {
    String head = "apiVersion: slipway.dev/v1alpha1\nkind: MachineTemplate\nmetadata: {name: a}\n";

    assertThat(validate(head + "spec: {" + spec + "}").violations())
        .extracting(Violation::describe)
        .singleElement()
        .asString()
        .contains(fault);
  }

  @Test
  void aFieldThatIsNotImplementedIsRefusedAsSuch() {
    String secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nimmutable: true";

    assertThat(validate(secret).violations())
        .extracting(Violation::describe)
        .containsExactly("Secret a: immutable: is not implemented yet");
  }

  @Test
  void aPromotionNamesItsPolicyAndRouteProperly() {
    String application =
        """
        apiVersion: slipway.dev/v1alpha1
        kind: Application
        metadata: {name: a}
        spec:
          clusterRef: b
          source: {git: {url: "https://git.example.com/a.git"}}
          promotion: {policyRef: Standard, httpRoute: a/b}
        """;

    assertThat(validate(application).violations())
        .extracting(Violation::field)
        .containsExactly("spec.promotion.policyRef", "spec.promotion.httpRoute");
  }

  @Test
  void reportsEveryFaultOfEveryDocument() {
    String twoFaults = CLUSTER.replace("name: edge", "name: Edge").replace("v1.34.3", "1.34");

    assertThat(validate(twoFaults + "---\n" + CLUSTER + "---\n" + CLUSTER).violations())
        .extracting(Violation::document, Violation::field)
        .containsExactly(
            tuple(0, "metadata.name"),
            tuple(0, "spec.kubernetesVersion"),
            tuple(2, "metadata.name"));
  }

  @Test
  void aPasswordInAUrlIsRefusedAndNotRepeated() {
    assertThat(validate(CLUSTER.replace("http://", "http://me:hunter2@")).violations())
        .extracting(Violation::describe)
        .containsExactly(
            "Cluster edge: spec.talosImage.url: must not hold a user name or password");
  }

  @Test
  void twoMachinesCannotShareAHostOrTheBootstrapMark() {
    String machine =
        "apiVersion: slipway.dev/v1alpha1\nkind: Machine\nmetadata: {name: %s}\nspec: {clusterRef: edge, role: controlplane, bootstrap: true, bareMetalHostRef: {name: h, namespace: site}}\n";

    assertThat(validate(machine.formatted("a") + "---\n" + machine.formatted("b")).violations())
        .extracting(Violation::describe)
        .containsExactly(
            "Machine b: spec.bootstrap: Machine a already has the bootstrap mark of Cluster edge",
            "Machine b: spec.bareMetalHostRef: Machine a already has the host h");
  }

  @Test
  void aNullIsAValueOfAPatch() {
    ClusterSpec spec =
        (ClusterSpec)
            validate(
                    CLUSTER + "  workerConfig: {configPatches: [{op: add, path: /a, value: null}]}")
                .manifests()
                .get(0)
                .spec();

    assertThat(
            Kinds.CLUSTER.readSpec(Json.tree(spec)).workerConfig().configPatches().get(0).value())
        .isEqualTo(NullNode.instance);
  }

  @Test
  void theItemsOfAListCountOneByOne() {
    String list =
        "items:\n"
            + CLUSTER.indent(2).replaceFirst("  ", "- ")
            + "- {kind: Clustr, apiVersion: slipway.dev/v1alpha1, metadata: {}, spec: {}}";

    assertThat(validate(list).violations())
        .extracting(Violation::document, Violation::line, Violation::message)
        .containsExactly(tuple(1, 10, "unknown kind; did you mean \"Cluster\"?"));
  }

  @Test
  void aSecretsDataMustBeBase64() {
    assertThat(
            validate("{apiVersion: v1, kind: Secret, metadata: {name: s}, data: {a: 'hunter 2'}}")
                .violations())
        .extracting(Violation::describe)
        .containsExactly("Secret s: data.a: must be base64; plain text goes under stringData");
  }

  static Validation validate(String text) {
    return Validation.of(
        Validation.flatten(Documents.read(text)), Channel.forUsers("site", InputLimits.DEFAULT));
  }
}
