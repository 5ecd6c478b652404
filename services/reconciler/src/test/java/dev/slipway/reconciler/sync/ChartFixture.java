package dev.slipway.reconciler.sync;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Base64;
import org.junit.jupiter.api.BeforeEach;

/** An Application whose source is a chart in git. */
abstract class ChartFixture extends SyncFixture {
  TestApplication shop;

  @BeforeEach
  void writeChart() throws IOException {
    repository.write("deploy/Chart.yaml", "{apiVersion: v2, name: db, version: 1.0.0}");
    shop = application("shop", git());
  }

  void template(String name, String text) throws IOException {
    repository.write("deploy/templates/" + name + ".yaml", text);
  }

  String push() throws Exception {
    String commit = repository.commit();
    shop.sync();
    return commit;
  }

  String push(String values) throws Exception {
    repository.write("deploy/values.yaml", values);
    return push();
  }

  String valueOf(String secret, String key) {
    return new String(
        Base64.getDecoder()
            .decode(cluster.get(TestCluster.SECRET, ns, secret).path("data").path(key).asText()),
        UTF_8);
  }

  void personInstalls() throws Exception {
    cluster.ensureNamespace(ns);
    ProcessBuilder helm =
        new ProcessBuilder(
                HELM.toString(),
                "install",
                "shop",
                repository.folder().resolve("deploy").toString(),
                "--namespace=" + ns,
                "--kubeconfig=" + cluster.server.kubeconfigFile())
            .redirectErrorStream(true);
    helm.environment().put("HOME", folder.toString());
    Process process = helm.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as(output).isZero();
  }
}
