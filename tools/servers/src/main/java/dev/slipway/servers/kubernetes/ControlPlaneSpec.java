package dev.slipway.servers.kubernetes;

import dev.slipway.pki.Credential;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/**
 * What a control plane is started from.
 *
 * @param folder holds its data, keys and sockets, and is the working folder of its programs
 * @param host the loopback address to listen on, or {@code localhost}
 * @param alternativeNames more names and addresses for the serving certificate
 * @param apiServerFlags more flags, by name without the dashes; they win over the defaults, except
 *     for those that keep the server on loopback
 */
@RecordBuilder
public record ControlPlaneSpec(
    Path folder,
    ClusterKeys keys,
    String host,
    int port,
    List<String> alternativeNames,
    List<String> serviceSubnets,
    Map<String, String> apiServerFlags,
    Map<String, String> controllerManagerFlags,
    Map<String, String> schedulerFlags)
    implements ControlPlaneSpecBuilder.With {

  /**
   * Where the API server sends every call to a webhook, an APIService or a kubelet, as HTTP
   * CONNECT. With nobody listening those calls fail, and nothing is dialled.
   */
  static final String EGRESS_SOCKET = "egress.sock";

  public ControlPlaneSpec {
    if (!host.matches("localhost|::1|127(\\.(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)){3}")) {
      throw new IllegalArgumentException("The host must be a loopback address, but is " + host);
    }
    if (serviceSubnets.isEmpty()) {
      throw new IllegalArgumentException("A cluster needs a service subnet");
    }
    folder = folder.toAbsolutePath();
    alternativeNames = List.copyOf(alternativeNames);
    serviceSubnets = List.copyOf(serviceSubnets);
    apiServerFlags = Map.copyOf(apiServerFlags);
    controllerManagerFlags = Map.copyOf(controllerManagerFlags);
    schedulerFlags = Map.copyOf(schedulerFlags);
  }

  /** A plain control plane on 127.0.0.1. */
  public static ControlPlaneSpec of(Path folder, ClusterKeys keys, int port) {
    return new ControlPlaneSpec(
        folder,
        keys,
        "127.0.0.1",
        port,
        List.of(),
        List.of("10.96.0.0/12"),
        Map.of(),
        Map.of(),
        Map.of());
  }

  public URI url() {
    return URI.create("https://" + (host.contains(":") ? "[" + host + "]" : host) + ":" + port);
  }

  public Path egressSocket() {
    return folder.resolve(EGRESS_SOCKET);
  }

  /** An administrator's kubeconfig, written before the API server starts. */
  public Path kubeconfigFile() {
    return folder.resolve("kubeconfig");
  }

  /** The text of a kubeconfig for the given user. */
  public String kubeconfig(Credential user) {
    return """
        apiVersion: v1
        kind: Config
        current-context: local
        contexts:
          - name: local
            context: {cluster: local, user: local}
        clusters:
          - name: local
            cluster:
              server: "%s"
              certificate-authority-data: %s
        users:
          - name: local
            user:
              client-certificate-data: %s
              client-key-data: %s
        """
        .formatted(
            url(),
            base64(keys.authority().certificatePem()),
            base64(user.certificatePem()),
            base64(user.keyPem()));
  }

  String bindAddress() {
    return host.equals("localhost") ? "127.0.0.1" : host;
  }

  private static String base64(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
  }
}
