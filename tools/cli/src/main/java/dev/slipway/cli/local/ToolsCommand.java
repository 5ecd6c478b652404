package dev.slipway.cli.local;

import dev.slipway.servers.toolchain.Tool;
import dev.slipway.servers.toolchain.Toolchain;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "tools",
    description = "Install missing programs, and print a PATH with kubectl, talosctl and helm.",
    footer = "%nExample:%n  eval \"$(slipway tools)\"")
public final class ToolsCommand implements Runnable {
  private static final List<Tool> FOR_USERS =
      List.of(Tool.KUBECTL, Tool.TALOSCTL, Tool.HELM, Tool.KUSTOMIZE);

  @SuppressWarnings("NullAway.Init")
  @Spec
  private CommandSpec spec;

  @Override
  public void run() {
    PrintWriter err = spec.commandLine().getErr();
    Toolchain tools = new Toolchain(System.getenv(), err::println);
    for (Tool tool :
        EnumSet.complementOf(EnumSet.of(Tool.KCAT, Tool.JQ, Tool.DOCKER_COMPOSE, Tool.FLUX))) {
      tools.find(tool);
    }
    Path links = tools.linkFolder(FOR_USERS);
    spec.commandLine()
        .getOut()
        .println("export PATH=" + ShellQuoting.quote(links.toString()) + ":\"$PATH\"");
  }
}
