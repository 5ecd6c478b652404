package dev.slipway.cli;

import dev.slipway.cli.command.access.AuditCommand;
import dev.slipway.cli.command.access.KubeconfigCommand;
import dev.slipway.cli.command.access.LoginCommand;
import dev.slipway.cli.command.access.LogoutCommand;
import dev.slipway.cli.command.access.SessionCommand;
import dev.slipway.cli.command.access.TalosconfigCommand;
import dev.slipway.cli.command.access.TokenCommand;
import dev.slipway.cli.command.access.WhoamiCommand;
import dev.slipway.cli.command.action.AbortCommand;
import dev.slipway.cli.command.action.ApproveCommand;
import dev.slipway.cli.command.action.OpenCommand;
import dev.slipway.cli.command.action.PromoteCommand;
import dev.slipway.cli.command.action.ReplaceCommand;
import dev.slipway.cli.command.action.RestartCommand;
import dev.slipway.cli.command.action.ResumeCommand;
import dev.slipway.cli.command.action.RetryCommand;
import dev.slipway.cli.command.action.RollbackCommand;
import dev.slipway.cli.command.action.SuspendCommand;
import dev.slipway.cli.command.action.SyncCommand;
import dev.slipway.cli.command.apply.ApplyCommand;
import dev.slipway.cli.command.apply.DeleteCommand;
import dev.slipway.cli.command.apply.DiffCommand;
import dev.slipway.cli.command.apply.EditCommand;
import dev.slipway.cli.command.apply.ScaleCommand;
import dev.slipway.cli.command.apply.ValidateCommand;
import dev.slipway.cli.command.backup.BackupCommand;
import dev.slipway.cli.command.backup.RestoreCommand;
import dev.slipway.cli.command.importer.ImportCommand;
import dev.slipway.cli.command.offline.CompletionCommand;
import dev.slipway.cli.command.offline.CrdsCommand;
import dev.slipway.cli.command.offline.ExplainCommand;
import dev.slipway.cli.command.offline.SchemaCommand;
import dev.slipway.cli.command.read.CompleteCommand;
import dev.slipway.cli.command.read.DescribeCommand;
import dev.slipway.cli.command.read.DoctorCommand;
import dev.slipway.cli.command.read.EventsCommand;
import dev.slipway.cli.command.read.GetCommand;
import dev.slipway.cli.command.read.HistoryCommand;
import dev.slipway.cli.command.read.ResultsCommand;
import dev.slipway.cli.command.read.TreeCommand;
import dev.slipway.cli.command.read.WaitCommand;
import dev.slipway.cli.command.talos.TalosCommand;
import dev.slipway.cli.failure.CommandFailure;
import dev.slipway.cli.local.DownCommand;
import dev.slipway.cli.local.EnvCommand;
import dev.slipway.cli.local.ToolsCommand;
import dev.slipway.cli.local.UpCommand;
import dev.slipway.cli.sim.SimCommand;
import dev.slipway.servers.ServerException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The root command. */
@Command(
    name = "slipway",
    description = {
      "Takes bare servers to running applications.",
      "",
      "Commands talk to the gateway at SLIPWAY_URL, with SLIPWAY_TOKEN. Without SLIPWAY_URL, they talk to the Slipway that `slipway up` started in SLIPWAY_DIR, or else to that of `slipway login`, or else to that in the default folder. SLIPWAY_CLI_JVM_OPTIONS has options for the JVM of this command.",
      "",
      "Data and progress go to standard output, and messages to standard error. The exit code is 0 for success, 1 for a refusal, a failure or a timeout, and 2 for wrong usage. An action, such as sync, prints the answer of the service, and its work may go on after that. Write a duration as 90s, 5m or 1h30m."
    },
    footer =
        "%nExamples:%n  slipway up --simulate 5"
            + "%n  slipway apply -f docs/examples --wait"
            + "%n  slipway get machines",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Slipway.Version.class,
    synopsisSubcommandLabel = "COMMAND")
public final class Slipway {
  private static final List<Class<?>> COMMANDS =
      List.of(
          UpCommand.class,
          DownCommand.class,
          EnvCommand.class,
          ToolsCommand.class,
          DoctorCommand.class,
          CompletionCommand.class,
          CompleteCommand.class,
          SimCommand.class,
          ApplyCommand.class,
          ValidateCommand.class,
          ExplainCommand.class,
          SchemaCommand.class,
          CrdsCommand.class,
          DiffCommand.class,
          EditCommand.class,
          GetCommand.class,
          DescribeCommand.class,
          EventsCommand.class,
          TreeCommand.class,
          WaitCommand.class,
          ResultsCommand.class,
          DeleteCommand.class,
          KubeconfigCommand.class,
          TalosconfigCommand.class,
          TalosCommand.class,
          ImportCommand.class,
          LoginCommand.class,
          LogoutCommand.class,
          WhoamiCommand.class,
          SessionCommand.class,
          TokenCommand.class,
          AuditCommand.class,
          SyncCommand.class,
          SuspendCommand.class,
          ResumeCommand.class,
          ApproveCommand.class,
          PromoteCommand.class,
          AbortCommand.class,
          RetryCommand.class,
          ScaleCommand.class,
          RestartCommand.class,
          ReplaceCommand.class,
          HistoryCommand.class,
          RollbackCommand.class,
          OpenCommand.class,
          BackupCommand.class,
          RestoreCommand.class);

  private Slipway() {}

  public static void main(String[] args) {
    System.exit(commandLine(neededFor(args)).execute(args));
  }

  /** The whole command, for {@code main} and for tests that give it their own streams. */
  public static CommandLine commandLine() {
    return commandLine(COMMANDS);
  }

  /** Reading the options of every command would take most of the time of a short one. */
  private static List<Class<?>> neededFor(String[] args) {
    return COMMANDS.stream()
        .filter(
            command ->
                args.length > 0 && command.getAnnotation(Command.class).name().equals(args[0]))
        .findFirst()
        .filter(command -> command != CompletionCommand.class && command != CompleteCommand.class)
        .<List<Class<?>>>map(command -> List.of(command))
        .orElse(COMMANDS);
  }

  private static CommandLine commandLine(List<Class<?>> commands) {
    CommandLine root = new CommandLine(new Slipway());
    commands.forEach(root::addSubcommand);
    return root.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false)
        .setParameterExceptionHandler(Slipway::reportWrongUsage)
        .setExecutionExceptionHandler(Slipway::reportFailure);
  }

  private static int reportWrongUsage(ParameterException problem, String[] args) {
    CommandLine command = problem.getCommandLine();
    PrintWriter err = command.getErr();
    if (args.length == 0) {
      command.usage(err);
      return ExitCode.USAGE;
    }
    err.println("slipway: " + problem.getMessage());
    UnmatchedArgumentException.printSuggestions(problem, err);
    err.println("See \"" + command.getCommandSpec().qualifiedName() + " --help\".");
    return ExitCode.USAGE;
  }

  /** What the user can mend gets its message alone; anything else is a bug, and gets a trace. */
  private static int reportFailure(Exception problem, CommandLine command, ParseResult parsed)
      throws Exception {
    if (problem instanceof CommandFailure || problem instanceof ServerException) {
      command.getErr().println("slipway: " + problem.getMessage());
      return ExitCode.SOFTWARE;
    }
    throw problem;
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Slipway.class.getPackage().getImplementationVersion();
      return new String[] {"slipway " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
