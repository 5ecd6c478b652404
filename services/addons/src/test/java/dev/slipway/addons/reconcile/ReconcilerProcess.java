package dev.slipway.addons.reconcile;

import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.slipway.addons.progress.AddonProgress;
import dev.slipway.common.controller.Report;
import dev.slipway.common.kube.ClusterAccess;
import dev.slipway.common.kube.ManagementCluster;
import dev.slipway.common.table.ClusterId;
import dev.slipway.helm.run.Helm;
import dev.slipway.model.Json;
import dev.slipway.model.Metadata;
import dev.slipway.model.kinds.Kinds;
import dev.slipway.model.kinds.addon.AddonSetStatus;
import dev.slipway.testrun.TestResources;
import dev.slipway.testrun.TestRun;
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
 * The reconciler in a process of its own, for a test to kill. It reconciles each set once, and
 * stores only what the run commits early, as if it were killed before the run ended.
 */
final class ReconcilerProcess {
  static final String JOB = "job.json";
  static final String PROGRESS = "progress.json";
  private static final String PASSED = "passed";

  /** What a fixture hands over, in a file of its home folder. */
  record Job(Metadata metadata, JsonNode spec, String helm, String kubeconfig) {}

  private ReconcilerProcess() {}

  /**
   * Returns when each set has had its run. The helm processes that they started are its children.
   */
  static Process start(Path log, List<Path> homes) throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Djava.io.tmpdir=" + log.getParent(),
                ReconcilerProcess.class.getName()));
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
        reconcile(Path.of(home));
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

  private static void reconcile(Path home) throws IOException {
    Job job = Json.read(Files.readString(home.resolve(JOB)), Job.class);
    KubernetesClient client =
        new KubernetesClientBuilder().withConfig(Config.fromKubeconfig(job.kubeconfig())).build();
    AddonReconciler reconciler =
        new AddonReconciler(
            new Helm(job.helm(), home, Optional.empty()), new ManagementCluster(client), true);
    TestResources resources = new TestResources();
    resources.put(Kinds.ADDON_SET, job.metadata(), Kinds.ADDON_SET.readSpec(job.spec()));
    var runs =
        new TestRun<>(
            resources,
            Kinds.ADDON_SET,
            AddonProgress.class,
            job.metadata().namespace(),
            job.metadata().name());
    Path progress = home.resolve(PROGRESS);
    runs.onIntent(json -> write(progress, json));
    ClusterAccess access =
        new ClusterAccess.Granted(
            new ClusterId("default", "edge"), "cluster-uid", client, job.kubeconfig());
    await()
        .until(
            () -> {
              runs.restoreProgress(Files.readString(progress));
              return !isRendering(runs.run(run -> reconciler.reconcile(run, access)));
            });
  }

  static boolean isRendering(Report report) {
    return report.details() instanceof AddonSetStatus status
        && status.releases().stream().anyMatch(release -> release.reason().equals("Rendering"));
  }

  private static void write(Path file, String text) {
    try {
      Files.writeString(file, text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
