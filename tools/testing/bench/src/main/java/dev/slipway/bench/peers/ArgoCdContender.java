package dev.slipway.bench.peers;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.slipway.bench.harness.GitFolder;
import dev.slipway.bench.reconciler.TargetApiServer;
import dev.slipway.servers.FreePorts;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/** Argo CD's application controller and repo server, and their Redis. */
final class ArgoCdContender extends PeerContender {
  private static final String ARGOCD = "argocd";
  private static final String REDIS = "redis-server|valkey-server";
  static final List<String> PROGRAMS = List.of(ARGOCD, "git-verify-wrapper.sh", REDIS);
  static final List<String> CRDS = List.of("applications.argoproj.io", "appprojects.argoproj.io");
  private static final String API = "argoproj.io/v1alpha1";
  private static final List<String> TUNED_FLAGS =
      List.of(
          "--status-processors=50",
          "--operation-processors=25",
          "--kubectl-parallelism-limit=50",
          "--app-resync=3600",
          "--enable-k8s-event=none");
  private static final Map<String, String> TUNED_VARIABLES =
      Map.of(
          "ARGOCD_K8S_CLIENT_QPS", "1000",
          "ARGOCD_CLUSTER_CACHE_EVENTS_PROCESSING_INTERVAL", "10ms");

  private final PeerInstallation installed;
  private final int redis = FreePorts.next();

  ArgoCdContender(TargetApiServer target, boolean tuned, PeerInstallation installed)
      throws IOException {
    super(target, tuned);
    // No flag keeps the controller's metrics from listening on every address.
    LoopbackNamespace.requireInside();
    this.installed = installed;
    installed.applyCrds(CRDS, target);
    target.createNamespace(ARGOCD);
    target.apply(items(configuration()), 1);
    startStore(
        "redis",
        List.of(
            installed.program(REDIS).toString(),
            "--bind",
            "127.0.0.1",
            "--port",
            Integer.toString(redis),
            "--save",
            ""));
    int repoServer = FreePorts.next();
    add(
        "argocd-repo-server",
        List.of("--address=127.0.0.1", "--port=" + repoServer, "--metrics-address=127.0.0.1"));
    List<String> flags = new ArrayList<>(tuned ? TUNED_FLAGS : List.of());
    flags.add("--namespace=" + ARGOCD);
    flags.add("--repo-server=" + address(repoServer));
    // Only the hydrator, which is off, would call it. The default is a host name.
    flags.add("--commit-server=" + address(FreePorts.next()));
    add("argocd-application-controller", flags);
  }

  @Override
  List<ObjectNode> resources(GitWorkload workload) {
    return workload.sources().stream().map(source -> application(workload, source)).toList();
  }

  /**
   * What the webhook of argocd-server does. It refreshes every Application of the repository, but
   * passes over those whose {@code manifest-generate-paths} the commit left alone.
   */
  @Override
  public void notifyOfPush(GitWorkload workload, int service, String commit) {
    List<GitWorkload.Source> sources =
        tuned ? List.of(workload.source(service)) : workload.sources();
    annotate(
        sources.stream().map(ArgoCdContender::named).toList(),
        "argocd.argoproj.io/refresh",
        "normal");
  }

  private void add(String name, List<String> flags) {
    int metrics = FreePorts.next();
    List<String> command = new ArrayList<>(List.of(installed.program(ARGOCD).toString()));
    command.addAll(flags);
    command.add("--redis=" + address(redis));
    command.add("--metrics-port=" + metrics);
    Map<String, String> variables = new HashMap<>();
    if (tuned) {
      command.add("--loglevel=warn");
      variables.putAll(TUNED_VARIABLES);
    }
    variables.put("ARGOCD_BINARY_NAME", name);
    variables.put("ARGOCD_FAKE_IN_CLUSTER", "true");
    variables.put("ARGOCD_GPG_ENABLED", "false");
    Stream.of("SSH_DATA_PATH", "TLS_DATA_PATH", "APP_CONF_PATH", "PLUGINSOCKFILEPATH")
        .forEach(folder -> variables.put("ARGOCD_" + folder, scratch(folder).toString()));
    // It renders with the same helm and kustomize as Slipway.
    variables.put(
        "PATH",
        Toolchain.standard().linkFolder(List.of(Tool.HELM, Tool.KUSTOMIZE))
            + ":"
            + System.getenv("PATH"));
    addController(name, command, variables, metrics, "/healthz");
  }

  private static List<ObjectNode> configuration() {
    ObjectNode settings = resource("v1", "ConfigMap", ARGOCD, "argocd-cm");
    settings.withObject("/metadata/labels").put("app.kubernetes.io/part-of", ARGOCD);
    ObjectNode secret = resource("v1", "Secret", ARGOCD, "argocd-secret");
    secret.withObject("/metadata/labels").put("app.kubernetes.io/part-of", ARGOCD);
    secret.putObject("stringData").put("server.secretkey", UUID.randomUUID().toString());
    return List.of(
        settings,
        secret,
        withSpec(
            resource(API, "AppProject", ARGOCD, "default"),
            "{sourceRepos: ['*'], destinations: [{server: '*', namespace: '*'}]}"));
  }

  private static ObjectNode named(GitWorkload.Source source) {
    return resource(API, "Application", ARGOCD, source.name());
  }

  private ObjectNode application(GitWorkload workload, GitWorkload.Source source) {
    ObjectNode application =
        withSpec(
            named(source),
            """
            project: default
            source: {repoURL: '%s', path: %s, targetRevision: %s}
            destination: {server: 'https://kubernetes.default.svc', namespace: %s}
            syncPolicy: {automated: {prune: true, selfHeal: true}}
            """
                .formatted(
                    workload.url(),
                    source.path(),
                    (tuned ? "refs/heads/" : "") + GitFolder.BRANCH,
                    workload.namespace()));
    if (workload.layout() == GitWorkload.Layout.ONE_APPLICATION) {
      application.withObject("/spec/source/directory").put("recurse", true);
    } else if (workload.layout() == GitWorkload.Layout.HELM) {
      application.withObject("/spec/source/helm").put("releaseName", source.release());
    }
    if (tuned) {
      application
          .withObject("/metadata/annotations")
          .put("argocd.argoproj.io/manifest-generate-paths", ".");
      application
          .withArray("/spec/syncPolicy/syncOptions")
          .add("ServerSideApply=true")
          .add("ApplyOutOfSyncOnly=true");
    }
    return application;
  }
}
