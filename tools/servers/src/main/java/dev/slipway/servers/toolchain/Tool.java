package dev.slipway.servers.toolchain;

import java.util.List;

/** The programs that Slipway runs or hands to its users. */
public enum Tool {
  /** Like jq, only for the tests of the examples. */
  KCAT("kcat"),
  JQ("jq"),
  ETCD("etcd"),
  KUBE_APISERVER("kube-apiserver"),
  KUBE_CONTROLLER_MANAGER("kube-controller-manager"),
  KUBE_SCHEDULER("kube-scheduler"),
  KUBECTL("kubectl"),
  HELM("helm"),
  KUSTOMIZE("kustomize"),
  SOPS("sops"),
  PROMETHEUS("prometheus"),
  POSTGRES("postgres"),
  TALOSCTL("talosctl"),
  /** Only the tests run it. */
  DOCKER_COMPOSE("docker-compose"),
  /** Only the tests run it, to compare renderings. */
  FLUX("flux");

  private final String program;

  Tool(String program) {
    this.program = program;
  }

  public String program() {
    return program;
  }

  ToolRequirement requirement() {
    return switch (this) {
      case KCAT -> needs("kafkacat", "1.7.1", "1.7", "1", "Version", "-V");
      case JQ -> needs("jq", "1.8.2", "1.6", "1", "jq-", "--version");
      case ETCD -> needs("etcd", "3.4.16", "3.4", "3.6", "etcd Version:", "--version");
      case KUBE_APISERVER, KUBE_CONTROLLER_MANAGER, KUBE_SCHEDULER ->
          needs("kubernetes-server", "1.34.3", "1.34", "1.34", "Kubernetes", "--version");
      // Some wrappers ask the current cluster which kubectl to run, even with --client. A
      // kubeconfig that cannot exist leaves them nobody to ask.
      case KUBECTL ->
          needs(
              "kubernetes-client",
              "1.34.3",
              "1.33",
              "1.35",
              "Client Version:",
              "version --client --kubeconfig=/dev/null/none");
      case HELM -> needs("kubernetes-helm", "4.2.0", "4.0", "4", "", "version --short");
      case KUSTOMIZE -> needs("kustomize", "5.8.1", "5.0", "5", "", "version");
      // Without the second flag it asks the internet for its newest version.
      case SOPS ->
          needs("go-sops", "3.13.1", "3.10", "3", "sops", "--version --disable-version-check");
      case PROMETHEUS ->
          needs("prometheus", "2.34.0", "2.34", "3", "prometheus, version", "--version");
      case POSTGRES ->
          needs("postgresql", "18.6", "14.0", "18", "postgres \\(PostgreSQL\\)", "--version");
      case TALOSCTL ->
          needs("talosctl", "1.12.6", "1.12", "1.12", "Talos", "version --client --short");
      case FLUX -> needs("flux", "2.8.8", "2.8", "2", "flux version", "--version");
      case DOCKER_COMPOSE ->
          needs("docker-compose", "5.5.1", "2.24", "5", "Docker Compose version", "version");
    };
  }

  private ToolRequirement needs(
      String condaPackage,
      String pinned,
      String oldest,
      String newest,
      String versionLabel,
      String versionArguments) {
    return new ToolRequirement(
        program,
        new CondaPackage(condaPackage, pinned),
        oldest,
        newest,
        versionLabel,
        List.of(versionArguments.split(" ", -1)));
  }
}
