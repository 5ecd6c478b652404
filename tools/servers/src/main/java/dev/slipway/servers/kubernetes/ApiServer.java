package dev.slipway.servers.kubernetes;

import dev.slipway.pki.CertificateRequest;
import dev.slipway.pki.Credential;
import dev.slipway.pki.KeyType;
import dev.slipway.pki.Pem;
import dev.slipway.pki.PrivateKeys;
import dev.slipway.pki.Subject;
import dev.slipway.pki.Tls;
import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.Probes;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.StopPolicy;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLSocketFactory;

/** A kube-apiserver on the {@link Etcd} of the same folder. */
public final class ApiServer implements Server {
  static final String AUTHORITY_FILE = "pki/ca.crt";
  static final String SERVICE_ACCOUNT_KEY_FILE = "pki/service-account.key";
  private static final String PROXY_USER = "front-proxy-client";

  /** Stored objects can name any address, so all that the server would dial goes to a socket. */
  private static final String EGRESS =
      """
      apiVersion: apiserver.k8s.io/v1beta1
      kind: EgressSelectorConfiguration
      egressSelections:
        - name: cluster
          connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %1$s}}}
        - name: controlplane
          connection: {proxyProtocol: HTTPConnect, transport: {uds: {udsName: %1$s}}}
      """
          .formatted(ControlPlaneSpec.EGRESS_SOCKET);

  private final Toolchain toolchain;
  private final ControlPlaneSpec spec;
  private final ComponentFlags flags;
  private final Credential administrator;
  private final SSLSocketFactory tls;

  public ApiServer(Toolchain toolchain, ControlPlaneSpec spec) {
    this.toolchain = toolchain;
    this.spec = spec;
    this.flags = flags(spec);
    this.administrator = spec.keys().user("admin", "system:masters");
    this.tls =
        Tls.context(spec.keys().authority().certificatePem(), administrator).getSocketFactory();
  }

  @Override
  public String name() {
    return "kube-apiserver";
  }

  @Override
  public Launch launch() {
    // It holds no data, and would otherwise wait a minute for open watches to end.
    return Launch.of(flags.command(toolchain.find(Tool.KUBE_APISERVER)), spec.folder())
        .withRevision(spec.keys().digest() + spec.alternativeNames())
        .withStop(StopPolicy.terminateWithin(1));
  }

  @Override
  public void prepare(ProcessFolder processes) {
    ClusterKeys keys = spec.keys();
    List<String> names = new ArrayList<>(spec.alternativeNames());
    names.addAll(List.of(spec.host(), spec.bindAddress(), "localhost", "kubernetes"));
    names.addAll(List.of("kubernetes.default", "kubernetes.default.svc"));
    var serving =
        CertificateRequest.server(Subject.of(name()), names, KeyType.P256, ClusterKeys.LIFETIME);
    var proxy =
        CertificateRequest.client(Subject.of(PROXY_USER), KeyType.P256, ClusterKeys.LIFETIME);

    write("pki/serving", keys.authority().issue(serving, Clock.systemUTC()));
    write("pki/proxy", keys.aggregator().issue(proxy, Clock.systemUTC()));
    write("pki/kubelet-client", keys.user("apiserver-kubelet-client", "system:masters"));
    write(AUTHORITY_FILE, keys.authority().certificatePem());
    write("pki/aggregator-ca.crt", keys.aggregator().certificatePem());
    write(SERVICE_ACCOUNT_KEY_FILE, Pem.write(keys.serviceAccount()));
    write("pki/service-account.pub", Pem.write(PrivateKeys.publicKeyOf(keys.serviceAccount())));
    write("egress.yaml", EGRESS);
    PrivateFiles.write(spec.kubeconfigFile(), spec.kubeconfig(administrator));
  }

  /** The namespace {@code default} is made a moment after the server calls itself ready. */
  @Override
  public boolean answers() {
    return Probes.https(spec.url().resolve("/readyz"), tls)
        && Probes.https(spec.url().resolve("/api/v1/namespaces/default"), tls);
  }

  private static ComponentFlags flags(ControlPlaneSpec spec) {
    return new ComponentFlags()
        .fix("bind-address", spec.bindAddress())
        .fix("advertise-address", spec.bindAddress())
        .fix("secure-port", spec.port())
        .fix("endpoint-reconciler-type", "none")
        .fix("etcd-servers", Etcd.CLIENT_URL)
        .fix("etcd-servers-overrides", "")
        .fix("egress-selector-config-file", "egress.yaml")
        .set("tls-cert-file", "pki/serving.crt")
        .set("tls-private-key-file", "pki/serving.key")
        .set("client-ca-file", AUTHORITY_FILE)
        .set("kubelet-client-certificate", "pki/kubelet-client.crt")
        .set("kubelet-client-key", "pki/kubelet-client.key")
        .set("requestheader-client-ca-file", "pki/aggregator-ca.crt")
        .set("requestheader-allowed-names", PROXY_USER)
        .set("requestheader-username-headers", "X-Remote-User")
        .set("requestheader-group-headers", "X-Remote-Group")
        .set("requestheader-extra-headers-prefix", "X-Remote-Extra-")
        .set("proxy-client-cert-file", "pki/proxy.crt")
        .set("proxy-client-key-file", "pki/proxy.key")
        .set("service-account-issuer", spec.url())
        .set("service-account-key-file", "pki/service-account.pub")
        .set("service-account-signing-key-file", SERVICE_ACCOUNT_KEY_FILE)
        .set("service-cluster-ip-range", String.join(",", spec.serviceSubnets()))
        .set("authorization-mode", "Node,RBAC")
        .set("anonymous-auth", false)
        .set("allow-privileged", true)
        .set("profiling", false)
        .overriddenBy(spec.apiServerFlags());
  }

  private void write(String stem, Credential credential) {
    write(stem + ".crt", credential.certificatePem());
    write(stem + ".key", credential.keyPem());
  }

  private void write(String file, String text) {
    PrivateFiles.write(spec.folder().resolve(file), text);
  }
}
