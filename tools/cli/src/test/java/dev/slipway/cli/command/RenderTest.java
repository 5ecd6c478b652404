package dev.slipway.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.slipway.cli.command.ScriptedGateway.Ran;
import dev.slipway.cli.command.talos.RenderCommand;
import dev.slipway.pki.KeyType;
import dev.slipway.talos.credentials.SecretsBundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Clock;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RenderTest {
  private static final SecretsBundle BUNDLE = newBundle();
  private static final String SPECS =
      """
      apiVersion: slipway.dev/v1alpha1
      kind: Cluster
      metadata: {name: edge}
      spec:
        controlPlaneEndpoint: {host: 192.0.2.10}
        talosVersion: v1.12.6
        kubernetesVersion: v1.34.3
        talosImage: {url: "http://images.example.com/openstack.raw", checksum: abc}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: cp-1}
      spec: {clusterRef: edge, role: controlplane, bootstrap: true, hostSelector: {}}
      ---
      apiVersion: slipway.dev/v1alpha1
      kind: Machine
      metadata: {name: worker-1}
      spec:
        clusterRef: edge
        role: worker
        hostSelector: {}
        extraPatches: [{machine: {nodeLabels: {rack: b}}}]
      """;

  @AutoClose private final ScriptedGateway gateway = new ScriptedGateway();
  @TempDir Path folder;

  @Test
  void writesEachConfigPrivatelyAndKeepsTheBundleOnASecondRun() throws Exception {
    assertThat(render(SPECS, BUNDLE).exitCode()).isZero();
    assertThat(out("worker-1.yaml")).content().contains("type: worker", "rack: b");
    assertThat(out("cp-1.yaml")).content().contains("type: controlplane").doesNotContain("rack");
    assertThat(out("talosconfig"))
        .content()
        .contains(BUNDLE.get(SecretsBundle.Part.OS_CERTIFICATE));
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(out("cp-1.yaml"))))
        .isEqualTo("rw-------");

    assertThat(gateway.run(RenderCommand::new, "-f", "-", "--out", out("").toString()).exitCode())
        .isZero();
    assertThat(render(SPECS, newBundle()).err()).contains("another cluster's keys");
    assertThat(out("secrets.yaml")).hasContent(BUNDLE.yaml());
    assertThat(gateway.requests).isEmpty();
  }

  @Test
  void aPoolGetsTheConfigOfItsFirstMember() throws Exception {
    String pool =
        """
        ---
        apiVersion: slipway.dev/v1alpha1
        kind: MachinePool
        metadata: {name: big}
        spec: {clusterRef: edge, instanceTemplate: big-v1, targetSize: 2}
        """;
    String template =
        """
        ---
        apiVersion: slipway.dev/v1alpha1
        kind: MachineTemplate
        metadata: {name: big-v1}
        spec:
          talosVersion: v1.13.9
          hostNetwork: {links: [{name: uplink, nics: [eno1], addressPoolRefs: [rack]}]}
          extraPatches: [{apiVersion: v1alpha1, kind: EnvironmentConfig, variables: {SIZE: big}}]
        ---
        apiVersion: slipway.dev/v1alpha1
        kind: AddressPool
        metadata: {name: rack}
        spec: {subnet: 192.0.2.0/24, ranges: [192.0.2.20-192.0.2.29]}
        """;

    assertThat(render(SPECS + pool, BUNDLE).err())
        .contains("the MachineTemplate big-v1 is not in the input");
    assertThat(render(SPECS + pool.replace("big}", "worker}") + template, BUNDLE).err())
        .contains("the name of Machine worker-1");
    assertThat(render(SPECS + pool + template, BUNDLE).exitCode()).isZero();
    assertThat(out("big-1.yaml"))
        .content()
        .contains("type: worker", "installer:v1.13.9", "SIZE: big", "192.0.2.20/24");
  }

  @Test
  void aFaultyPatchIsLocatedAndNothingIsWritten() throws Exception {
    Ran ran = render(SPECS.replace("nodeLabels", "nodeLabel"), BUNDLE);
    assertThat(ran.exitCode()).isEqualTo(1);
    assertThat(ran.err())
        .contains("<stdin>:15: Machine worker-1: spec.extraPatches[0] has /machine/nodeLabel,");
    assertThat(out("")).doesNotExist();
  }

  @Test
  void refusesAMachineOfAnotherClusterOrOneThatWouldOverwriteTheBundle() throws Exception {
    assertThat(render(SPECS.replace("{name: edge}", "{name: core}"), BUNDLE).err())
        .contains("spec.clusterRef");
    assertThat(render(SPECS.replace("worker-1", "secrets"), BUNDLE).err())
        .contains("would overwrite");
    assertThat(out("")).doesNotExist();
  }

  private Ran render(String specs, SecretsBundle bundle) throws IOException {
    gateway.stdin = specs;
    Path secrets = Files.writeString(folder.resolve("given.yaml"), bundle.yaml());
    return gateway.run(
        RenderCommand::new,
        "-f",
        "-",
        "--secrets",
        secrets.toString(),
        "--out",
        out("").toString());
  }

  private Path out(String name) {
    return folder.resolve("out").resolve(name);
  }

  private static SecretsBundle newBundle() {
    return SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }
}
