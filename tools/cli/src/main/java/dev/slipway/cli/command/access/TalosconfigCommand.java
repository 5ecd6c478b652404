package dev.slipway.cli.command.access;

import picocli.CommandLine.Command;

@Command(
    name = "talosconfig",
    description = "Print short-lived admin credentials of a Cluster, for talosctl.",
    footer = "%nExample:%n  (umask 077; slipway talosconfig edge > edge.talosconfig)")
public final class TalosconfigCommand extends CredentialsCommand {

  public TalosconfigCommand() {
    super("talosconfig");
  }
}
