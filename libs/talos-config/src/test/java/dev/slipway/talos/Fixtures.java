package dev.slipway.talos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.model.Json;
import dev.slipway.model.kinds.cluster.ClusterSpec;
import dev.slipway.model.kinds.cluster.MachineSpec;
import dev.slipway.model.kinds.cluster.TalosConfig;
import dev.slipway.model.kinds.cluster.TalosRelease;
import dev.slipway.model.yaml.Document;
import dev.slipway.model.yaml.Documents;
import dev.slipway.pki.KeyType;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import dev.slipway.talos.credentials.SecretsBundle;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Specs, a bundle and the real talosctl. */
public final class Fixtures {
  public static final SecretsBundle BUNDLE = newBundle();
  public static final Path TALOSCTL = Toolchain.standard().find(Tool.TALOSCTL);

  private Fixtures() {}

  public static SecretsBundle newBundle() {
    return SecretsBundle.generate(KeyType.RSA_2048.generate().getPrivate(), Clock.systemUTC());
  }

  public static ClusterSpec cluster(
      String talosVersion, String host, TalosConfig controlPlane, TalosConfig worker) {
    ObjectNode spec =
        (ObjectNode)
            documents(
                    """
                    kubernetesVersion: v1.32.3
                    talosImage: {url: "http://images.example.com/openstack.raw", checksum: abc, checksumType: sha256, format: raw}
                    clusterNetwork: {dnsDomain: edge.local, podSubnets: [10.244.0.0/16], serviceSubnets: [10.96.0.0/12]}
                    deletionProtection: true
                    """)
                .get(0);
    spec.put("talosVersion", talosVersion);
    spec.putObject("controlPlaneEndpoint").put("host", host).put("port", 6443);
    spec.set("controlPlaneConfig", Json.tree(controlPlane));
    spec.set("workerConfig", Json.tree(worker));
    return Json.read(spec, ClusterSpec.class);
  }

  public static TalosConfig config(String yaml) {
    return Json.read(Documents.read(yaml).get(0).content(), TalosConfig.class);
  }

  public static MachineSpec machine(MachineSpec.Role role, TalosConfig own) {
    ObjectNode spec = Json.object().put("clusterRef", "edge").put("role", role.wireName());
    spec.putObject("bareMetalHostRef").put("name", "host-1").put("namespace", "default");
    if (own != null) {
      spec.set("talosConfig", Json.tree(own));
    }
    return Json.read(spec, MachineSpec.class);
  }

  public static List<JsonNode> documents(String yaml) {
    return Documents.read(yaml).stream().map(Document::content).toList();
  }

  /** How a run of talosctl ended. */
  public record Ran(boolean succeeded, String output) {}

  /** Runs talosctl in a folder, and fails unless it succeeds. */
  public static String talosctl(Path folder, String arguments)
      throws IOException, InterruptedException {
    Ran ran = tryTalosctl(folder, arguments);
    assertThat(ran.succeeded()).as(ran.output()).isTrue();
    return ran.output();
  }

  /** The first talosctl on {@code PATH} that is of this very release. */
  public static Optional<Path> talosctlOf(TalosRelease release)
      throws IOException, InterruptedException {
    for (String entry : System.getenv("PATH").split(File.pathSeparator, -1)) {
      Path program = Path.of(entry, "talosctl").toAbsolutePath();
      if (Files.isExecutable(program)
          && run(program, program.getParent(), "version --client --short")
              .output()
              .contains(release.minor() + ".")) {
        return Optional.of(program);
      }
    }
    return Optional.empty();
  }

  public static Ran tryTalosctl(Path folder, String arguments)
      throws IOException, InterruptedException {
    return run(TALOSCTL, folder, arguments);
  }

  public static Ran run(Path talosctl, Path folder, String arguments)
      throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(arguments.split(" ", -1)));
    command.add(0, talosctl.toString());
    Process process =
        new ProcessBuilder(command).directory(folder.toFile()).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new Ran(process.waitFor() == 0, output);
  }
}
