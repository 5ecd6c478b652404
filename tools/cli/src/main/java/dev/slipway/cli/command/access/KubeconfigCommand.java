package dev.slipway.cli.command.access;

import dev.slipway.cli.gateway.ApiPath;
import dev.slipway.model.access.KubeconfigRole;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "kubeconfig",
    description = "Print short-lived credentials of a Cluster, for kubectl.",
    footer = "%nExample:%n  (umask 077; slipway kubeconfig edge > edge.kubeconfig)")
public final class KubeconfigCommand extends CredentialsCommand {

  @Option(
      names = "--role",
      paramLabel = "view|edit|admin",
      description =
          "What they may do in the cluster. Default: view for a viewer, edit for an operator, admin for an admin.")
  private @Nullable KubeconfigRole role;

  public KubeconfigCommand() {
    super("kubeconfig");
  }

  @Override
  ApiPath withOptions(ApiPath route) {
    return role == null ? route : route.with("role", role.wireName());
  }
}
