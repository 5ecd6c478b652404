package dev.slipway.addons.set;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.plan.Ground;
import dev.slipway.common.controller.Report;
import dev.slipway.common.controller.ResultRecorder;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ClusterId;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.HeldPlan;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.apply.ApplyRef;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The engine in a process of its own, for a test to kill. It makes one pass over each set, and
 * stores only what the pass commits, as if it were killed before the pass had ended.
 */
final class ServiceProcess {
  static final String JOB = "job.json";
  static final String PROGRESS = "progress.json";
  private static final String PASSED = "passed";

  /** What a rig hands over, in a file of its home. */
  record Job(Metadata metadata, JsonNode spec, String helm, String kubeconfig) {}

  private ServiceProcess() {}

  /** Returns when the passes are made. The runs of helm that they began are its children. */
  static Process start(Path log, List<Path> homes) throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + log.getParent(),
                ServiceProcess.class.getName()));
    homes.forEach(home -> words.add(home.toString()));
    ProcessBuilder builder = new ProcessBuilder(words).redirectError(log.toFile());
    builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    Process process = builder.start();
    if (process.inputReader().lines().noneMatch(PASSED::equals)) {
      throw new IllegalStateException(Files.readString(log));
    }
    return process;
  }

  public static void main(String[] homes) throws IOException {
    try {
      for (String home : homes) {
        pass(Path.of(home));
      }
      System.out.println(PASSED);
      // Until it is killed, or the test's own process is gone.
      System.in.readAllBytes();
    } catch (IOException | RuntimeException e) {
      System.err.println(e);
    } finally {
      Runtime.getRuntime().halt(1);
    }
  }

  private static void pass(Path home) throws IOException {
    Job job = Json.read(Files.readString(home.resolve(JOB)), Job.class);
    KubernetesClient client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(job.kubeconfig())).build();
    Engine engine =
        new Engine(
            new Helm(job.helm(), home, Optional.empty()), new ManagementCluster(client), true);
    Assignment assignment =
        new Assignment(
            job.metadata(),
            Kinds.ADDON_SET.readSpec(job.spec()),
            Ground.UNKNOWN,
            List.of(),
            false,
            false);
    ClusterAccess access =
        new ClusterAccess.Granted(
            new ClusterId("default", "edge"), "cluster-uid", client, job.kubeconfig());
    CommitsOnly journal = new CommitsOnly(home.resolve(PROGRESS));
    await().until(() -> !isRendering(engine.pass(assignment, access, journal)));
  }

  static boolean isRendering(Report report) {
    return report.details() instanceof AddonSetStatus status
        && status.releases().stream().anyMatch(release -> release.reason().equals("Rendering"));
  }

  private record CommitsOnly(Path file) implements Journal {
    @Override
    public Progress read() {
      try {
        return Json.read(Files.readString(file), Progress.class);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void note(Progress progress) {}

    @Override
    public void commit(Progress progress) {
      try {
        Files.writeString(file, Json.text(progress));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public boolean approved(HeldPlan plan) {
      return false;
    }

    @Override
    public ResultRecorder openResult(List<ApplyRef> plan, String trigger) {
      return new ResultRecorder(plan);
    }

    @Override
    public Runnable waker() {
      return () -> {};
    }
  }
}
