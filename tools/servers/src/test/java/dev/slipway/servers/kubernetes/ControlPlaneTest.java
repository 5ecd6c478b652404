package dev.slipway.servers.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.slipway.pki.CertificateAuthority;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.process.ShortCommand;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ControlPlaneTest {
  @TempDir Path temp;

  @Test
  void startsFromTalosKeysInALongPathAndDialsNoWebhook() throws Exception {
    var keys =
        new ClusterKeys(
            authority(Subject.organization("kubernetes")),
            authority(Subject.EMPTY),
            KeyType.RSA_2048.generate().getPrivate());
    var spec = spec(keys, "127.0.0.7", Map.of("enable-admission-plugins", "NodeRestriction"));
    Path webhook = temp.resolve("webhook.yaml");
    Files.writeString(
        webhook,
        """
        apiVersion: admissionregistration.k8s.io/v1
        kind: ValidatingWebhookConfiguration
        metadata: {name: check}
        webhooks:
          - name: check.slipway.test
            clientConfig: {url: "%s/webhook"}
            rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [secrets]}]
            admissionReviewVersions: [v1]
            sideEffects: None
        """
            .formatted(spec.url()),
        UTF_8);

    try (ControlPlane plane = ControlPlane.start(Toolchain.standard(), spec)) {
      assertThat(plane.isServing()).isTrue();
      assertThat(kubectl(spec, "create", "service", "clusterip", "a", "--tcp=80", "-o=yaml"))
          .contains("clusterIP: 10.200.");
      kubectl(spec, "create", "--validate=false", "--filename=" + webhook);
      await()
          .until(
              () -> kubectl(spec, "create", "secret", "generic", "s", "--dry-run=server"),
              output -> output.contains("dial unix egress.sock"));
    }
  }

  @Test
  void refusesWhatWouldOpenTheServerBeyondLoopback() {
    ClusterKeys keys = ClusterKeys.generate();
    var noEgress = spec(keys, "127.0.0.1", Map.of("egress-selector-config-file", ""));

    assertThatThrownBy(() -> spec(keys, "127.0.0.1.test", Map.of()))
        .hasMessageContaining("loopback");
    assertThatThrownBy(() -> new ApiServer(Toolchain.standard(), noEgress))
        .hasMessageContaining("egress-selector-config-file");
  }

  @Test
  void keysInAFileStayTheSame() {
    Path file = temp.resolve("keys.pem");

    assertThat(ClusterKeys.keptIn(file).digest()).isEqualTo(ClusterKeys.keptIn(file).digest());
  }

  private ControlPlaneSpec spec(ClusterKeys keys, String host, Map<String, String> flags) {
    return new ControlPlaneSpec(
        temp.resolve("longer than a socket's path, ".repeat(5)),
        keys,
        host,
        FreePorts.next(),
        List.of("api.slipway.test"),
        List.of("10.200.0.0/16"),
        flags,
        Map.of(),
        Map.of());
  }

  private static CertificateAuthority authority(Subject subject) {
    return CertificateAuthority.create(
        subject, KeyType.P256, ClusterKeys.LIFETIME, Clock.systemUTC());
  }

  /** What kubectl prints, whether it succeeds or not. */
  private String kubectl(ControlPlaneSpec spec, String... arguments) {
    List<String> command = new ArrayList<>(List.of("/bin/sh", "-c", "\"$@\"; true", "sh"));
    command.add(Toolchain.standard().find(Tool.KUBECTL).toString());
    command.add("--kubeconfig=" + spec.kubeconfigFile());
    command.add("--cache-dir=" + temp.resolve("kubectl-cache"));
    command.addAll(List.of(arguments));
    return ShortCommand.output(command).orElseThrow();
  }
}
