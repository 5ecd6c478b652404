package dev.slipway.cli.command.read;

import dev.slipway.cli.command.AllNamespacesOption;
import dev.slipway.cli.command.ClientCommand;
import dev.slipway.cli.command.FormatOption;
import dev.slipway.cli.command.GatewayLocator;
import dev.slipway.cli.doctor.DoctorFinding;
import dev.slipway.cli.doctor.GatewayChecks;
import dev.slipway.cli.doctor.ServiceHealthCheck;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.local.FolderChecks;
import dev.slipway.cli.local.LocalFolder;
import dev.slipway.cli.printer.DisplayText;
import dev.slipway.cli.printer.OutputFormat;
import dev.slipway.cli.terminal.TextTable;
import dev.slipway.model.Json;
import dev.slipway.servers.ServerException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = {
      "Check a set-up, and say what is broken and what to do.",
      "It changes nothing, and exits 1 if it finds a fault.",
      "It checks the settings, the processes and the disk of `slipway up`, and each service's readiness. If those are sound, it checks the token, the management cluster, whether the database went back in time, hosts that no Machine manages, and resources on which no service reports."
    },
    footer = "%nExamples:%n  slipway doctor -A%n  slipway doctor -n shop -o json")
public final class DoctorCommand extends ClientCommand {
  @Mixin private AllNamespacesOption everywhere = new AllNamespacesOption();
  @Mixin private FormatOption output = new FormatOption();

  @Override
  protected int run() {
    List<DoctorFinding> findings = new ArrayList<>(checkProcesses());
    if (findings.stream().noneMatch(DoctorFinding::failed)) {
      findings.addAll(
          new GatewayChecks(gateway(), everywhere.orElse(namespace), Instant.now()).run());
    }
    OutputFormat format = output.format();
    if (format != null) {
      format.printList(shell.out(), findings.stream().map(Json::tree).toList());
    } else {
      shell.out().lines(TextTable.of(findings.stream().map(DoctorFinding::row).toList()));
    }
    long faults = findings.stream().filter(DoctorFinding::failed).count();
    return faults == 0 ? DONE : fail(DisplayText.count(faults, "fault"));
  }

  /** The folder is checked when it is the one that the client talks to. */
  private List<DoctorFinding> checkProcesses() {
    try {
      String url = GatewayLocator.find(shell).url();
      LocalFolder folder = LocalFolder.standard(shell.environment());
      return folder.connection().filter(local -> local.url().toString().equals(url)).isPresent()
          ? new FolderChecks(folder).run()
          : ServiceHealthCheck.of("gateway", url, "check SLIPWAY_URL, and that the gateway runs");
    } catch (CommandFailure | ServerException e) {
      return List.of(DoctorFinding.fault("settings", String.valueOf(e.getMessage())));
    }
  }
}
