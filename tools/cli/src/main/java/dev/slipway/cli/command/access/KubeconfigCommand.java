package dev.slipway.cli.command.access;

import picocli.CommandLine.Command;

@Command(
    name = "kubeconfig",
    description = "Print short-lived admin credentials of a Cluster, for kubectl.",
    footer = "%nExample:%n  (umask 077; slipway kubeconfig edge > edge.kubeconfig)")
public final class KubeconfigCommand extends CredentialsCommand {

  public KubeconfigCommand() {
    super("kubeconfig");
  }
}
