package dev.slipway.bench.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Flux's source, kustomize and Helm controllers. */
final class FluxContender extends PeerContender {
  private static final String SOURCE = "source-controller";
  private static final String KUSTOMIZE = "kustomize-controller";
  static final List<String> PROGRAMS = List.of(SOURCE, KUSTOMIZE, "helm-controller");
  static final List<String> CRDS =
      List.of(
          "buckets.source.toolkit.fluxcd.io",
          "externalartifacts.source.toolkit.fluxcd.io",
          "gitrepositories.source.toolkit.fluxcd.io",
          "helmcharts.source.toolkit.fluxcd.io",
          "helmrepositories.source.toolkit.fluxcd.io",
          "ocirepositories.source.toolkit.fluxcd.io",
          "kustomizations.kustomize.toolkit.fluxcd.io",
          "helmreleases.helm.toolkit.fluxcd.io");
  private static final String NAMESPACE = "flux-system";
  private static final String SOURCE_API = "source.toolkit.fluxcd.io/v1";
  private static final String FROM_GIT = "sourceRef: {kind: GitRepository, name: git}";

  private final Path temporary;
  private final Duration driftInterval;

  FluxContender(
      TargetApiServer target, boolean tuned, PeerInstallation installed, Duration driftInterval)
      throws IOException {
    super(target, tuned);
    this.driftInterval = driftInterval;
    installed.applyCrds(CRDS, target);
    target.createNamespace(NAMESPACE);
    temporary =
        tuned ? Files.createTempDirectory(Path.of("/dev/shm"), "slipway-bench-") : scratch("tmp");
    PROGRAMS.forEach(name -> add(name, installed.program(name)));
  }

  @Override
  List<ObjectNode> resources(GitWorkload workload) {
    List<ObjectNode> resources = new ArrayList<>();
    resources.add(
        withSpec(
            gitRepository(workload),
            "{interval: %s, url: '%s', ref: {branch: %s}}"
                .formatted(tuned ? "1h" : "1m", workload.url(), GitFolder.BRANCH)));
    boolean helm = workload.layout() == GitWorkload.Layout.HELM;
    if (helm && tuned) {
      resources.add(
          withSpec(
              resource(SOURCE_API, "HelmChart", workload.namespace(), "shared"),
              "{interval: 1h, chart: ./%s, %s}".formatted(GitWorkload.CHART, FROM_GIT)));
    }
    for (GitWorkload.Source source : workload.sources()) {
      resources.add(helm ? helmRelease(workload, source) : kustomization(workload, source));
    }
    return resources;
  }

  /** What a Receiver of the notification controller does. */
  @Override
  public void notifyOfPush(GitWorkload workload, int service, String commit) {
    annotate(List.of(gitRepository(workload)), "reconcile.fluxcd.io/requestedAt", commit);
  }

  @Override
  public void close() {
    super.close();
    PrivateFiles.delete(temporary);
  }

  private void add(String name, Path program) {
    int health = FreePorts.next();
    List<String> command = new ArrayList<>(List.of(program.toString()));
    command.add("--health-addr=" + address(health));
    command.add("--metrics-addr=" + address(FreePorts.next()));
    if (name.equals(SOURCE)) {
      String storage = address(FreePorts.next());
      command.add("--storage-path=" + scratch("storage"));
      command.add("--storage-addr=" + storage);
      command.add("--storage-adv-addr=" + storage);
    }
    if (tuned) {
      command.addAll(List.of("--concurrent=20", "--requeue-dependency=5s", "--log-level=error"));
    }
    if (tuned && name.equals(KUSTOMIZE)) {
      command.add("--concurrent-ssa=" + TargetApiServer.AT_ONCE);
    }
    addController(
        name,
        command,
        Map.of("RUNTIME_NAMESPACE", NAMESPACE, "TMPDIR", temporary.toString()),
        health,
        "/readyz");
  }

  private static ObjectNode gitRepository(GitWorkload workload) {
    return resource(SOURCE_API, "GitRepository", workload.namespace(), "git");
  }

  private ObjectNode kustomization(GitWorkload workload, GitWorkload.Source source) {
    return withSpec(
        resource(
            "kustomize.toolkit.fluxcd.io/v1", "Kustomization", workload.namespace(), source.name()),
        "{interval: %s, retryInterval: 1m, prune: true, path: ./%s, %s}"
            .formatted(interval(workload), source.path(), FROM_GIT));
  }

  // No Deployment becomes healthy here, and Helm would hold a worker while it waits for one.
  private ObjectNode helmRelease(GitWorkload workload, GitWorkload.Source source) {
    String chart =
        tuned
            ? "chartRef: {kind: HelmChart, name: shared}"
            : "chart: {spec: {chart: ./%s, %s}}".formatted(source.path(), FROM_GIT);
    return withSpec(
        resource("helm.toolkit.fluxcd.io/v2", "HelmRelease", workload.namespace(), source.name()),
        "{interval: %s, releaseName: %s, install: {disableWait: true}, %s}"
            .formatted(interval(workload), source.release(), chart));
  }

  /** Flux heals only at its interval. In the other rows, a short one would only add to its work. */
  private String interval(GitWorkload workload) {
    if (workload.namespace().equals(PeerRow.DRIFT.id())) {
      return driftInterval.toSeconds() + "s";
    }
    return tuned ? "1h" : "10m";
  }
}
