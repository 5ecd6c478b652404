package dev.slipway.servers.kubernetes;

import dev.slipway.servers.PrivateFiles;
import dev.slipway.servers.process.Launch;
import dev.slipway.servers.process.ProcessFolder;
import dev.slipway.servers.process.Server;
import dev.slipway.servers.process.StopPolicy;
import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;

/** The controller manager or the scheduler: a client of the API server that opens no port. */
record ControlPlaneComponent(
    Toolchain toolchain, ControlPlaneSpec spec, Tool tool, ComponentFlags flags) implements Server {
  private static final String AUTHORITY_KEY_FILE = "pki/ca.key";

  static ControlPlaneComponent manager(Toolchain toolchain, ControlPlaneSpec spec) {
    Tool tool = Tool.KUBE_CONTROLLER_MANAGER;
    ComponentFlags flags =
        commonFlags(tool)
            .set("root-ca-file", ApiServer.AUTHORITY_FILE)
            .set("service-account-private-key-file", ApiServer.SERVICE_ACCOUNT_KEY_FILE)
            .set("cluster-signing-cert-file", ApiServer.AUTHORITY_FILE)
            .set("cluster-signing-key-file", AUTHORITY_KEY_FILE)
            .set("service-cluster-ip-range", String.join(",", spec.serviceSubnets()))
            // The default is under /usr, and is created if it is missing.
            .set("flex-volume-plugin-dir", "volume-plugins")
            .overriddenBy(spec.controllerManagerFlags());
    return new ControlPlaneComponent(toolchain, spec, tool, flags);
  }

  static ControlPlaneComponent scheduler(Toolchain toolchain, ControlPlaneSpec spec) {
    Tool tool = Tool.KUBE_SCHEDULER;
    return new ControlPlaneComponent(
        toolchain, spec, tool, commonFlags(tool).overriddenBy(spec.schedulerFlags()));
  }

  private static ComponentFlags commonFlags(Tool tool) {
    return new ComponentFlags()
        .fix("kubeconfig", kubeconfigFile(tool))
        .fix("master", "")
        .fix("secure-port", 0)
        .set("leader-elect", false)
        .set("kube-api-qps", 200)
        .set("kube-api-burst", 400);
  }

  @Override
  public String name() {
    return tool.program();
  }

  @Override
  public Launch launch() {
    return Launch.of(flags.command(toolchain.find(tool)), spec.folder())
        .withRevision(spec.keys().digest() + spec.url())
        .withStop(StopPolicy.terminateWithin(1));
  }

  @Override
  public void prepare(ProcessFolder processes) {
    PrivateFiles.write(
        spec.folder().resolve(kubeconfigFile(tool)),
        spec.kubeconfig(spec.keys().user("system:" + name(), "system:masters")));
    if (tool == Tool.KUBE_CONTROLLER_MANAGER) {
      PrivateFiles.write(
          spec.folder().resolve(AUTHORITY_KEY_FILE), spec.keys().authority().keyPem());
    }
  }

  /** With no port there is nothing to ask, so a controller counts as ready while it runs. */
  @Override
  public boolean answers() {
    return true;
  }

  private static String kubeconfigFile(Tool tool) {
    return "pki/" + tool.program() + ".kubeconfig";
  }
}
