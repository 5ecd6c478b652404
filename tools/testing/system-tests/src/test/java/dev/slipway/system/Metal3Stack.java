package dev.slipway.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.model.Json;
import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Subject;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.kubernetes.ControlPlaneSpec;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.StopPolicy;
import dev.slipway.testkit.throwaway.ThrowawayKubernetes;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A management cluster with the real baremetal-operator, its webhook, and the real Ironic. */
final class Metal3Stack implements AutoCloseable {
  static final String HOSTS = "/apis/metal3.io/v1alpha1/namespaces/default/baremetalhosts";

  /** The kinds that the operator reads, with their plurals. */
  private static final Map<String, String> KINDS =
      Map.of(
          "BareMetalHost", "baremetalhosts",
          "BMCEventSubscription", "bmceventsubscriptions",
          "DataImage", "dataimages",
          "FirmwareSchema", "firmwareschemas",
          "HardwareData", "hardwaredata",
          "HostClaim", "hostclaims",
          "HostFirmwareComponents", "hostfirmwarecomponents",
          "HostFirmwareSettings", "hostfirmwaresettings",
          "HostUpdatePolicy", "hostupdatepolicies",
          "PreprovisioningImage", "preprovisioningimages");

  private static final String ANY_FIELDS =
      """
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata: {name: %2$s.metal3.io}
      spec:
        group: metal3.io
        scope: Namespaced
        names: {kind: %1$s, plural: %2$s, singular: %3$s}
        versions:
          - name: v1alpha1
            served: true
            storage: true
            subresources: {status: {}}
            schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
      """;
  private static final String WEBHOOK =
      """
      apiVersion: admissionregistration.k8s.io/v1
      kind: ValidatingWebhookConfiguration
      metadata: {name: metal3}
      webhooks:
        - name: baremetalhost.metal3.io
          admissionReviewVersions: [v1]
          sideEffects: None
          failurePolicy: Fail
          timeoutSeconds: 30
          clientConfig:
            url: https://127.0.0.1:%s/validate-metal3-io-v1alpha1-baremetalhost
            caBundle: %s
          rules:
            - {apiGroups: [metal3.io], apiVersions: [v1alpha1], resources: [baremetalhosts], operations: [CREATE, UPDATE]}
      """;

  final ThrowawayKubernetes kubernetes = ThrowawayKubernetes.start();
  final KubernetesClient client =
      new KubernetesClientBuilder()
          .withConfig(Config.fromKubeconfig(kubernetes.kubeconfig()))
          .build();
  final URI ironic = URI.create("http://127.0.0.1:" + FreePorts.next());

  private final int webhookPort = FreePorts.next();
  private final ControlPlaneSpec spec = kubernetes.controlPlane().spec();
  private final WebhookTunnel tunnel = new WebhookTunnel(spec.egressSocket(), webhookPort);
  private final ProcessFolder processes;

  Metal3Stack(Path folder) throws IOException {
    processes = new ProcessFolder(folder);
  }

  /** Returns once both answer. {@code files} serves the deploy kernel and ramdisk. */
  void start(URI files) throws IOException {
    startIronic(files);
    for (Map.Entry<String, String> kind : KINDS.entrySet()) {
      client.resource(definition(kind.getKey(), kind.getValue())).create();
    }
    await().atMost(Site.PATIENCE).until(() -> Probes.http(ironic.resolve("/v1/drivers")));
    startOperator(files);
    String authority = spec.keys().authority().certificatePem();
    client
        .resource(
            WEBHOOK.formatted(
                webhookPort, Base64.getEncoder().encodeToString(authority.getBytes(UTF_8))))
        .create();
  }

  JsonNode host(String name) {
    return Json.read(client.raw(HOSTS + "/" + name), JsonNode.class);
  }

  @Override
  public void close() throws IOException {
    processes.stopAll();
    client.close();
    tunnel.close();
    kubernetes.close();
  }

  /** Metal3's own definition if the corpus has it, and else one that takes any field. */
  private static String definition(String kind, String plural) throws IOException {
    String corpus = System.getenv("SLIPWAY_CORPUS");
    Path own = corpus == null ? null : Path.of(corpus, "metal3", "metal3.io_" + plural + ".yaml");
    return own != null && Files.exists(own)
        ? Files.readString(own)
        : ANY_FIELDS.formatted(kind, plural, kind.toLowerCase(Locale.ROOT));
  }

  private void startIronic(URI files) throws IOException {
    Path folder = PrivateFiles.createFolder(processes.root().resolve("ironic"));
    PrivateFiles.createFolder(folder.resolve("http"));
    try (InputStream template = Metal3Stack.class.getResourceAsStream("ironic.conf")) {
      PrivateFiles.write(
          folder.resolve("ironic.conf"),
          new String(template.readAllBytes(), UTF_8)
              .replace("@DIR@", folder.toString())
              .replace("@PORT@", Integer.toString(ironic.getPort()))
              .replace("@FILES@", files.toString()));
    }
    processes.run(
        "ironic-dbsync",
        launch(folder, "ironic-dbsync", "--config-file=ironic.conf", "create_schema"),
        "",
        Site.PATIENCE);
    processes.start("ironic", launch(folder, "ironic", "--config-file=ironic.conf"));
  }

  private void startOperator(URI files) {
    Path folder = processes.root().resolve("operator");
    Credential serving =
        spec.keys()
            .authority()
            .issue(
                CertificateRequest.server(
                    Subject.of("webhook"), List.of("127.0.0.1"), KeyType.P256, Duration.ofDays(1)),
                Clock.systemUTC());
    Path certificates = folder.resolve("k8s-webhook-server/serving-certs");
    PrivateFiles.write(certificates.resolve("tls.crt"), serving.certificatePem());
    PrivateFiles.write(certificates.resolve("tls.key"), serving.keyPem());
    URI health = URI.create("http://127.0.0.1:" + FreePorts.next() + "/readyz");
    // No flag gives the webhook an address: only the network namespace keeps it on loopback.
    processes.start(
        "baremetal-operator",
        launch(
                folder,
                "baremetal-operator",
                "--metrics-addr=0",
                "--health-addr=" + health.getAuthority(),
                "--webhook-port=" + webhookPort,
                "--controller-concurrency=3")
            .withEnvironment(
                Map.of(
                    "KUBECONFIG",
                    kubernetes.kubeconfigFile().toString(),
                    "TMPDIR",
                    folder.toString(),
                    "METAL3_AUTH_ROOT_DIR",
                    folder.resolve("no-auth").toString(),
                    "IRONIC_ENDPOINT",
                    ironic + "/v1/",
                    "DEPLOY_KERNEL_URL",
                    files + "/agent.kernel",
                    "DEPLOY_RAMDISK_URL",
                    files + "/agent.initramfs")));
    await().atMost(Site.PATIENCE).until(() -> Probes.http(health));
  }

  private static Launch launch(Path folder, String... command) {
    return Launch.of(List.of(command), folder).withStop(StopPolicy.terminateWithin(3));
  }
}
